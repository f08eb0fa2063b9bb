//! Finding the items of a text, and passing over the lines that hold none.

use std::io::{self, Read};

use anyhow::{Result, bail};

use super::arrays::Arrays;
use super::cells;
use super::checks::{Header, LATE_LABEL, Names, check_for_total, check_late_label};
use super::item::{Item, Shape};
use super::labels::Labels;
use super::notes::{Notes, Topic};
use super::opening::{Opening, Start};
use super::row_start::Form;
use super::section::{Section, TextLine};
use crate::rows::formats::Note;
use crate::rows::lexer::Lexer;
use crate::rows::lexer::number;
use crate::rows::lexer::token::Kind;

/// How many consecutive lines may be skipped as text.
const MAX_SKIPPED_LINES: u64 = 10_000;

/// The most numbers that an item reserves room for in advance.
const MAX_GUESSED_LENGTH: usize = 64;

/// The items of an input.
pub(in crate::rows) struct Scanner {
    lexer: Lexer,
    notes: Notes,
    /// Whether the input is a row from the command line, where no line is skipped.
    is_typed: bool,
    section: Section,
    labels: Labels,
    /// How many columns the header has that announced the labels.
    header_width: usize,
    header: Header,
    names: Names,
    arrays: Arrays,
    /// How many numbers the last item had, which is the best guess for the next.
    last_length: usize,
}

impl Scanner {
    /// Reads a row from the command line.
    pub(in crate::rows) fn of_typed(text: &str, note: Note) -> Self {
        Self {
            notes: Notes::new(note, false),
            is_typed: true,
            ..Self::new(Box::new(io::Cursor::new(text.to_owned())), true, note)
        }
    }

    /// With `wraps`, an array may break anywhere, and not only after a bracket or a comma.
    pub(in crate::rows) fn new(input: Box<dyn Read + Send>, wraps: bool, note: Note) -> Self {
        Self {
            lexer: Lexer::new(input),
            notes: Notes::new(note, true),
            is_typed: false,
            section: Section::default(),
            labels: Labels::default(),
            header_width: 0,
            header: Header::default(),
            names: Names::default(),
            arrays: Arrays::new(wraps),
            last_length: 0,
        }
    }

    /// Appends the numbers of the next lines, for as long as each is just one plain number.
    pub(in crate::rows) fn read_column(&mut self, numbers: &mut Vec<i64>) -> Result<()> {
        if self.expects_bare_numbers() {
            let length = number::read_run(self.lexer.text()?, b"\n", |_| true, numbers);
            self.lexer.advance(length);
            if length > 0 {
                self.names.add_bare(&mut self.notes);
            }
        }
        Ok(())
    }

    /// Whether a line of nothing but numbers would be a row, with no label.
    fn expects_bare_numbers(&self) -> bool {
        self.section == Section::Data && self.labels.is_empty() && !self.arrays.is_inside()
    }

    /// Reads the line if it is plain numbers with single spaces, which can mean only one thing.
    /// Most lines are, and this gives what the grammar would in much less time.
    fn read_plain_line(&mut self, item: &mut Item) -> Result<bool> {
        if self.expects_bare_numbers()
            && let Some(length) = number::read_line(self.lexer.text()?, &mut item.numbers)
        {
            self.lexer.advance(length);
            self.names.add_bare(&mut self.notes);
            return Ok(true);
        }
        item.numbers.clear();
        Ok(false)
    }

    fn read(&mut self) -> Result<Option<Item>> {
        let mut skipped = 0;
        while skipped < MAX_SKIPPED_LINES {
            let mut item = Item::at(self.lexer.line());
            item.numbers
                .reserve(self.last_length.min(MAX_GUESSED_LENGTH));
            if self.read_plain_line(&mut item)? {
                self.last_length = item.numbers.len();
                return Ok(Some(item));
            }
            if self.arrays.is_inside() {
                self.arrays.read_member(&mut self.lexer, &mut item)?;
            } else if self.lexer.text()?.is_empty() {
                return Ok(None);
            } else if self.skip_text()? {
                skipped += 1;
            } else {
                self.read_line(&mut item)?;
            }
            match item.shape {
                Shape::Plain if item.numbers.is_empty() && item.problem.is_none() => {}
                // Between two titles, an empty cell is only a gap.
                Shape::Empty if self.section == Section::Titles && self.skip_text()? => {
                    skipped += 1
                }
                Shape::Empty => return Ok(Some(item)),
                Shape::Plain | Shape::Bracketed => {
                    self.header.check_separators(&mut item, &mut self.notes);
                    self.section = Section::Data;
                    self.last_length = item.numbers.len();
                    return Ok(Some(item));
                }
            }
        }
        bail!("{skipped} lines together hold no row")
    }

    /// Passes over the line, with a note, if it is text.
    fn skip_text(&mut self) -> Result<bool> {
        if self.is_typed {
            return Ok(false);
        }
        let section = self.section;
        let Some(text) = self.lexer.look_ahead(|line| section.classify(line))? else {
            return Ok(false);
        };
        let line = self.lexer.line();
        let mut topic = Topic::Title;
        match text {
            TextLine::Comment => topic = Topic::Comment,
            TextLine::Prose => topic = Topic::Prose,
            TextLine::Heading(section) => {
                self.section = section;
                topic = Topic::Prose;
            }
            TextLine::Title { labels: None, .. }
                if self
                    .lexer
                    .look_ahead(|line| self.labels.is_labelled_row(line))? =>
            {
                return Ok(false);
            }
            TextLine::LateLabel => {
                bail!("line {line}: {LATE_LABEL}")
            }
            TextLine::Title {
                labels: Some(labels),
                width,
                ..
            } if !self.labels.are_named() || labels.are_named() => {
                self.labels = labels;
                self.header_width = width;
                topic = Topic::Labels;
            }
            TextLine::Title {
                labels,
                width,
                is_rule,
            } => {
                // A rule or a line of units may follow a header. A wider line is the real header.
                let follows_header =
                    is_rule || self.labels.are_named() && width <= self.header_width;
                if !self.labels.is_empty() && labels.is_none() && !follows_header {
                    self.labels = Labels::default();
                    topic = Topic::NoLabels;
                }
            }
        }
        if !matches!(topic, Topic::Comment | Topic::Prose) {
            self.header = self
                .lexer
                .look_ahead(|title| self.header.after(title, line))??;
        }
        let excerpt = self.lexer.look_ahead(|line| line.excerpt())?;
        let (what, remark) = match topic {
            Topic::Comment => ("a comment", ""),
            Topic::Prose => ("part of a problem statement", ""),
            Topic::Labels => (
                "a header",
                "; its first column labels the rows, and is not played",
            ),
            Topic::NoLabels => (
                "a header",
                "; as it names no label column, every column is played",
            ),
            _ => ("a title or header", ""),
        };
        self.notes.give(
            topic,
            line,
            format_args!("skipped as {what}: {excerpt}{remark}"),
        );
        self.lexer.skip_line()?;
        Ok(true)
    }

    fn read_line(&mut self, item: &mut Item) -> Result<()> {
        if let Some(header) = self.header.late_label
            && self.lexer.peek_kind()? != Some(Kind::LineEnd)
        {
            self.header.late_label = None;
            self.lexer
                .look_ahead(|row| check_late_label(header, row))??;
            let text = "its id or index is not taken as a column, so every number is played";
            self.notes.give(Topic::LateLabel, header.0, text);
        }
        let has_label = !self.labels.is_empty() && self.read_labels(item)?;
        let opening = self.lexer.look_ahead(Opening::of)?;
        self.lexer.advance(opening.prefix);
        if let Some(code) = &opening.ignored {
            let text =
                format_args!("{code} is ignored, and the numbers are played as they are written");
            self.notes.give(Topic::IgnoredCode, item.line, text);
        }
        match &opening.start {
            Start::Name(name) => self.names.add_named(item.line, name, &mut self.notes),
            Start::Row => self.names.add_bare(&mut self.notes),
            _ => {}
        }
        match opening.form {
            Form::Bracketed => return self.arrays.read(&mut self.lexer, item, opening.context),
            Form::Expression => {
                let call = self.lexer.look_ahead(|call| call.excerpt())?;
                let problem = "has its numbers as the arguments of a call, an index or an operator; only an array, a tuple or a list's constructor holds a row";
                item.fail(item.line, format!("{call} {problem}"));
                item.shape = Shape::Bracketed;
                return self.lexer.skip_line();
            }
            Form::Cells => cells::read_line(&mut self.lexer, item)?,
        }
        if item.shape == Shape::Empty || has_label && item.numbers.is_empty() {
            item.fail(item.line, "the cell is empty; write 0, or remove it");
        } else if let Some(problem) = item.problem.as_mut().filter(|_| !self.is_typed) {
            *problem += match opening.start {
                Start::NameColumn if !has_label => {
                    "; if the first column names the rows, call it \"id\" in a header line"
                }
                Start::Word if self.section == Section::Titles => {
                    "; if this line is a title and not a row, start it with \"# \""
                }
                _ => "",
            };
        }
        Ok(())
    }

    /// Moves past a line's labels, and returns whether any of them has text.
    fn read_labels(&mut self, item: &mut Item) -> Result<bool> {
        if self
            .lexer
            .look_ahead(|line| self.labels.are_refuted_by(line))?
        {
            self.labels = Labels::default();
            let text = "it does not fit that header, so every column is played after all";
            self.notes.give(Topic::NoLabels, item.line, text);
        }
        self.labels.confirm();
        let labels = self.lexer.look_ahead(|line| self.labels.read(line))?;
        self.lexer.advance(labels.length);
        if let Some(id) = &labels.id {
            check_for_total(item.line, id, &mut self.notes);
        }
        item.extras.id = labels.id.map(|id| Box::new(id.into()));
        Ok(labels.has_any)
    }
}

impl Iterator for Scanner {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
