//! On generated files, every answer is for the right row, or else the file is refused.

use csv::{QuoteStyle, WriterBuilder};
use fastrand::Rng;
use serde_json::Value;

use crate::run;
use crate::support::rows::{position, solve};

/// How one row is written: what comes before it, between its numbers, and after it.
type Style = (&'static str, &'static str, &'static str);

const PLAIN: [Style; 13] = [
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
];

const BRACKETED: [Style; 19] = [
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
const EXAMPLES: [Style; 2] = [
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

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Up to four rows, with two to `longest` numbers each.
fn rows(rng: &mut Rng, longest: usize) -> Vec<Vec<i64>> {
    let (least, most) = pick(rng, &[(-9, 9), (1, 100), (100, 999), (-1 << 44, 1 << 44)]);
    let row =
        |rng: &mut Rng| Vec::from_iter((0..rng.usize(2..=longest)).map(|_| rng.i64(least..=most)));
    (0..rng.usize(1..5)).map(|_| row(rng)).collect()
}

/// The text as an editor might save it.
fn save(rng: &mut Rng, text: &str) -> Vec<u8> {
    let text = if rng.bool() {
        text
    } else {
        text.trim_end_matches('\n')
    };
    let text = text.replace('\n', pick(rng, &["\n", "\r\n", "\r"]));
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match rng.u8(..8) {
        0 => units.flat_map(u16::to_le_bytes).collect(),
        1 => units.flat_map(u16::to_be_bytes).collect(),
        2 => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}

/// Checks that `text` gives the answers for `rows` and returns `Ok`, or gives no answer at all.
fn read(rng: &mut Rng, flags: &str, text: &str, rows: &[Vec<i64>]) -> Result<(), String> {
    let ran = run(&format!("predict --json {flags}"), save(rng, text));
    let answers = ran
        .out
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let found = Vec::from_iter(answers.filter_map(|it| it.get("finalScores").cloned()));
    if !ran.is_ok && found.is_empty() {
        return Err(format!(
            "{:?}: {}{}",
            &text[..text.floor_char_boundary(200)],
            ran.out,
            ran.err
        ));
    }
    let expected = rows.iter().map(|row| {
        let scores = solve(&position(row)).final_scores;
        serde_json::json!({"first": scores.first.to_string(), "second": scores.second.to_string()})
    });
    assert!(ran.is_ok && expected.eq(found), "{text:?}: {ran:?}");
    Ok(())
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

/// A table of `rows` under `headings`, with other columns of numbers before and after those.
fn table(rng: &mut Rng, headings: &[String], rows: &[Vec<String>]) -> String {
    const NAMES: [&str; 16] = [
        "id",
        "ID",
        "index",
        "case",
        "seed",
        "margin",
        "expected",
        "Best score",
        "total",
        "length",
        "in 2026",
        "n",
        "y",
        "p1",
        "score, first",
        "first\nplayer",
    ];
    let mut others = || -> Vec<String> {
        let name = |rng: &mut Rng| match rng.u8(..4) {
            0 => (0..rng.usize(2..8)).map(|_| rng.lowercase()).collect(),
            _ => pick(rng, &NAMES).to_owned(),
        };
        (0..rng.usize(..3)).map(|_| name(rng)).collect()
    };
    let (before, after) = (others(), others());
    let mut builder = WriterBuilder::new();
    builder.flexible(true).delimiter(pick(rng, b",;\t"));
    let quoting = [
        QuoteStyle::Necessary,
        QuoteStyle::Always,
        QuoteStyle::NonNumeric,
    ];
    let mut writer = builder
        .quote_style(pick(rng, &quoting))
        .from_writer(Vec::new());
    let header = [&before[..], headings, &after].concat();
    let blank = vec![String::new(); header.len()];
    if rng.bool() {
        let mut title = blank[..pick(rng, &[1, blank.len()])].to_vec();
        title[0] = pick(rng, &["Results", "Coins, week 3", "Exported 2026-12-30"]).into();
        writer.write_record(title).unwrap();
    }
    writer.write_record(&header).unwrap();
    for row in rows {
        let mut numbers = |count| Vec::from_iter((0..count).map(|_| rng.i32(-9..99).to_string()));
        let record = [numbers(before.len()), row.clone(), numbers(after.len())].concat();
        writer.write_record(record).unwrap();
        if rng.u8(..4) == 0 {
            writer.write_record(&blank).unwrap();
        }
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[test]
fn a_table_is_read_rightly_or_refused() {
    let mut rng = Rng::with_seed(1);
    let mut refusals = Vec::new();
    for _ in 0..1500 {
        let rows = rows(&mut rng, 6);
        let width = rows.iter().map(Vec::len).max().unwrap();
        let (headings, cells): (Vec<String>, Vec<Vec<String>>) = if rng.bool() {
            let heading = pick(
                &mut rng,
                &["nums", "Piles", "COINS", "arr", "row", "values"],
            );
            let style = pick(
                &mut rng,
                &[
                    ("[", ", ", "]"),
                    ("", " ", ""),
                    ("", ", ", ""),
                    ("(", ",", ")"),
                ],
            );
            let cell = |row: &Vec<i64>| vec![write(row, style).trim().into()];
            (vec![heading.into()], rows.iter().map(cell).collect())
        } else {
            let kind = rng.u8(..5);
            let heading = |place: usize| match kind {
                0 => char::from(b'a' + place as u8).into(),
                1 => format!("n{}", place + 1),
                2 => format!("Coin {}", place + 1),
                3 => format!("coin[{place}]"),
                _ => place.to_string(),
            };
            let cells = |row: &Vec<i64>| {
                (0..width)
                    .map(|it| row.get(it).map_or(String::new(), i64::to_string))
                    .collect()
            };
            (
                (0..width).map(heading).collect(),
                rows.iter().map(cells).collect(),
            )
        };
        let text = table(&mut rng, &headings, &cells);
        refusals.extend(read(&mut rng, "", &text, &rows).err());
    }
    // A heading such as `n` or `y` could belong to a series, and then a refusal is right.
    println!("{} refused:\n{}", refusals.len(), refusals.join("\n"));
    assert!(refusals.len() < 150 && refusals.iter().all(|it| it.contains("--")));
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
