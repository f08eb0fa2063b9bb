//! Going through the lines. Each is classified, and then read as its part of the input requires.

use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};

use super::array::{self, Array, Unfinished};
use super::block::{self, Block};
use super::cells::{self, Setting};
use super::entry::{Item, Shape};
use super::line::{self, Content, Kind};
use super::lines::{Lines, line_end};
use super::skipped::{Reason, Skipped};
use super::statement::{self, Heading};
use super::table::{self, Above, Candidate, Role, Table};
use super::{Format, Options, fast, object, words};

/// How many lines at the top may be refused before it is settled that they are not prose.
const MAX_REFUSED_AT_TOP: usize = 100;

/// The items of an input. An `Err` among them means that no more of it can be read.
pub(super) struct Reader {
    lines: Lines,
    options: Options,
    section: Section,
    /// The array that the next line may belong to.
    array: Option<Unfinished>,
    /// The items that have been read and not yet returned.
    items: VecDeque<Item>,
    skipped: Skipped,
    /// Whether the fast path has failed on a JSON object. It is slow to fail, so it is not tried again.
    has_other_objects: bool,
}

/// Which part of its input a line is in.
#[derive(Clone)]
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
            skipped: Skipped::new(options.note),
            options,
            section: Section::Rows,
            array: None,
            items: VecDeque::new(),
            has_other_objects: false,
        }
    }

    /// Reads until it is known whether the input has rows, a table or a problem statement.
    pub(super) fn read_top(&mut self) -> Result<()> {
        let mut above = Above::default();
        while self.may_be_at_top() && self.lines.next_line()? {
            let (number, text) = (self.lines.number, self.lines.rest());
            let starts_statement = match self.heading() {
                Some(Heading::Input(_) | Heading::Prose) => true,
                Some(Heading::InputAfterText) => !statement::is_title(text),
                Some(Heading::Example) | None => false,
            };
            if starts_statement {
                // What was refused so far is the statement's prose.
                self.items.clear();
                self.section = Section::Prose;
                self.read_statement_line()?;
            } else if line::is_rule(text) {
                above.add_rule(text);
                self.skipped.add(number, Reason::Title)?;
            } else if self.kind() == Kind::Content && !self.is_in_broken_array() {
                self.read_top_content(&mut above)?;
            } else if table::heading_comment(text).is_some() {
                let comment = table::heading_comment(self.keep_text()?).unwrap_or_default();
                above.add_comment(Candidate::new(number, comment));
            } else {
                self.read_line()?;
            }
        }
        Ok(())
    }

    /// A refused line may yet prove to be prose, but a conversation needs its error at once.
    fn may_be_at_top(&self) -> bool {
        let may_wait = self.options.format != Some(Format::Rows);
        let is_in_doubt =
            |last: &Item| last.shape == Shape::Empty || last.problem.is_some() && may_wait;
        matches!(self.section, Section::Rows)
            && !matches!(self.array, Some(Unfinished::Rows(_)))
            && self.items.len() < MAX_REFUSED_AT_TOP
            && self.items.back().is_none_or(is_in_doubt)
    }

    /// Reads a title, a header or the first line of data.
    fn read_top_content(&mut self, above: &mut Above) -> Result<()> {
        let (number, columns) = (self.lines.number, self.options.columns.as_ref());
        // A line of plain numbers is no header, and a long one would take longer to judge than to read.
        let is_plain = block::is_self_contained(self.lines.rest().as_bytes());
        if is_plain && above.is_empty() && columns.is_none() {
            return self.read_content();
        }
        if above.may_open_quoted_cell(self.lines.rest()) {
            table::hold_record(&mut self.lines)?;
        }
        let first = Candidate::current(&self.lines);
        if above.role_of(&first, columns)? == Role::TitleOrHeader {
            self.items.retain(|it| it.shape != Shape::Empty);
            let text = Candidate::new(number, self.keep_text()?);
            above.add_text(text, self.options.columns.as_ref());
            return Ok(());
        }
        let header = above.header_of(&first, columns)?;
        if header.is_some() || columns.is_some() {
            table::hold_record(&mut self.lines)?;
            let table = Table::start(header, &first, self.lines.rest(), &self.options)?;
            self.section = Section::Table(table.into());
        }
        for (line, reason) in above.skipped(header) {
            self.skipped.note(line, reason);
        }
        self.read_content()
    }

    /// The whole of a line that is to be kept above the data.
    fn keep_text(&mut self) -> Result<&str> {
        self.lines.hold_line()?;
        self.skipped
            .count(self.lines.number, self.lines.rest().len())?;
        Ok(self.lines.rest())
    }

    /// Whether lines with one number each can only be one row, written as a column.
    pub(super) fn may_be_column(&self) -> bool {
        match &self.section {
            Section::Table(table) => table.may_be_column(),
            section => matches!(section, Section::Rows),
        }
    }

    /// Appends the numbers of some of the next lines, if those hold one each. It is a fast path.
    pub(super) fn read_column(&mut self, numbers: &mut Vec<i64>) {
        if matches!(self.section, Section::Rows) && self.is_between_items() {
            while self
                .lines
                .read_fast(|text| fast::lone_number(text, numbers))
            {}
        }
    }

    fn is_between_items(&self) -> bool {
        self.items.is_empty() && self.array.is_none()
    }

    /// Takes the next lines that are self-contained, if there are any.
    pub(super) fn take_block(&mut self) -> Result<Option<Block>> {
        if !self.is_between_items() {
            return Ok(None);
        }
        let number = self.lines.number;
        let text = match self.section {
            Section::Rows => self.lines.take_lines(block::is_self_contained)?,
            Section::Table(_) => self.lines.take_lines(block::is_self_contained_record)?,
            Section::Input | Section::Prose => Vec::new(),
        };
        let bytes = text.len();
        Ok((bytes > 0).then(|| {
            let reader = Self {
                section: self.section.clone(),
                ..Self::new(Lines::of_block(text, number), self.options.clone())
            };
            Block::new(reader, bytes)
        }))
    }

    /// Reads the next line if it is of one of the commonest kinds, and has already come.
    fn read_fast(&mut self) -> Option<Item> {
        if !self.is_between_items() {
            return None;
        }
        let mut item = Item::with_room(self.lines.number + 1);
        let read = |text: &[u8]| match (&self.section, text.first()?) {
            (Section::Rows, b'{') => line_end(text).filter(|&end| {
                self.has_other_objects =
                    self.has_other_objects || object::read_fast(&text[..end], &mut item).is_none();
                !self.has_other_objects
            }),
            (Section::Rows, _) => fast::plain_line(text, &mut item.numbers),
            (Section::Table(table), _) => table.read_fast(text, &mut item),
            (Section::Input | Section::Prose, _) => None,
        };
        self.lines.read_fast(read).then_some(item)
    }

    fn read_item(&mut self) -> Result<Option<Item>> {
        if let Some(item) = self.read_fast() {
            return Ok(Some(item));
        }
        self.skipped.start_row();
        while self.items.is_empty() {
            let has_rows = |it: &mut Unfinished| matches!(it, Unfinished::Rows(_));
            if let Some(Unfinished::Rows(array)) = self.array.take_if(has_rows) {
                self.array = array.read(&mut self.lines, &mut self.items)?;
            } else if self.lines.next_line()? {
                self.read_later_line()?;
            } else {
                break;
            }
        }
        Ok(self.items.pop_front())
    }

    /// Reads a line that is below the first line of data.
    fn read_later_line(&mut self) -> Result<()> {
        let number = self.lines.number;
        match self.section {
            Section::Input | Section::Prose => self.read_statement_line()?,
            Section::Table(_) => self.read_line()?,
            Section::Rows => {
                if let Some(Heading::Input(length)) = self.heading() {
                    ensure!(
                        number == 1,
                        "line {number}: the rows above may be prose; start the file at \"Input:\"; reading stops here"
                    );
                    return self.read_input(length);
                }
                self.read_line()?;
            }
        }
        let is_refused = self.items.back().is_some_and(|it| it.problem.is_some());
        let is_prose = matches!(self.section, Section::Prose);
        if is_refused && !is_prose && heads_other_data(number, self.lines.piece()) {
            bail!(
                "line {number}: this heads other data; put that in a file of its own; reading stops here"
            );
        }
        Ok(())
    }

    fn read_statement_line(&mut self) -> Result<()> {
        let number = self.lines.number;
        let is_input = matches!(self.section, Section::Input);
        match self.heading() {
            Some(Heading::Input(length)) => return self.read_input(length),
            Some(Heading::InputAfterText) => {
                let problem = "\"Input:\" is read only at the start of a line";
                self.items.push_back(Item::failed(number, problem));
            }
            None if is_input && !statement::is_sentence(self.lines.rest()) => {
                return self.read_line();
            }
            _ => self.skipped.add(number, Reason::Prose)?,
        }
        self.section = Section::Prose;
        Ok(())
    }

    /// Reads what follows `Input:` on its line.
    fn read_input(&mut self, heading_length: usize) -> Result<()> {
        self.lines.advance(heading_length);
        (self.section, self.array) = (Section::Input, None);
        self.read_line()
    }

    /// The line's heading as a part of a problem statement. `--columns` says that the input is none.
    fn heading(&self) -> Option<Heading> {
        let text = self.lines.rest();
        let heading = statement::heading(text).filter(|_| self.options.columns.is_none())?;
        if heading != Heading::InputAfterText || matches!(self.section, Section::Prose) {
            return Some(heading);
        }
        // Outside prose, a comment is only a comment.
        statement::heading(words::before_comment(text))
    }

    fn kind(&self) -> Kind {
        line::kind(self.lines.rest(), self.lines.is_cut)
    }

    fn is_in_broken_array(&self) -> bool {
        matches!(&self.array, Some(Unfinished::Broken(it)) if it.may_include(self.lines.rest()))
    }

    fn read_line(&mut self) -> Result<()> {
        let number = self.lines.number;
        match self.kind() {
            Kind::Blank => Ok(()),
            Kind::Comment => self.skipped.add(number, Reason::Comment),
            Kind::EmptyCell => {
                let item = Item::failed(number, "the cell is empty");
                self.items.push_back(item.shaped(Shape::Empty));
                Ok(())
            }
            Kind::Content => self.read_content(),
        }
    }

    fn read_content(&mut self) -> Result<()> {
        let number = self.lines.number;
        if let Section::Table(table) = &mut self.section {
            table::hold_record(&mut self.lines)?;
            self.items.push_back(table.read(number, self.lines.rest())?);
            return Ok(());
        }
        if let Some(Unfinished::Broken(mut array)) = self.array.take()
            && array.may_include(self.lines.rest())
        {
            self.items.push_back(array.refuse_part(&mut self.lines)?);
            self.array = array.is_open().then_some(Unfinished::Broken(array));
            return Ok(());
        }
        let has_counts = matches!(self.options.format, Some(Format::Judge | Format::Cases));
        match line::content(self.lines.rest()) {
            Content::Array(start) => {
                let wraps = self.options.format == Some(Format::Single);
                let array = Array::at(&mut self.lines, start, wraps);
                self.array = array.read(&mut self.lines, &mut self.items)?;
                Ok(())
            }
            Content::Plain => self.read_numbers(0, Setting::Plain),
            Content::Named(start) => self.read_numbers(start, Setting::AfterName),
            Content::NamedNumber(start) if has_counts => {
                self.read_numbers(start, Setting::AfterName)
            }
            Content::NamedNumber(_) if matches!(self.section, Section::Input) => {
                self.skipped.add(number, Reason::Count)
            }
            Content::NamedNumber(_) => {
                let problem =
                    "one named number is not a row; if it is a count, pass --format judge";
                self.items.push_back(Item::failed(number, problem));
                Ok(())
            }
        }
    }

    /// Reads the numbers that are `start` bytes further on in the line.
    fn read_numbers(&mut self, start: usize, setting: Setting) -> Result<()> {
        self.lines.advance(start);
        let item = cells::read_line(&mut self.lines, setting)?;
        if item.problem.is_some() && array::is_expression(self.lines.piece()) {
            self.array = array::refuse_code(&mut self.lines, &mut self.items)?;
        } else {
            self.items.push_back(item);
        }
        Ok(())
    }
}

/// Whether a line that was refused shows that the lines below it are not like those above.
fn heads_other_data(number: u64, text: &str) -> bool {
    statement::heading(text) == Some(Heading::Prose)
        || Candidate::new(number, text).is_header_among_rows()
}

impl Iterator for Reader {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_item().transpose()
    }
}
