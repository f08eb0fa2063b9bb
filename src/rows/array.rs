//! Arrays as JSON and source code write them. Only the declarations, constructors and conversions
//! that are listed here may stand around the numbers, because any other code could change the row.

use std::collections::VecDeque;

use anyhow::Result;

use super::cells::{Cells, Setting};
use super::entry::{Item, Shape};
use super::lines::Lines;
use super::number::excerpt;
use super::object;
use super::words::is_comment;

/// The rows of an array of arrays are held back until its end shows that no code changes them, or
/// until there are this many.
const MAX_HELD_ROWS: usize = 1000;

const MAX_DEPTH: usize = 16;

const UNCLOSED: &str =
    "the array has no end; to go on to another line, it must break after a comma";

/// An array that is being read. It may hold other arrays, or JSON objects.
#[derive(Default)]
pub(super) struct Array {
    line: u64,
    /// The brackets that are open, with the innermost last.
    open: Vec<Bracket>,
    /// The numbers in the innermost one, once it has any.
    cells: Option<Cells>,
    /// Whether a line break may come anywhere. Otherwise the first must follow a bracket or a comma.
    wraps: bool,
    rows: Vec<Item>,
    has_ended: bool,
}

#[derive(Clone, Copy, Default)]
struct Bracket {
    line: u64,
    closer: char,
    /// Whether it may hold numbers. One that has members cannot, nor can a call that takes a list.
    takes_numbers: bool,
    has_members: bool,
}

/// The length of what declares a variable, such as `let a: &[i64] =`, with any others before it.
fn declaration(text: &str) -> Option<usize> {
    let found = regex!(
        r"^`?([A-Za-z_][\w ]*=\s*-?\d+\s*[,;]\s*)*"
        r"[A-Za-z_]([\w\s.:<>,;\[\]&*]*?([\w\]]|>\s))?\s*(=|:=|<-)\s*"
    );
    let found = found.find(text)?;
    // A set would sort the numbers, and drop those that repeat.
    let is_set = regex!(r"(?i)(set|queue|heap)\s*[<\[]").is_match(found.as_str());
    (!is_set).then_some(found.end())
}

/// The length of a bracket that opens a list, with its type or its constructor, and whether it takes
/// numbers, and not only another list.
fn opener(text: &str) -> Option<(usize, bool)> {
    let mut start = text.as_bytes().array_windows().take(12);
    match text.as_bytes().first()? {
        b'[' if start.any(|pair| matches!(pair, [b']', b'a'..=b'z'])) => {}
        // One number in round brackets is how an account writes a negative one.
        b'(' if regex!(r"^\(\s*[\d.]+\s*\)").is_match(text) => return None,
        b'[' | b'{' | b'(' => return Some((1, true)),
        b'&' | b'a'..=b'z' | b'A'..=b'Z' => {}
        _ => return None,
    }
    let of_numbers = regex!(
        // Go, and then Rust
        r"^((\[(\d*|\.\.\.)\])+u?int\d*\s*\{|&?vec!\s*[\[({]|&?\["
        // Java and C#
        r"|new\s*(int|long|Integer|Long)?\s*(\[\d*\])+\s*\{"
        r"|(Arrays\.asList|(List|IntStream|LongStream)\.(<\w+>)?of)\s*\("
        // C++
        r"|(const )?(std::)?(vector|array|deque)<[\w\s:<>,]*>\s*\w*\s*\{"
        // Kotlin and R
        r"|(listOf|mutableListOf|arrayListOf|arrayOf|intArrayOf|longArrayOf)(<\w+>)?\s*\(|c\()"
    );
    let of_a_list = regex!(
        r"^((np\.|numpy\.)?(as)?array|(torch\.)?tensor|list|tuple|Vec::from"
        r"|new (Array|Linked)List(<\w*>)?)\s*\("
    );
    let found = of_numbers.find(text).map(|it| (it.end(), true));
    found.or_else(|| Some((of_a_list.find(text)?.end(), false)))
}

/// Where an array starts in a line, after any declaration, if the line has one.
pub(super) fn start(text: &str) -> Option<usize> {
    if text.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    let opens = |&place: &usize| opener(&text[place..]).is_some();
    let bare = Some(usize::from(text.starts_with(['`', '"']))).filter(opens);
    bare.or_else(|| declaration(text).filter(|it| opens(it) || *it == text.len()))
}

pub(super) fn unknown_code(code: &str) -> String {
    excerpt(code)
        + " is not a plain array, and other code could change the row; write the numbers that it gives"
}

impl Array {
    pub(super) fn new(line: u64, wraps: bool) -> Self {
        Self {
            line,
            wraps,
            ..Self::default()
        }
    }

    /// Reads from the first bracket, or from where it left off, and adds some rows to `items`. It
    /// returns itself if the array has more.
    pub(super) fn read(
        mut self,
        lines: &mut Lines,
        items: &mut VecDeque<Item>,
    ) -> Result<Option<Self>> {
        let mut problem = None;
        while problem.is_none() && !self.has_ended && self.rows.len() < MAX_HELD_ROWS {
            problem = self.step(lines)?;
        }
        if problem.is_none() && self.has_ended {
            lines.skip(|it| it.is_whitespace() || matches!(it, ',' | ';' | '`' | '"'))?;
            let rest = Some(lines.rest()).filter(|it| !it.is_empty() && !is_comment(it));
            problem = rest.map(|it| {
                format!(
                    "{} comes after the array, and could change the row",
                    excerpt(it)
                )
            });
        }
        if let Some(problem) = problem {
            items.push_back(self.refuse(lines, problem)?);
            return Ok(None);
        }
        items.extend(self.rows.drain(..));
        Ok((!self.has_ended).then_some(self))
    }

    /// Reads some numbers, a bracket, an object or a line break, or says why the array is refused.
    fn step(&mut self, lines: &mut Lines) -> Result<Option<String>> {
        let inner = self.open.last().copied().unwrap_or_default();
        match &mut self.cells {
            Some(cells) => cells.read(lines)?,
            None => lines.skip(|it| it.is_whitespace() || it == ',' && inner.has_members)?,
        }
        let rest = lines.rest();
        let is_member = self.cells.is_none() && self.open.len() < MAX_DEPTH;
        if rest.is_empty() || is_comment(rest) {
            self.wraps |= self.cells.as_ref().is_none_or(Cells::ends_with_comma);
            if !self.wraps || !lines.next_line()? {
                return Ok(Some(UNCLOSED.into()));
            }
            self.cells.iter_mut().for_each(Cells::break_line);
        } else if rest.starts_with(inner.closer) && !self.open.is_empty() {
            let conversions = regex!(
                r"^.(\.(into|to_vec|tolist|toList|toMutableList|to(Int|Long)?Array)\(\))*"
                r"(,\s*dtype\s*=\s*(np\.|torch\.)?(int64|int32|int|long)\b)?"
            );
            let has_more = rest[1..].starts_with('.') || rest[1..].starts_with(", d");
            let found = has_more.then(|| conversions.find(rest)).flatten();
            lines.advance(found.map_or(1, |it| it.end()));
            let row = self.cells.take().map(Cells::finish);
            self.close(row.or((!inner.has_members).then(|| Item::at(inner.line))));
            return Ok(lines
                .rest()
                .starts_with('[')
                .then(|| unknown_code(lines.rest())));
        } else if is_member && inner.closer == '}' && inner.takes_numbers && rest.starts_with('"') {
            self.close(Some(object::read(lines, inner.line, self.wraps)?));
        } else if is_member && let Some((length, takes_numbers)) = opener(rest) {
            let closer = match rest.as_bytes()[length - 1] {
                b'[' => ']',
                b'{' => '}',
                _ => ')',
            };
            self.open.push(Bracket {
                line: lines.number,
                closer,
                takes_numbers,
                has_members: false,
            });
            lines.advance(length);
        } else if self.cells.is_none() && inner.takes_numbers {
            self.cells = Some(Cells::new(inner.line, Setting::InArray));
        } else {
            return Ok(Some(unknown_code(rest)));
        }
        Ok(None)
    }

    /// Closes the innermost bracket, which held `row` or else other arrays.
    fn close(&mut self, row: Option<Item>) {
        self.open.pop();
        self.has_ended = self.open.is_empty();
        if let Some(parent) = self.open.last_mut() {
            (parent.has_members, parent.takes_numbers) = (true, false);
        }
        self.rows
            .extend(row.map(|row| row.shaped(Shape::Bracketed)));
    }

    /// Passes over the rest of the line, and over more lines while a bracket is open.
    pub(super) fn refuse(mut self, lines: &mut Lines, mut problem: String) -> Result<Item> {
        let mut depth = self.open.len();
        loop {
            let code = regex!("# |//")
                .split(lines.rest())
                .next()
                .unwrap_or_default()
                .trim_end();
            depth += code.matches(['[', '{', '(']).count();
            depth = depth.saturating_sub(code.matches([']', '}', ')']).count());
            self.wraps |= code.ends_with(['[', '{', '(', ',']) && !lines.is_cut;
            let goes_on = depth > 0 && self.wraps || code.ends_with(['=', '+']);
            if !(lines.next_piece()? || goes_on && lines.next_line()?) {
                break;
            }
        }
        if lines.number > self.line {
            problem += &format!("; nothing is read up to line {}", lines.number);
        }
        Ok(Item::failed(self.line, problem))
    }
}
