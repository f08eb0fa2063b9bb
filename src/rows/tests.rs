//! Whatever is written in a documented layout is read back, in whatever pieces it arrives.

use std::io::{self, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{Entry, Format, read};

/// How one row is written: what comes before it, between its numbers, and after it.
type Style = (&'static str, &'static str, &'static str);

const PLAIN: [Style; 14] = [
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
    ("first game: ", ", ", ""),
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

const TITLES: [&str; 5] = ["", "a,b,c\n", "Rows for 2026\n\n", "# 1 2 3\n", "```text\n"];

/// A header, and the labels that start each line beneath it.
const TABLES: [(&str, &str, &str); 7] = [
    ("id,a,b\n", "100,", ","),
    ("\"ID\";\"a\"\n---;---\n", "\"x; y\";", ";"),
    (",0,1,2\n", "7,", ","),
    ("\t0\t1\n", "7\t", "\t"),
    ("index,id,nums\n", "0,seven,", ","),
    ("ID a b\n", "100 ", " "),
    ("\t Id  a  b\n", "\t 100  ", "  "),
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

/// Rows of two numbers or more. Most are short, and some are longer than any buffer.
fn rows() -> impl Strategy<Value = Vec<Vec<i64>>> {
    let number = prop_oneof![-9..=9_i64, 100..=999_i64, -1_i64 << 44..1 << 44];
    let short = vec(number, 2..40);
    let repeats = prop_oneof![60 => Just(1_usize), 5 => 1..100_usize, 1 => 1..2000_usize];
    vec(
        (short, repeats).prop_map(|(row, times)| row.repeat(times)),
        1..5,
    )
}

/// A way to write a list of rows.
#[derive(Clone, Copy, Debug)]
enum Arrangement {
    /// One row after another, beneath a header.
    Lines { header: &'static str, style: Style },
    /// The rows as the members of one array.
    Nested {
        open: &'static str,
        member: Style,
        close: &'static str,
    },
    /// Each row after its count, as `judge` or `cases` has it.
    Counted {
        format: Format,
        after_count: &'static str,
        between: &'static str,
    },
    /// All the numbers as one row, over many lines.
    Single(Style),
}

fn layouts() -> Vec<Arrangement> {
    let mut layouts = Vec::new();
    for style in PLAIN.into_iter().chain(BRACKETED).chain(EXAMPLES) {
        layouts.push(Arrangement::Lines { header: "", style });
    }
    for (header, labels, between) in TABLES {
        let style = (labels, between, "");
        layouts.push(Arrangement::Lines { header, style });
    }
    for (open, member, close) in NESTED {
        layouts.push(Arrangement::Nested {
            open,
            member,
            close,
        });
    }
    for (after_count, between) in [("\n", " "), (" ", " "), ("\n", "\n")] {
        for format in [Format::Cases, Format::Judge] {
            layouts.push(Arrangement::Counted {
                format,
                after_count,
                between,
            });
        }
    }
    layouts.extend([("", "\n", ""), ("", ", ", ",")].map(Arrangement::Single));
    layouts
}

impl Arrangement {
    fn format(self) -> Format {
        match self {
            Self::Lines { .. } | Self::Nested { .. } => Format::Rows,
            Self::Counted { format, .. } => format,
            Self::Single(_) => Format::Single,
        }
    }

    fn write(self, rows: &[Vec<i64>]) -> String {
        match self {
            Self::Lines { header, style } => header.to_owned() + &write_all(rows, style),
            Self::Nested {
                open,
                member,
                close,
            } => {
                format!("{open}{}{close}", write_all(rows, member))
            }
            Self::Counted {
                format,
                after_count,
                between,
            } => {
                let with_count = |row: &Vec<i64>| {
                    let numbers = write(row, ("", between, ""));
                    format!("{}{after_count}{numbers}", row.len())
                };
                let cases: String = rows.iter().map(with_count).collect();
                match format {
                    Format::Cases => format!("{}\n{cases}", rows.len()),
                    _ => cases + "0\n",
                }
            }
            Self::Single(style) => write_all(rows, style),
        }
    }
}

/// The text as an editor might save it.
fn save(text: &str, line_break: &str, is_utf16: bool, has_last_break: bool) -> Vec<u8> {
    let text = if has_last_break {
        text
    } else {
        text.trim_end_matches('\n')
    };
    let text = text.replace('\n', line_break);
    if !is_utf16 {
        return text.into_bytes();
    }
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    units.flat_map(u16::to_le_bytes).collect()
}

/// Hands out bytes in pieces of the sizes given, over and over.
struct InPieces {
    bytes: io::Cursor<Vec<u8>>,
    sizes: Vec<usize>,
}

impl Read for InPieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.sizes.rotate_left(1);
        let size = self.sizes[0].min(buffer.len());
        self.bytes.read(&mut buffer[..size])
    }
}

/// All that reading gives: the entries, and then the error that stopped it.
fn read_all(bytes: &[u8], sizes: &[usize], format: Option<Format>) -> Vec<Result<Entry, String>> {
    let input = InPieces {
        bytes: io::Cursor::new(bytes.to_vec()),
        sizes: sizes.to_vec(),
    };
    let mut found = Vec::new();
    let entries = read(Box::new(input), format, false, |_| {});
    let reading = entries.and_then(|mut entries| {
        entries.try_for_each(|entry| entry.map(|entry| found.push(Ok(entry))))
    });
    found.extend(reading.err().map(|error| Err(error.to_string())));
    found
}

fn numbers(entries: Vec<Result<Entry, String>>) -> Result<Vec<Vec<i64>>, String> {
    let numbers = |entry: Result<Entry, String>| Ok(entry?.row?.numbers().to_vec());
    entries.into_iter().map(numbers).collect()
}

fn piece_sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(
        prop_oneof![1..4_usize, 1..100_usize, 1..100_000_usize],
        1..4,
    )
}

const FRAGMENTS: [&str; 36] = [
    "1",
    "-20",
    "000",
    "300",
    "5L",
    "1.5",
    "x",
    "é",
    ",",
    ";",
    " ",
    "  ",
    "\t",
    "\u{a0}",
    "\u{202f}",
    "\n",
    "\n",
    "\r",
    "\"",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    "=",
    ":",
    "# ",
    "//",
    "id",
    "vec!",
    "listOf",
    "Input:",
    "Output:",
    "{\"nums\":[",
    "\\",
];

proptest! {
    #![proptest_config(Config {
        cases: 6000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 20_000,
        ..Config::default()
    })]

    #[test]
    fn rows_come_back_from_every_layout(
        rows in rows(),
        layout in select(layouts()),
        title in select(&TITLES[..]),
        line_break in select(&["\n", "\r\n", "\r"][..]),
        (is_utf16, has_last_break) in (prop::bool::weighted(0.1), any::<bool>()),
        sizes in piece_sizes(),
    ) {
        let text = title.to_owned() + &layout.write(&rows);
        let bytes = save(&text, line_break, is_utf16, has_last_break);
        let format = layout.format();
        let expected = if format == Format::Single { vec![rows.concat()] } else { rows.clone() };
        prop_assert_eq!(numbers(read_all(&bytes, &sizes, Some(format))), Ok(expected));

        // With no format, a file is read rightly or refused with advice, and never misread. A line
        // that starts with its own length could be a judge's, so it may be refused.
        let may_be_refused = format != Format::Rows || rows[0][0] + 1 == rows[0].len() as i64;
        match numbers(read_all(&bytes, &sizes, None)) {
            Ok(found) if format == Format::Rows => prop_assert_eq!(found, rows),
            Ok(found) => prop_assert!(text.contains(", "), "{found:?}"),
            Err(refusal) => prop_assert!(may_be_refused && refusal.contains("--format"), "{refusal}"),
        }
    }

    #[test]
    fn no_result_depends_on_the_pieces_that_the_input_arrives_in(
        fragments in vec(select(&FRAGMENTS[..]), 0..40),
        format in select(&[None, Some(Format::Rows), Some(Format::Judge), Some(Format::Single)][..]),
        sizes in piece_sizes(),
    ) {
        let text = fragments.concat();
        let whole = read_all(text.as_bytes(), &[usize::MAX], format);
        prop_assert_eq!(read_all(text.as_bytes(), &sizes, format), whole);
    }
}
