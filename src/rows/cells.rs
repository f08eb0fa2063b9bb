//! Whole numbers with one kind of separator between them, in a plain line or in an array.

use anyhow::{Result, ensure};

use super::entry::Item;
use super::lines::Lines;
use super::number::{self, excerpt, unquoted};
use super::words::{is_comment, is_missing_value, is_separator, is_word};

/// A longer cell ends the reading, because it may have been cut between two pieces of its line.
const MAX_CELL_BYTES: usize = 10_000;

const NO_BREAK_SPACE: char = '\u{a0}';

const THOUSANDS: &str = "a part such as 1,200 could be two numbers, or one with its thousands marked; leave such marks out, or put a comma and a space between all the numbers";

const NUMBERED: &str = "the first number ends with a point, so it could be the line's number in a list; leave out the point or the number";

const NAME_HINT: &str =
    "; write \"=\" after a row's name, a header above a column of names, or \"# \" before a title";

/// Where some numbers stand.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) enum Setting {
    #[default]
    Plain,
    /// After `name =`.
    AfterName,
    InArray,
}

/// A row that is being read.
#[derive(Default)]
pub(super) struct Cells {
    item: Item,
    setting: Setting,
    /// What has come since the last cell.
    gap: Gap,
    /// The row's separator: a comma, a semicolon, a bar, a tab, or a space for any other blank.
    separator: Option<char>,
    has_leading_tab: bool,
    /// How many gaps could mark thousands, as that of `1,200` could.
    thousands_marks: usize,
    /// Whether a gap is like such a mark, but has no three digits after it.
    has_plain_mark: bool,
    /// Whether any gap within a line is wider than such a mark, or of another kind.
    has_wide_gap: bool,
    /// How many cells end with a point, as `13.` does, and whether the first is one of them.
    bare_points: usize,
    starts_with_bare_point: bool,
    /// The place of the last cell that had a point, from 1.
    last_point: usize,
    missing: Option<MissingValues>,
}

/// The cells that say `NA` or `NaN`. They are left out if nothing else follows the first of them.
struct MissingValues {
    first_place: usize,
    first_text: String,
    count: usize,
}

#[derive(Clone, Copy, Default)]
struct Gap {
    length: usize,
    last: char,
    /// Its comma, semicolon or bar, or else its tab, and how many such it has.
    delimiter: Option<char>,
    delimiters: usize,
    has_line_break: bool,
}

/// Reads the rest of the current line as plain numbers.
pub(super) fn read_line(lines: &mut Lines, setting: Setting) -> Result<Item> {
    let mut cells = Cells::new(lines.number, setting);
    cells.item.is_indented = lines.rest().starts_with(' ');
    cells.read(lines)?;
    Ok(cells.finish())
}

impl Cells {
    pub(super) fn new(line: u64, setting: Setting) -> Self {
        Self {
            item: Item::with_room(line),
            setting,
            ..Self::default()
        }
    }

    fn is_in_array(&self) -> bool {
        self.setting == Setting::InArray
    }

    /// Reads up to the end of the line, a comment, or a closing bracket in an array.
    pub(super) fn read(&mut self, lines: &mut Lines) -> Result<()> {
        loop {
            let rest = self.read_piece(lines.rest(), lines.number)?.len();
            lines.advance(lines.rest().len() - rest);
            if rest > 0 || !lines.next_piece()? {
                return Ok(());
            }
        }
    }

    fn read_piece<'a>(&mut self, mut text: &'a str, line: u64) -> Result<&'a str> {
        let is_in_array = self.is_in_array();
        let ends_cell = |it: char| is_separator(it) || is_in_array && matches!(it, ']' | '}' | ')');
        while let Some(first) = text.chars().next() {
            if is_separator(first) {
                self.gap.add(first);
                text = &text[first.len_utf8()..];
                continue;
            }
            let (value, length) = match number::leading(text.as_bytes()) {
                Some((value, length)) if text[length..].chars().next().is_none_or(ends_cell) => {
                    (value, length)
                }
                _ if ends_cell(first) || is_comment(text) => break,
                _ if text.starts_with("\"\"") && !is_in_array => {
                    text = &text[2..];
                    continue;
                }
                _ => {
                    let unbroken = unbroken_length(text);
                    let length = text[unbroken..]
                        .find(ends_cell)
                        .map_or(text.len(), |it| unbroken + it);
                    ensure!(length <= MAX_CELL_BYTES, "line {line}: a cell is too long");
                    let cell = unquoted(&text[..length]).trim();
                    (self.parse(cell, length < text.len(), line), length)
                }
            };
            self.push(value, &text[..length], line);
            text = self.read_run(&text[length..]);
        }
        Ok(text)
    }

    /// The value of a cell that is not in plain digits. It is 0 if the cell is not a number.
    fn parse(&mut self, cell: &str, has_more: bool, line: u64) -> i64 {
        let place = self.item.numbers.len();
        if cell.ends_with('.') {
            self.bare_points += 1;
            self.starts_with_bare_point |= place == 0;
        }
        let value = if self.is_in_array() {
            number::parse_code(cell)
        } else if place > 0 && is_missing_value(cell) {
            let first = || MissingValues {
                first_place: place,
                first_text: cell.into(),
                count: 0,
            };
            self.missing.get_or_insert_with(first).count += 1;
            Ok(0)
        } else if place == 0 && has_more && is_word(cell) {
            Err(number::parse(cell).err().unwrap_or_default() + NAME_HINT)
        } else {
            number::parse(cell)
        };
        value.unwrap_or_else(|problem| {
            self.item.fail(line, problem);
            0
        })
    }

    /// Reads on while numbers have a space, or a comma and a space, on both sides. Those gaps need
    /// no check, so this is a fast path for the most common text.
    fn read_run<'a>(&mut self, text: &'a str) -> &'a str {
        let (skipped, separator) = match (text.as_bytes(), self.separator) {
            ([b' ', ..], None | Some(' ')) => (1, b' '),
            ([b',', b' ', ..], None | Some(',')) => (2, b','),
            _ => return text,
        };
        let mut rest = text.as_bytes();
        while let Some(([.., b' '], cell)) = rest.split_at_checked(skipped)
            && let Some((value, length)) = number::leading(cell)
            && cell.get(length).is_none_or(|&next| next == separator)
            && !matches!(cell, [b'0', ..] | [b'-', b'0', ..])
        {
            self.item.numbers.push(value);
            rest = &cell[length..];
        }
        if rest.len() < text.len() {
            (self.separator, self.has_wide_gap) = (Some(separator.into()), true);
        }
        &text[text.len() - rest.len()..]
    }

    /// Adds a number, which was written as `cell`, and checks the gap before it.
    fn push(&mut self, value: i64, cell: &str, line: u64) {
        let digits = cell.strip_prefix('-').unwrap_or(cell);
        let is_padded = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let gap = std::mem::take(&mut self.gap);
        if (gap.length > 0 || is_padded)
            && let Err(problem) = self.check(gap, cell, is_padded)
        {
            self.item.fail(line, problem);
        }
        self.item.numbers.push(value);
        if cell.contains('.') {
            self.last_point = self.item.numbers.len();
        }
    }

    fn check(&mut self, gap: Gap, cell: &str, is_padded: bool) -> Result<(), String> {
        let separator = match gap.delimiter {
            Some('\t') | None if self.is_in_array() => ' ',
            delimiter => delimiter.unwrap_or(' '),
        };
        let place = self.item.numbers.len() + 1;
        let last = self.item.numbers.last();
        let is_after_group =
            last.is_some_and(|it| it.unsigned_abs() < 1000) && self.last_point + 1 != place;
        let whole = cell.split_once('.').map_or(cell, |(whole, _)| whole);
        let is_group = gap.length == 1 && is_after_group && whole.len() == 3;
        let is_group = is_group && whole.bytes().all(|it| it.is_ascii_digit());
        let is_mark = gap.length == 1 && matches!(gap.last, ',' | NO_BREAK_SPACE);
        let is_thin = matches!(gap.last, '\u{2009}' | '\u{202f}');
        self.thousands_marks += usize::from(is_group && is_mark);
        self.has_plain_mark |= is_mark && !is_group;
        self.has_wide_gap |= place > 1 && !is_mark && !gap.has_line_break;
        // A tab before the first cell is an indent, unless tabs divide the cells.
        self.has_leading_tab |= place == 1 && separator == '\t';
        Err(match separator {
            _ if is_padded && self.is_in_array() => format!("{} could be octal", excerpt(cell)),
            ' ' | '\t' if place == 1 => return Ok(()),
            _ if place == 1 || separator == '\t' && self.has_leading_tab => "cell 1 is empty".into(),
            ';' if self.is_in_array() => "with a semicolon, this could be several numbers or one repeated; write them with commas".into(),
            '|' if self.setting != Setting::Plain => "in code, | is an operator; write the numbers with commas".into(),
            _ if *self.separator.get_or_insert(separator) != separator => "the separators are mixed, so one may mark thousands, decimals or another column; use one kind".into(),
            _ if separator != ' ' && gap.delimiters > 1 => format!("cell {place} is empty"),
            _ if is_group && (is_thin || is_padded && is_mark) => THOUSANDS.into(),
            _ => return Ok(()),
        })
    }

    /// Whether an array that is broken here must go on, since its last cell has a comma after it.
    pub(super) fn ends_with_comma(&self) -> bool {
        self.gap.delimiter == Some(',')
    }

    pub(super) fn break_line(&mut self) {
        self.gap.add('\n');
        self.gap.has_line_break = true;
    }

    pub(super) fn finish(mut self) -> Item {
        let (line, marks) = (self.item.line, self.thousands_marks);
        if marks > 0 && self.has_wide_gap && !self.has_plain_mark {
            self.item.fail(line, THOUSANDS);
        }
        let has_only_marks = marks > 0 && marks + 1 == self.item.numbers.len();
        self.item.may_be_one_number = has_only_marks && !self.is_in_array();
        if let Some(missing) = &self.missing {
            if missing.first_place + missing.count == self.item.numbers.len() {
                self.item.numbers.truncate(missing.first_place);
                self.item.has_missing_value = true;
            } else {
                let (place, text) = (missing.first_place + 1, &missing.first_text);
                self.item.fail(
                    line,
                    format!("cell {place} is {text}, but numbers follow it"),
                );
            }
        }
        let is_numbered = self.starts_with_bare_point && self.bare_points < self.item.numbers.len();
        if is_numbered && !self.is_in_array() {
            self.item.fail(line, NUMBERED);
        }
        self.item
    }
}

/// The length of the start of a cell that no separator or bracket can end.
fn unbroken_length(text: &str) -> usize {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map_or(0, |end| end + 2),
        None => number::numpy_scalar(text).map_or(0, |it| it.length),
    }
}

impl Gap {
    #[inline]
    fn add(&mut self, character: char) {
        self.length += 1;
        self.last = character;
        match (character, self.delimiter) {
            (',' | ';' | '|', Some(',' | ';' | '|')) | ('\t', Some('\t')) => self.delimiters += 1,
            (',' | ';' | '|', _) | ('\t', None) => {
                (self.delimiter, self.delimiters) = (Some(character), 1)
            }
            _ => {}
        }
    }
}
