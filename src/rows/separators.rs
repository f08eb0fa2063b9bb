//! Reading a list of cells, and noticing when its separators could mean two things.

use std::{io, mem};

use super::item::{Record, Shape};
use super::lexer::Source;
use super::number::{self, excerpt};

/// No number is this long, so the rest of such a cell need not be kept.
const MAX_CELL_BYTES: usize = 1 << 10;

/// Reads cells into `record` up to `close`, or else to the end of the line. It returns whether it
/// found `close`. An array goes on to the next line if it `wraps`, or breaks after a comma.
pub(super) fn read(
    source: &mut Source,
    record: &mut Record,
    close: Option<u8>,
    mut wraps: bool,
) -> io::Result<bool> {
    let (mut list, mut word, mut is_quoted) = (List::default(), Vec::new(), false);
    let is_closed = loop {
        let (line, rest) = (source.line, source.rest()?);
        if word.is_empty() && !is_quoted && matches!(rest, [b'/', b'/', ..] | [b'#', b' ', ..]) {
            source.skip(|byte| byte != b'\n')?;
            continue;
        }
        let is_mark = |&byte: &u8| match byte {
            b'\n' | b'"' => true,
            b' ' | b'\t' | b',' | b';' => !is_quoted,
            _ => !is_quoted && Some(byte) == close,
        };
        let length = rest.iter().position(is_mark).unwrap_or(rest.len());
        word.extend(&rest[..length.min(MAX_CELL_BYTES - word.len())]);
        let mark = rest.get(length).copied();
        source.advance(length + usize::from(mark.is_some()));
        if mark.is_none() && length > 0 {
            continue;
        }
        // Pasted text has no-break spaces, and joined files have byte order marks.
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
        match str::from_utf8(&word) {
            Ok(text) if text.bytes().all(|byte| byte.is_ascii_graphic()) => {
                list.push(text, record, line, close.is_some())
            }
            _ => {
                let text = String::from_utf8_lossy(&word);
                for (index, part) in text.split(|c| !is_quoted && is_space(c)).enumerate() {
                    list.gap.spaces += usize::from(index > 0);
                    list.push(part.trim_matches(is_space), record, line, close.is_some());
                }
            }
        }
        word.clear();
        is_quoted = mark == Some(b'"') && !is_quoted;
        match mark {
            Some(b'\n') if close.is_some() && (wraps || list.gap.commas > 0) => {
                (wraps, list.gap.breaks) = (true, 1)
            }
            Some(b'\n') | None => break false,
            Some(b'"') => list.gap.quotes += 1,
            Some(b',') => list.gap.commas += 1,
            Some(b';') => list.gap.semicolons += 1,
            // In an array, tabs indent and do not divide cells.
            Some(b'\t') if close.is_none() => list.gap.tabs += 1,
            Some(b'\t' | b' ') => list.gap.spaces += 1,
            Some(_) => break true,
        }
    };
    if let Some(pair) = list.ambiguous_pair(close.is_some()) {
        record.fail(record.line, ambiguous(pair));
    }
    if record.nums.is_empty() && list.gap.quotes == 2 && list.gap.commas + list.gap.semicolons == 0
    {
        record.shape = Shape::Empty;
    }
    Ok(is_closed)
}

/// The separators that a list has used. Some mixtures are how people write one number.
#[derive(Default)]
struct List {
    gap: Gap,
    /// The first two cells with only a comma between them, as in `1,5`.
    tight_comma: Option<String>,
    /// The first two cells that look like one number in groups, as in `1 500`.
    spaced_group: Option<String>,
    /// Whether a tight comma ever came before something other than three digits.
    has_uneven_group: bool,
    has_loose_comma: bool,
    has_space: bool,
    has_tab_or_semicolon: bool,
    has_leading_tab: bool,
    has_zero_padding: bool,
}

/// What has come since the last cell.
#[derive(Default)]
struct Gap {
    spaces: usize,
    tabs: usize,
    commas: usize,
    semicolons: usize,
    quotes: usize,
    breaks: usize,
}

impl List {
    fn push(&mut self, cell: &str, record: &mut Record, line: u64, is_array: bool) {
        if cell.is_empty() {
            return;
        }
        let number = if is_array {
            number::literal(cell)
        } else {
            number::number(cell)
        };
        let gap = self.close_gap(&record.nums, cell);
        record.nums.push(*number.as_ref().unwrap_or(&0));
        if let Err(problem) = number.and(gap) {
            record.fail(line, problem);
        }
    }

    /// Checks what lies between the numbers `before` and `cell`.
    fn close_gap(&mut self, before: &[i64], cell: &str) -> Result<(), String> {
        let empty = |place: usize| {
            Err(format!(
                "cell {place} is empty; write 0, or remove its separator"
            ))
        };
        let gap = mem::take(&mut self.gap);
        let (punctuation, digits) = (gap.commas + gap.semicolons, cell.trim_start_matches('-'));
        let starts_padding = !self.has_zero_padding && digits.len() > 1 && digits.starts_with('0');
        self.has_zero_padding |= starts_padding;
        let Some(previous) = before.last() else {
            self.has_leading_tab = gap.tabs > 0;
            return if punctuation > 0 { empty(1) } else { Ok(()) };
        };

        let separators = punctuation + gap.spaces + gap.tabs + gap.breaks;
        let is_tight = separators + gap.quotes == 1 && gap.commas + gap.spaces == 1;
        let is_group =
            is_tight && cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let pair = || format!("{previous}{}{cell}", if gap.commas > 0 { ',' } else { ' ' });
        if is_tight && gap.commas > 0 {
            self.tight_comma.get_or_insert_with(pair);
            self.has_uneven_group |= !is_group;
        } else if is_group {
            self.spaced_group.get_or_insert_with(pair);
        }
        self.has_loose_comma |= gap.commas > 0 && !is_tight;
        self.has_tab_or_semicolon |= gap.commas == 0 && gap.semicolons + gap.tabs > 0;
        self.has_space |= punctuation + gap.tabs == 0 && gap.spaces > 0;
        match (punctuation, gap.tabs) {
            (0, 1..) if self.has_leading_tab => empty(1),
            (2.., _) | (0, 2..) => empty(before.len() + 1),
            _ if gap.quotes > 3 => empty(before.len() + 1),
            _ if separators == 0 => Err(format!("a stray quote comes before {}", excerpt(cell))),
            // This is the 000 of `12,000`.
            _ if is_group && starts_padding => Err(ambiguous(&pair())),
            _ => Ok(()),
        }
    }

    /// Two cells that may be one number, since the list also has a clearer separator.
    fn ambiguous_pair(&self, is_array: bool) -> Option<&String> {
        let looks_grouped = !is_array && self.has_loose_comma && !self.has_uneven_group;
        let comma = self
            .tight_comma
            .as_ref()
            .filter(|_| self.has_space || self.has_tab_or_semicolon || looks_grouped);
        comma.or(self
            .spaced_group
            .as_ref()
            .filter(|_| self.has_loose_comma || self.has_tab_or_semicolon))
    }
}

fn ambiguous(pair: &str) -> String {
    let advice = "use plain whole numbers and one kind of separator";
    format!(
        "{} could be two numbers, or one with decimals or thousands; {advice}",
        excerpt(pair)
    )
}
