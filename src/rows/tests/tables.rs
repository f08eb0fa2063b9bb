//! Each number of a table is played, or is left out because its heading or the user says so.

use csv::{QuoteStyle, WriterBuilder};
use fastrand::Rng;

use super::{entries, pick, read, rows};

const KNOWN: [&str; 11] = [
    "id", "ID", "index", "case", "Seed", "expected", "answer", "margin", "result", "label",
    "winner",
];

const UNKNOWN: [&str; 14] = [
    "left",
    "right",
    "last",
    "best",
    "total",
    "length",
    "game",
    "y",
    "p1",
    "coim4",
    "n9",
    "Best score",
    "score, first",
    "first\nplayer",
];

/// Series that are not the row.
const DECOYS: [[&str; 2]; 6] = [
    ["expected_1", "expected_2"],
    ["answer_a", "answer_b"],
    ["id1", "id2"],
    ["p1", "p2"],
    ["score0", "score1"],
    ["try1", "try2"],
];

const COMMENTS: [&str; 8] = [
    "# Exercises 1 2 3",
    "# players A B",
    "# week 1, 2, 3",
    "# taken from part a b",
    "# 1 2 3",
    "# 0,1",
    "# bob,1,2",
    "// id a b",
];

struct Column {
    heading: String,
    cells: Vec<String>,
    /// Whether the rules say what it is, without `--columns`.
    is_known: bool,
}

impl Column {
    fn new(heading: &str, is_known: bool, cells: impl Iterator<Item = impl ToString>) -> Self {
        Self {
            heading: heading.into(),
            cells: cells.map(|it| it.to_string()).collect(),
            is_known,
        }
    }
}

/// A table, and what is true of it.
struct Drawn {
    rows: Vec<Vec<i64>>,
    before: Vec<Column>,
    played: Vec<Column>,
    after: Vec<Column>,
    has_list: bool,
}

impl Drawn {
    /// Some rows under any headings, with any other columns on both sides.
    fn new(rng: &mut Rng) -> Self {
        let rows = rows(rng, 6);
        let has_list = rng.u8(..4) == 0;
        let played = if has_list {
            vec![list(rng, &rows)]
        } else {
            numbers(rng, &rows)
        };
        let [before, after] = [(); 2].map(|()| others(rng, rows.len()));
        Self {
            rows,
            before,
            played,
            after,
            has_list,
        }
    }

    fn columns(&self) -> impl Iterator<Item = &Column> {
        self.before.iter().chain(&self.played).chain(&self.after)
    }

    /// Whether it must be read without `--columns`.
    fn is_ordinary(&self) -> bool {
        let is_bare = self.played[0].heading.parse::<u8>().is_ok();
        let mut others = self.before.iter().chain(&self.after);
        match self.has_list {
            true => self.played[0].is_known,
            // Among bare numbers, any unknown word could be the name of a row.
            false if is_bare => {
                others.all(|it| KNOWN.contains(&&*it.heading))
                    && self.columns().all(|it| it.is_known)
            }
            false => self.columns().all(|it| it.is_known),
        }
    }

    /// The flag that names the row's columns, unless another column has one of those headings.
    fn flag(&self) -> Option<String> {
        let [first, last] = [0, self.played.len() - 1].map(|it| &self.played[it].heading);
        let is_clear = |name: &String| {
            !name.contains(',') && self.columns().filter(|it| it.heading == *name).count() == 1
        };
        (is_clear(first) && is_clear(last)).then(|| format!("--columns {first}..{last}"))
    }

    /// Saves it with a CSV writer. `index` is a first column that has no heading.
    fn text(&self, rng: &mut Rng, has_unheaded_index: bool) -> String {
        // A header with a comma is divided at that before it is divided at a bar.
        let has_comma = self.columns().any(|it| it.heading.contains(','));
        let delimiter = pick(rng, if has_comma { &b",;\t"[..] } else { b",;\t|" });
        let quoting = [
            QuoteStyle::Necessary,
            QuoteStyle::Always,
            QuoteStyle::NonNumeric,
        ];
        let mut writer = WriterBuilder::new()
            .flexible(true)
            .delimiter(delimiter)
            .quote_style(pick(rng, &quoting))
            .from_writer(Vec::new());
        let blank = vec![""; self.columns().count()];
        if rng.u8(..3) == 0 {
            let mut title = blank[..pick(rng, &[1, blank.len()])].to_vec();
            title[0] = pick(rng, &["Results", "My week 3", "Exported 2026-12-30"]);
            writer.write_record(title).unwrap();
        }
        writer
            .write_record(self.columns().map(|it| &it.heading))
            .unwrap();
        for line in 0..self.rows.len() {
            let index = has_unheaded_index.then(|| line.to_string());
            let cells = self.columns().map(|it| &it.cells[line]);
            writer.write_record(index.iter().chain(cells)).unwrap();
            if rng.u8(..4) == 0 {
                writer.write_record(&blank).unwrap();
            }
        }
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }
}

fn list(rng: &mut Rng, rows: &[Vec<i64>]) -> Column {
    let heading = pick(
        rng,
        &[
            "nums", "Piles", "COINS", "arr", "row", "values", "input", "deal",
        ],
    );
    let (open, between, close) = pick(rng, &[("[", ", ", "]"), ("", " ", ""), ("(", ",", ")")]);
    let cell = |row: &Vec<i64>| {
        let numbers = Vec::from_iter(row.iter().map(i64::to_string));
        format!("{open}{}{close}", numbers.join(between))
    };
    Column::new(
        heading,
        !matches!(heading, "input" | "deal"),
        rows.iter().map(cell),
    )
}

/// A column for each number of the rows. Their headings are a series, or nearly one, or neither.
fn numbers(rng: &mut Rng, rows: &[Vec<i64>]) -> Vec<Column> {
    let width = rows.iter().map(Vec::len).max().unwrap();
    let (style, first) = (rng.u8(..8), rng.usize(0..=1));
    let stem = pick(
        rng,
        &["n", "V", "x", "Coin ", "piles_", "column_", "value."],
    );
    // A line such as `0,end` is a row with a slip, and not a header.
    let has_odd_one = rng.u8(..4) == 0 && (style != 3 || width > 2);
    let odd_one = has_odd_one.then(|| pick(rng, &[0, width - 1]));
    let empty = pick(rng, &["", "NA", "NaN"]);
    let column = |place: usize| {
        let count = first + place;
        let (heading, is_known) = match style {
            _ if odd_one == Some(place) => (pick(rng, &["end", "outer", "coim4"]).into(), false),
            0 => (char::from(b'a' + place as u8).into(), true),
            1 => (format!("coin[{count}]"), true),
            2 => (
                ["1st", "2nd", "3rd", "4th", "5th", "6th"][place].into(),
                true,
            ),
            3 => (place.to_string(), true),
            4 => (format!("spot{count}"), false),
            5 => (
                ["north", "oak", "gold", "elm", "west", "ash"][place].into(),
                false,
            ),
            _ => (format!("{stem}{count}"), true),
        };
        let cell = |row: &Vec<i64>| row.get(place).map_or(empty.into(), i64::to_string);
        Column::new(&heading, is_known, rows.iter().map(cell))
    };
    (0..width).map(column).collect()
}

fn others(rng: &mut Rng, lines: usize) -> Vec<Column> {
    let mut numbers = rng.fork();
    let mut column =
        |heading, is_known| Column::new(heading, is_known, (0..lines).map(|_| numbers.i32(2..99)));
    match rng.u8(..8) {
        0..=2 => vec![],
        3 | 4 => vec![column(pick(rng, &KNOWN), true)],
        5 => vec![column(pick(rng, &UNKNOWN), false)],
        6 => pick(rng, &DECOYS).map(|it| column(it, false)).into(),
        _ => {
            let words = (0..lines).map(|_| pick(rng, &["hard", "Ann Lee", "week 3", "x"]));
            vec![Column::new("remark", true, words)]
        }
    }
}

/// Checks that no row but those of the table is read, and returns the errors.
fn errors(text: &str, flags: &str, rows: &[Vec<i64>]) -> Vec<String> {
    let (found, errors) = entries(text.into(), flags);
    let is_whole = !errors.is_empty() || found == rows;
    assert!(
        is_whole && found.iter().all(|it| rows.contains(it)),
        "{text}{flags}: {found:?}"
    );
    errors
}

#[test]
fn a_table_is_read_if_its_headings_are_known_or_named_and_is_never_misread() {
    let mut rng = Rng::with_seed(1);
    let mut ordinary = 0;
    for _ in 0..6000 {
        let table = Drawn::new(&mut rng);
        let comment = pick(&mut rng, &COMMENTS);
        let text = format!("{comment}\n{}", table.text(&mut rng, false));
        // A header of numbers alone is read as a row, or needs the flag.
        let has_word = table.columns().any(|it| it.heading.parse::<u8>().is_err());
        let is_one_list = table.columns().count() == 1;
        if table.is_ordinary() && has_word {
            ordinary += 1;
            read(&mut rng, "", &text, &table.rows).unwrap();
        } else if !is_one_list {
            errors(&text, "", &table.rows);
        }
        if let Some(flag) = table.flag().filter(|_| !is_one_list) {
            let found = errors(&text, &flag, &table.rows);
            assert!(found.is_empty(), "{text}{flag}: {found:?}");
        }
    }
    assert!(ordinary > 1500, "{ordinary}");
}

#[test]
fn an_index_without_a_heading_is_refused_with_or_without_columns() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..3000 {
        let table = Drawn::new(&mut rng);
        if table.columns().count() == 1 {
            continue;
        }
        let text = table.text(&mut rng, true);
        assert!(read(&mut rng, "", &text, &[]).is_err());
        if let Some(flag) = table.flag() {
            let refusal = read(&mut rng, &flag, &text, &[]).unwrap_err();
            assert!(refusal.contains("probably an index"), "{refusal}");
        }
    }
}

#[test]
fn a_printed_table_is_read_or_refused_as_a_saved_one_is() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..6000 {
        let table = Drawn::new(&mut rng);
        let is_one_word = |it: &String| !it.is_empty() && !it.contains([' ', '\n']);
        let fits = |it: &Column| is_one_word(&it.heading) && it.cells.iter().all(is_one_word);
        if table.has_list || !table.columns().all(fits) {
            continue;
        }
        let has_index = rng.bool();
        let line = |index: String, cell: &dyn Fn(&Column) -> &String| {
            let cells = String::from_iter(table.columns().map(|it| format!(" {:>6}", cell(it))));
            format!("{}{cells}\n", if has_index { &index } else { "" })
        };
        let lines = (0..table.rows.len()).map(|at| line(at.to_string(), &|it| &it.cells[at]));
        let text = line(" ".into(), &|it| &it.heading) + &String::from_iter(lines);
        let has_word = table.columns().any(|it| it.heading.parse::<u8>().is_err());
        // `case 0 1 2` could be a row with its label.
        let is_bare = table.played[0].heading == "0";
        let is_phrase = is_bare
            && table
                .before
                .first()
                .is_some_and(|it| !["id", "ID", "index"].contains(&&*it.heading));
        let has_word = has_word && !is_phrase;
        for flag in [Some(String::new()), table.flag()].into_iter().flatten() {
            let found = errors(&text, &flag, &table.rows);
            let must_read = !has_index && (table.is_ordinary() && has_word || !flag.is_empty());
            assert!(!must_read || found.is_empty(), "{text}{flag}: {found:?}");
        }
    }
}

#[test]
fn a_comment_is_a_header_only_if_it_shows_the_row() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..3000 {
        let width = rng.usize(2..6);
        let row = |rng: &mut Rng| Vec::from_iter((0..width).map(|_| rng.i64(10..99)));
        let rows = [row(&mut rng), row(&mut rng)];
        let between = pick(&mut rng, &[" ", ",", "\t", ";"]);
        let line = |row: &Vec<i64>| Vec::from_iter(row.iter().map(i64::to_string)).join(between);
        let under = |comment: &str| format!("{comment}\n{}\n{}\n", line(&rows[0]), line(&rows[1]));
        let header = |headings: &[&str]| under(&format!("# {}", headings[..width].join(between)));
        let tails = rows.clone().map(|it| it[1..].to_vec());

        let text = under(pick(&mut rng, &COMMENTS));
        read(&mut rng, "", &text, &rows).unwrap();
        read(&mut rng, "--columns 1..", &text, &rows).unwrap();
        if width == 2 {
            continue;
        }
        let known = pick(&mut rng, &KNOWN);
        read(&mut rng, "", &header(&[known, "a", "b", "c", "d"]), &tails).unwrap();
        for headings in [
            [known, "left", "mid", "end", "far"],
            ["game", "n1", "n2", "n3", "n4"],
        ] {
            let text = header(&headings);
            assert!(read(&mut rng, "", &text, &[]).is_err());
            for flag in ["2..", &format!("{}..", headings[1])] {
                read(&mut rng, &format!("--columns {flag}"), &text, &tails).unwrap();
            }
        }
    }
}
