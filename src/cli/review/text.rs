//! Reviews as text, in which each game's layout depends on those before it.

use std::io::{self, Write};
use std::mem;

use crate::analysis::{Move, Review};
use crate::cli::{render, stdout};
use crate::game::Row;
use crate::rows::Entry;

pub(super) struct TextPrinter {
    out: Box<dyn Write>,
    only_mistakes: bool,
    has_printed: bool,
    first_mistake: Option<Move>,
}

impl TextPrinter {
    pub(super) fn new(only_mistakes: bool) -> Self {
        Self {
            out: stdout::open(false),
            only_mistakes,
            has_printed: false,
            first_mistake: None,
        }
    }

    /// `heading` is the game with its number, if it is one of several.
    pub(super) fn write(
        &mut self,
        heading: Option<(u64, &Entry)>,
        row: &Row,
        review: &Review,
    ) -> io::Result<()> {
        let mistake = render::review::first_mistake(review).copied();
        self.first_mistake = self.first_mistake.or(mistake);
        if self.only_mistakes && mistake.is_none() && heading.is_some() {
            return Ok(());
        }
        if mem::replace(&mut self.has_printed, true) {
            writeln!(self.out)?;
        }
        if let Some((number, game)) = heading {
            render::heading::write(&mut self.out, number, game.line, row, &game.extras)?;
        } else {
            render::heading::write_row(&mut self.out, row)?;
        }
        if self.only_mistakes {
            render::review::write_mistakes(&mut self.out, row, review)
        } else {
            render::review::write(&mut self.out, row, review)
        }
    }

    /// Ends a list of mistakes.
    pub(super) fn end_mistakes(&mut self, has_read_all: bool) -> io::Result<()> {
        match &self.first_mistake {
            Some(mistake) => {
                writeln!(self.out)?;
                render::review::explain_swing(&mut self.out, mistake)
            }
            None if has_read_all => writeln!(self.out, "No move lost a point."),
            None => Ok(()),
        }
    }
}
