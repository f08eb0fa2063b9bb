//! Rows come back from every spelling of a line or an array, and from nothing that could change them.

use fastrand::Rng;

use super::{pick, read, rows};

/// How one row is written: what comes before it, between its numbers, and after it.
type Style = (&'static str, &'static str, &'static str);

const PLAIN: [Style; 17] = [
    ("", " ", ""),
    ("  ", "   ", " "),
    ("", ",", ""),
    ("", ", ", ","),
    ("", ";", ";;"),
    ("", "\t", "\t"),
    ("", "\u{a0}", ""),
    ("\u{feff}", " ", " # a comment, 1 2 3"),
    ("", " ", " // another"),
    ("\"", "\",\"", "\""),
    ("\" ", "\"; \"", "\";\"\""),
    ("", ".0,", ".00"),
    ("num = ", " ", ""),
    ("", "|", ""),
    ("", ". ", "."),
    ("", ".000000 ", ".000000 nan"),
    ("", ",", ",NA,NaN"),
];

const BRACKETED: [Style; 22] = [
    ("[", ",", "]"),
    ("[", ",\n  ", "]"),
    ("[\n\t", ", // next\n\t", ",\n]"),
    ("{", ", ", "}"),
    ("(", ", ", ",)"),
    ("\"[", ", ", "]\""),
    ("Input: nums = [", ",", "]"),
    ("let a: &[i64] = &[", "i64, ", "];"),
    ("let a = vec![", ", ", "].into();"),
    ("long[] a = new long[] {", "L, ", "L};"),
    ("std::vector<int> a{", ", ", "};"),
    ("a := []int{", ", ", "}"),
    ("val a = listOf(", ", ", ")"),
    ("var a = new ArrayList<>(List.of(", ",\n ", "));"),
    ("a = np.array([", ", ", "])  # NumPy"),
    ("[np.int64(", "), np.int64(", ")]"),
    ("[", ".  ", ".]"),
    ("Piles: [", ", ", "]"),
    ("row: list[int] = [", ", ", "]"),
    ("{\"nums\":[", ",", "]}"),
    (
        "{\"note\": \"a } \\\" {\", \"piles\": [\"",
        "\", \"",
        "\"]}",
    ),
    ("{\n  \"nums\": [\n    ", ",\n    ", "\n  ]\n}"),
];

/// Pasted problem statements.
const EXAMPLES: [Style; 3] = [
    ("Example 2: Input: nums = [", ",", "]\nOutput: true"),
    (
        "Example 1:\n\nInput: nums = [",
        ",",
        "]\nOutput: true\nExplanation: Take 1, then\n[5, 2] is left.",
    ),
    ("Input:\n", " ", "\nOutput:\n8 5"),
];

/// What opens an array of rows, how each is written, and what closes it.
const NESTED: [(&str, Style, &str); 4] = [
    ("[", ("[", ", ", "],"), "]"),
    ("int[][] a = {\n", ("{", ",", "},"), "};"),
    ("vec![", ("vec![", ", ", "],"), "]"),
    ("[", ("{\"nums\": [", ", ", "]},"), "]"),
];

fn write(row: &[i64], (before, between, after): Style) -> String {
    let cells: Vec<String> = row.iter().map(i64::to_string).collect();
    format!("{before}{}{after}\n", cells.join(between))
}

fn write_all(rows: &[Vec<i64>], style: Style) -> String {
    rows.iter().map(|row| write(row, style)).collect()
}

#[test]
fn rows_come_back_from_every_documented_spelling() {
    let mut rng = Rng::with_seed(1);
    let lines = PLAIN.into_iter().chain(BRACKETED).chain(EXAMPLES);
    let layouts = Vec::from_iter(lines.map(|style| ("", style, "")).chain(NESTED));
    for (round, (open, style, close)) in layouts.iter().cycle().take(20 * layouts.len()).enumerate()
    {
        // Some lines are longer than any buffer.
        let rows = rows(&mut rng, if round < layouts.len() { 30_000 } else { 40 });
        let title = pick(
            &mut rng,
            &["", "Rows for 2026\n\n", "# 1 2 3\n", "```text\n"],
        );
        let text = format!("{title}{open}{}{close}", write_all(&rows, *style));
        read(&mut rng, "--format rows", &text, &rows).unwrap();
        if let Err(refusal) = read(&mut rng, "", &text, &rows) {
            assert!(refusal.contains("--format rows"), "{refusal}");
        }
    }
}

#[test]
fn counts_are_never_played_as_numbers() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100 {
        let rows = rows(&mut rng, 9);
        let (after_count, between) = pick(&mut rng, &[("\n", " "), (" ", " "), ("\n", "\n")]);
        let counted = |row: &Vec<i64>| {
            format!(
                "{}{after_count}{}",
                row.len(),
                write(row, ("", between, ""))
            )
        };
        let cases = String::from_iter(rows.iter().map(counted));
        for (format, text) in [
            ("cases", format!("{}\n{cases}", rows.len())),
            ("judge", format!("{cases}0\n")),
        ] {
            read(&mut rng, &format!("--format {format}"), &text, &rows).unwrap();
            assert!(
                read(&mut rng, "", &text, &rows)
                    .unwrap_err()
                    .contains("--format")
            );
        }
    }
}

#[test]
fn an_array_inside_any_other_code_is_refused() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..600 {
        let name: String = (0..rng.usize(2..9)).map(|_| rng.alphabetic()).collect();
        let (before, after) = pick(
            &mut rng,
            &[
                ("@(", ")"),
                ("np.@(", ")"),
                ("@ (", ", 3)"),
                ("@(\n  ", "\n)"),
                ("@(key=", ")"),
                ("list(@(", "))"),
                ("", ".@()"),
                ("", ".into().@()"),
                ("", "[1:]"),
                ("", " * 2"),
                ("", " + @"),
                ("@ + ", ""),
                ("-", ""),
                ("2 * ", ""),
                ("@[", "]"),
                ("[@(x) for x in ", "]"),
            ],
        );
        let (open, between, close) = pick(
            &mut rng,
            &[
                ("[", ", ", "]"),
                ("[", ",\n", "]"),
                ("vec![", ",", "]"),
                ("listOf(", ", ", ")"),
                ("np.array([", ", ", "])"),
                ("new int[] {", ", ", "}"),
            ],
        );
        let array = write(&rows(&mut rng, 6)[0], (open, between, close));
        let declaration = pick(
            &mut rng,
            &["", "a = ", "let a: Vec<i64> = ", "Input: nums = "],
        );
        let text = format!("{declaration}{before}{}{after}", array.trim()).replace('@', &name);
        assert!(read(&mut rng, "", &text, &[]).is_err(), "{text}");
    }
}

#[test]
fn no_part_of_an_array_that_breaks_without_a_comma_is_a_row() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..600 {
        let (open, between, close) = pick(
            &mut rng,
            &[
                ("[", " ", "]"),
                ("[[", " ", "]]"),
                ("a = [", ", ", "]"),
                ("tensor([", " ", "])"),
                ("f((", ", ", "))"),
                ("x: [ ", ". ", ".]"),
                ("{\"nums\": [", ", ", "]}"),
            ],
        );
        let lines = write_all(
            &rows(&mut rng, 6),
            (pick(&mut rng, &["", " "]), between, ""),
        );
        let broken = format!("{open}1{between}2\n{lines}3{between}4{close}\n");
        assert!(read(&mut rng, "", &broken, &[]).is_err(), "{broken}");

        let after = super::entries(format!("{broken}7 8 9\n").into(), "--format rows");
        assert_eq!(after.0, [[7, 8, 9]], "{broken}");
    }
}

#[test]
fn a_declared_length_must_be_the_count() {
    let mut rng = Rng::with_seed(1);
    let flat = [
        ("int a[@] = {", "};"),
        ("int a[@] =\n{", "};"),
        ("a := [@]int{", "}"),
        ("let a: [i64; @] = [", "];"),
        ("std::array<int, @> a{{", "}};"),
        ("var a = new int[@] {", "};"),
        ("int a[][@] = {{", "}};"),
        ("let a: [[i64; @]; 1] = [[", "]];"),
    ];
    for (open, close) in flat.into_iter().cycle().take(400) {
        let row = rows(&mut rng, 4).remove(0);
        let declared = rng.usize(2..=4);
        let text = write(&row, ("", ", ", ""));
        let text = open.replace('@', &declared.to_string()) + text.trim() + close;
        let is_right = declared == row.len();
        assert_eq!(
            read(&mut rng, "", &text, &[row]).is_ok(),
            is_right,
            "{text}"
        );
    }
    let two = [vec![1, 2, 3], vec![4, 5]];
    for open in ["vector<int> a[2] = {", "a := [2][]int{"] {
        read(
            &mut rng,
            "",
            &format!("{open}{{1, 2, 3}}, {{4, 5}}}}"),
            &two,
        )
        .unwrap();
    }
    read(&mut rng, "", "rows[0] = [1, 2, 3]\nrows[1] = [4, 5]", &two).unwrap();
    assert!(read(&mut rng, "", "int a[3][2] = {{1, 2}, {3, 4}};", &[]).is_err());
}

#[test]
fn a_whole_float_is_read_only_if_it_gives_every_digit() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let digits = rng.u32(1..=17);
        let number = rng.i64(10_i64.pow(digits - 1)..10_i64.pow(digits)) * pick(&mut rng, &[1, -1]);
        let decimals = rng.usize(1..=18);
        let text = format!("7 {:.decimals$e}", number as f64);
        let is_exact = decimals + 1 >= digits as usize && number.unsigned_abs() < 1 << 53;
        let found = read(&mut rng, "", &text, &[vec![7, number]]);
        assert!(
            found.is_ok() == is_exact && found.err().is_none_or(|it| it.contains("rounded")),
            "{text}"
        );
    }
}

#[test]
fn a_column_is_one_row_unless_it_has_two_blocks() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let row = Vec::from_iter((0..rng.usize(3..9)).map(|_| rng.i64(20..99)));
        let column = |numbers: &[i64], between| write(numbers, ("", between, ""));
        let between = pick(&mut rng, &["\n", "\n\n"]);
        let rows = [row.clone()];
        read(&mut rng, "", &column(&row, between), &rows).unwrap();

        let (first, second) = row.split_at(rng.usize(1..row.len()));
        let gap = pick(&mut rng, &["\n", "# game 2\n", ",,\n"]);
        let text = column(first, "\n") + gap + &column(second, "\n");
        assert!(
            read(&mut rng, "", &text, &[])
                .unwrap_err()
                .contains("another block")
        );
        read(&mut rng, "--format single", &text, &rows).unwrap();
    }
}
