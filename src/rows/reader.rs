//! Deciding what each line is, and so who reads it.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::array::{self, Array};
use super::cells::{self, Setting};
use super::entry::{Item, Shape};
use super::lines::Lines;
use super::table::{self, Header, Table};
use super::text::{self, Heading};
use super::words::{self, is_separator};
use super::{Format, Options};

/// Reading stops after this much text together. A line counts for at least `MIN_LINE_BYTES`.
const MAX_TEXT_BYTES: usize = 1_000_000;
const MIN_LINE_BYTES: usize = 100;

/// The items of an input. An `Err` among them means that no more of it can be read.
pub(super) struct Reader {
    lines: Lines,
    options: Options,
    section: Section,
    /// The array that is being read, if it has more rows than are held at once.
    array: Option<Array>,
    /// The items that have been read and not yet returned.
    items: VecDeque<Item>,
    /// How much text has come since the last item.
    text_bytes: usize,
    /// What has been noted as skipped, since each kind of note is given once.
    noted: Vec<&'static str>,
}

/// Which part of its input a line is in.
enum Section {
    Rows,
    Table(Box<Table>),
    /// In a problem statement, under `Input:`.
    Input,
    /// In the rest of a problem statement.
    Prose,
}

impl Reader {
    pub(super) fn new(lines: Lines, options: Options) -> Self {
        Self {
            lines,
            options,
            section: Section::Rows,
            array: None,
            items: VecDeque::new(),
            text_bytes: 0,
            noted: Vec::new(),
        }
    }

    /// Reads any titles and header, and the first line of data.
    pub(super) fn read_top(&mut self) -> Result<()> {
        let (mut above, mut comment): (Vec<Header>, _) = (Vec::new(), None);
        while self.lines.next_line()? {
            let (line, text) = (self.lines.number, self.lines.rest());
            let is_statement = text::heading(text).is_some_and(|it| it != Heading::Example);
            if is_statement && self.options.columns.is_none() {
                // What was refused so far is the statement's prose.
                self.items.clear();
                self.section = Section::Prose;
            } else if let Some(text) = text.strip_prefix("# ") {
                comment = Some(Header::new(line, text));
            } else if text::is_rule(text) {
                if let Some(last) = above.last_mut() {
                    last.line_below += 1;
                }
                self.skip("a title")?;
                continue;
            }
            if self.skips_line()? || self.is_above_data(&mut above, &mut comment)? {
                continue;
            }
            self.read_row()?;
            // A refused line may yet prove to be prose, but a conversation needs its error at once.
            let may_wait = self.options.format != Some(Format::Rows) && self.items.len() < 100;
            if !(may_wait && self.has_refused() && matches!(self.section, Section::Rows)) {
                break;
            }
        }
        Ok(())
    }

    /// Whether the line is one more of the lines of text `above`. If not, it may start a table.
    fn is_above_data(
        &mut self,
        above: &mut Vec<Header>,
        comment: &mut Option<Header>,
    ) -> Result<bool> {
        let (line, text) = (self.lines.number, self.lines.rest());
        if !matches!(self.section, Section::Rows) {
            return Ok(false);
        }
        // A quoted cell may have a line break in it.
        let is_open = text.contains('"') && regex!(r#"(^|[,;\t])"[^"]*$"#).is_match(text);
        if is_open && (!above.is_empty() || words::count_words(text) > 0) {
            table::hold_record(&mut self.lines)?;
        }
        let this = Header::new(line, self.lines.rest());
        if this.is_text(above, self.options.columns.as_ref()) {
            self.lines.hold_line()?;
            self.count_text(self.lines.rest().len())?;
            self.items.retain(|it| it.shape != Shape::Empty);
            above.push(Header::new(line, self.lines.rest()));
            return Ok(true);
        }
        above.extend(comment.take().filter(|it| it.heads_from_comment(&this)));
        if let Some(table) = Table::start(above, &this, &self.options)? {
            self.section = Section::Table(table.into());
        }
        if above.len() > usize::from(!matches!(self.section, Section::Rows)) {
            self.note(above[0].line, "a title");
        }
        Ok(false)
    }

    /// Whether lines with one number each can only be one row, written as a column.
    pub(super) fn may_be_column(&self) -> bool {
        match &self.section {
            Section::Table(table) => table.may_be_column,
            section => matches!(section, Section::Rows),
        }
    }

    /// Appends the numbers of some of the next lines, if those hold one each. It is a fast path.
    pub(super) fn read_column(&mut self, numbers: &mut Vec<i64>) {
        if self.is_between_rows() {
            while self.lines.read_simple_line(numbers, false) {}
        }
    }

    fn is_between_rows(&self) -> bool {
        matches!(self.section, Section::Rows) && self.items.is_empty() && self.array.is_none()
    }

    fn read_item(&mut self) -> Result<Option<Item>> {
        let mut item = Item::with_room(self.lines.number + 1);
        if self.is_between_rows() && self.lines.read_simple_line(&mut item.numbers, true) {
            return Ok(Some(item));
        }
        self.text_bytes = 0;
        while self.items.is_empty() {
            if let Some(array) = self.array.take() {
                self.array = array.read(&mut self.lines, &mut self.items)?;
            } else if !self.lines.next_line()? {
                break;
            } else if !self.skips_line()? {
                self.read_row()?;
                let (line, text) = (self.lines.number, self.lines.piece());
                let is_header =
                    || words::count_words(text) > 1 && Header::new(line, text).is_clearly_header();
                ensure!(
                    !(self.has_refused()
                        && (text::heading(text) == Some(Heading::Other) || is_header())),
                    "line {line}: this heads other data; put that in a file of its own; reading stops here"
                );
            }
        }
        Ok(self.items.pop_front())
    }

    fn has_refused(&self) -> bool {
        self.items.back().is_some_and(|it| it.problem.is_some())
    }

    /// Whether the line is blank, a comment, or a part of a problem statement that has no rows.
    fn skips_line(&mut self) -> Result<bool> {
        let starts_row = |it: char| it.is_ascii_digit() || it == '[' || it == '{';
        match (self.lines.rest(), &self.section) {
            (text, Section::Rows | Section::Table(_)) if text.starts_with(starts_row) => {
                return Ok(false);
            }
            (_, Section::Table(_)) => {}
            (text, section) => match text::heading(text) {
                Some(Heading::Input(length)) if self.options.columns.is_none() => {
                    let line = self.lines.number;
                    ensure!(
                        line == 1 || !matches!(section, Section::Rows),
                        "line {line}: the rows above may be prose; start the file at \"Input:\"; reading stops here"
                    );
                    self.lines.advance(length);
                    self.section = Section::Input;
                }
                _ if !matches!(section, Section::Input) => {}
                None if words::count_words(text) < 4 || !text::is_title(text) => {}
                _ => self.section = Section::Prose,
            },
        }
        let text = self.lines.rest().trim();
        if let Section::Prose = self.section {
            self.skip("prose, since only what follows \"Input:\" is read")?;
        } else if words::is_comment(text) || text.starts_with("```") {
            self.skip("a comment")?;
        } else if matches!(self.section, Section::Input) && self.is_scalar() {
            self.skip("a count")?;
        } else if text == "\"\"" {
            // This is how a column has a missing value.
            let item = Item::failed(self.lines.number, "the cell is empty");
            self.items.push_back(item.shaped(Shape::Empty));
        } else {
            return Ok(text.chars().all(|it| is_separator(it) || it == '"') && !self.lines.is_cut);
        }
        Ok(true)
    }

    /// Whether the line names one number, which is no row. In a format with counts, it is one of them.
    fn is_scalar(&self) -> bool {
        let has_counts = matches!(self.options.format, Some(Format::Judge | Format::Cases));
        !has_counts && text::is_scalar(self.lines.rest())
    }

    fn read_row(&mut self) -> Result<()> {
        let line = self.lines.number;
        let text = self.lines.rest().trim_start();
        let indent = self.lines.rest().len() - text.len();
        let name = text::name_length(text);
        let item = if let Section::Table(table) = &mut self.section {
            table::hold_record(&mut self.lines)?;
            table.read(line, self.lines.rest())?
        } else if let Some(start) = array::start(text) {
            self.lines.advance(indent + start);
            let array = Array::new(line, self.options.format == Some(Format::Single));
            self.array = array.read(&mut self.lines, &mut self.items)?;
            return Ok(());
        } else if self.is_scalar() {
            Item::failed(
                line,
                "one named number is not a row; if it is a count, pass --format judge",
            )
        } else {
            self.lines.advance(if name > 0 { indent + name } else { 0 });
            let setting = if name > 0 {
                Setting::AfterName
            } else {
                Setting::Plain
            };
            cells::read_line(&mut self.lines, setting)?
        };
        let is_code =
            |it: &str| text::is_expression(it) && !matches!(self.section, Section::Table(_));
        self.items.push_back(match item.problem {
            // An array in unknown code is refused whole, with any lines that it goes on to.
            Some(_) if is_code(self.lines.piece()) => {
                let problem = array::unknown_code(self.lines.piece().trim());
                self.lines.rewind();
                Array::new(line, false).refuse(&mut self.lines, problem)?
            }
            _ => item,
        });
        Ok(())
    }

    fn skip(&mut self, what: &'static str) -> Result<()> {
        self.note(self.lines.number, what);
        self.count_text(0)
    }

    fn note(&mut self, line: u64, what: &'static str) {
        if !self.noted.contains(&what) {
            self.noted.push(what);
            (self.options.note)(&format!("line {line}: skipped as {what}"));
        }
    }

    fn count_text(&mut self, bytes: usize) -> Result<()> {
        self.text_bytes += bytes.max(MIN_LINE_BYTES);
        let line = self.lines.number;
        ensure!(
            self.text_bytes <= MAX_TEXT_BYTES,
            "line {line}: the last 10,000 lines or 1 MB hold no row; reading stops here"
        );
        Ok(())
    }
}

impl Iterator for Reader {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_item().transpose()
    }
}
