//! The grammar of a line: whether it holds a row and where that starts, or what kind of text it is.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// Parts that the patterns below use by name.
const PARTS: [(&str, &str); 7] = [
    ("ROW", r#"[\s"]* NUMBER (?: GAP NUMBER )+"#),
    (
        "NUMBER",
        r"[-+−]? [0-9][0-9_]* (?: \.00? | LL? | [iu](?:32|64|size) )?",
    ),
    ("GAP", r#"[\s,;"\u{feff}]+"#),
    ("ASSIGNED", r#"(?: ^ | [=:!&] | Of ) [\s,;"\u{feff}]*"#),
    (
        "LAST",
        r"(?: \s* | [^\[\]{}()]* [0-9] [^\[\]{}()]* ) (?: [\]})] TRAILER )? $",
    ),
    (
        "TRAILER",
        r#"(?: [\s);,."`] | to_vec\( | into\( )* (?: (?: // | \#\s ) .* )? \s*"#,
    ),
    ("LABEL", r#""? (?i-u: id | index | unnamed:\ 0 )"?"#),
];

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $pattern:literal;)*) => {$(
        $(#[$doc])*
        pub(super) static $name: LazyLock<Regex> = LazyLock::new(|| {
            let expand = |text: String, &(name, part): &(&str, &str)| text.replace(name, part);
            let pattern = PARTS.iter().fold(concat!("(?x)", $pattern).into(), expand);
            Regex::new(&pattern).expect("the tests use every pattern")
        });
    )*};
}

patterns! {
    /// The group that matches is where the row starts.
    ROW_START = r#"
        ASSIGNED (\{) \s* "                                          # a JSON object
        | (?: ASSIGNED | \S ) ([\[{]) \s* (?: vec! )? [\[{]          # an array of rows
        | (?: ASSIGNED | \S | \]\s ) ([\[{(]) ROW | (\{) ROW         # an array of several numbers
        | ASSIGNED ([\[{]) LAST | (\{) LAST | Of (\() LAST           # any other array, if it is last
        | ASSIGNED (\() NUMBER , LAST
        | [=:] () ROW (?: GAP )? $                                   # plain numbers with a name"#;
    STARTS_WITH_NUMBER = r#"^ [\s"]* NUMBER (?: GAP | $ )"#;
    ONLY_NUMBERS = r"^ ROW (?: GAP )? $";
    /// What may follow an array without changing it.
    ONLY_TRAILER = r"^ TRAILER $";
    /// In Rust, `[0; 5]` is five zeros.
    REPEAT = r"\S \s* \[ \s* NUMBER \s* ; \s* NUMBER \s* \]";
    COMMENT = r"^ \s* (?: // | \#\s | ``` )";
    /// The headings of a problem statement that come before its input, and after it.
    EXAMPLE = r"^ \W* (?: Example [\s0-9]* : | Input \W* : \W* $ )";
    PROSE = r"^ \W* (?: Output | Explanation | Constraints ) \W* :";
    /// What spreadsheets and people write for a number that they lack. `NaN` and `inf` are found
    /// by parsing them as floats.
    PLACEHOLDER = r"^ (?i-u: - | \? | \#?n/?a | null | none | \#[[:graph:]]*[!?] ) $";
    /// The leading columns of a header that name the rows. pandas leaves their names empty.
    LABELS = r#"^ (?: \ * (?: LABEL | "" )? \ * [,;\t] )+ | ^ (?: id | index ) \ +"#;
    LATE_LABEL = r"[,;\t] \ * LABEL \s* (?: [,;\t] | $ )";
    /// pandas numbers the columns from 0 when they have no names.
    NUMBERED = r#"^ (?: "?0"? (?: [,;\t] "?1"? (?: [,;\t] "?[0-9]+"? )* )? ) \s* $"#;
    /// One cell with its separator, in a table and in a line with spaces.
    FIELD = r#"^ \ * (?: "([^"\n]*)" \ * [,;\t]? | ([^,;\t\n]*) [,;\t]? )"#;
    WORD = r"^ \ * ([^\ \n]*) \ *";
    /// One cell of any line.
    CELL = r#"[^\s,;"\[\]{}\u{feff}]+"#;
}

/// Whether a line starts as most data does, with a number, a plain array or an object. It then needs
/// no pattern, which would take longer than reading it.
pub(super) fn is_plain(line: &[u8]) -> bool {
    let unsigned = line.strip_prefix(b"-").unwrap_or(line);
    let digits = unsigned
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let starts_with_number =
        digits > 0 && matches!(unsigned.get(digits), Some(b' ' | b',' | b'\n'));
    starts_with_number || matches!(line, [b'[', b'0'..=b'9' | b'-', ..] | [b'{', b'"', ..])
}

/// Where the row starts in a line that is not plain, such as `int[] a = {1, 5};` or `first: 1 5`.
pub(super) fn row_start(line: &[u8]) -> Option<usize> {
    if is_plain(line) || STARTS_WITH_NUMBER.is_match(line) {
        return None;
    }
    let groups = ROW_START.captures(line)?;
    groups.iter().skip(1).flatten().next().map(|it| it.start())
}

/// Whether a line is a title. `Rows for 2026` is, but `x 5 2`, `1x 5` and `n/a` are rows with a slip.
pub(super) fn is_title(line: &[u8]) -> bool {
    let cells: Vec<&[u8]> = CELL.find_iter(line).map(|cell| cell.as_bytes()).collect();
    let is_number = |cell: &&[u8]| STARTS_WITH_NUMBER.is_match(cell);
    let numbers = cells.iter().copied().filter(is_number).count();
    // A sentence may have two numbers together, as a date or a range has.
    let row_length = if cells.len() - numbers > 2 { 3 } else { 2 };
    let holds_row = cells
        .windows(row_length)
        .any(|run| run.iter().all(is_number));
    let first = String::from_utf8_lossy(cells.first().unwrap_or(&&b"0"[..]));
    let is_word = first.contains(char::is_alphabetic) || !first.contains(char::is_numeric);
    let may_be_slip = first.starts_with(|c: char| c.is_numeric() || c == '-') && numbers > 0;
    let is_missing = PLACEHOLDER.is_match(first.as_bytes()) || first.parse::<f64>().is_ok();
    is_word && !may_be_slip && !is_missing && !holds_row && 2 * numbers <= cells.len()
}

/// If a line is a header with label columns, whether each of them is headed `id`.
pub(super) fn labels(line: &[u8]) -> Option<Vec<bool>> {
    let (names, rest) = line.split_at(LABELS.find(line)?.end());
    // A tab may only be indenting a row that starts with 0.
    let is_numbered = NUMBERED.is_match(rest) && (names != b"\t" || rest.contains(&b'\t'));
    let names = names.split_inclusive(|byte| b",;\t".contains(byte));
    let is_id = |name: &[u8]| {
        CELL.find(name)
            .is_some_and(|it| it.as_bytes().eq_ignore_ascii_case(b"id"))
    };
    (is_numbered || is_title(line) && CELL.is_match(rest)).then(|| names.map(is_id).collect())
}
