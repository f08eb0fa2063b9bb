//! The DP table as a grid.

use std::collections::HashSet;
use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use super::steps::steps;
use super::{FAINT, GOOD, WIDTH, working};
use crate::analysis::Prediction;
use crate::game::Position;

const KEY: &str = "
Cell (i, j) is how far ahead the player to move finishes on the remaining
numbers i to j, which are a[i] to a[j]. Brackets mark the best line.

  dp[i][i] = a[i]
  dp[i][j] = max(a[i] - dp[i+1][j], a[j] - dp[i][j-1])";

/// Draws the prediction's table, if it has one, with the best line's cells in brackets, and works
/// out both moves from it. A wide table is drawn in blocks of columns, one below another.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    position: &Position,
    prediction: &Prediction,
) -> io::Result<()> {
    let Some((grid, advice)) = Grid::of(position, prediction).zip(prediction.advice) else {
        return Ok(());
    };
    let (length, per_block) = (grid.numbers.len(), grid.columns_per_block());
    writeln!(out, "{KEY}")?;
    for first in (0..length).step_by(per_block) {
        grid.write_block(out, first..length.min(first + per_block))?;
    }
    writeln!(out)?;
    working::write(out, position, advice)
}

/// Whether the prediction has a table that is drawn in one block.
pub(in crate::cli) fn fits(position: &Position, prediction: &Prediction) -> bool {
    Grid::of(position, prediction)
        .is_some_and(|grid| grid.numbers.len() <= grid.columns_per_block())
}

struct Grid<'a> {
    numbers: &'a [i64],
    table: &'a [Vec<i64>],
    /// The cells that the best line passes through, as (i, j).
    on_line: HashSet<(usize, usize)>,
    index_width: usize,
    number_width: usize,
    /// The width of a cell, including the brackets and a space before them.
    cell_width: usize,
}

impl<'a> Grid<'a> {
    fn of(position: &'a Position, prediction: &'a Prediction) -> Option<Self> {
        let leads = prediction.table.iter().flatten();
        let widest = leads.map(|lead| lead.to_string().len()).max()?;
        let numbers = position.remaining();
        let index_width = numbers.len().saturating_sub(1).to_string().len();
        let line = steps(position, prediction.line.iter().copied());
        Some(Self {
            numbers,
            table: &prediction.table,
            on_line: line
                .map(|step| (step.places.start, step.places.end - 1))
                .collect(),
            index_width,
            number_width: widest.max("a[i]".len()),
            cell_width: widest.max(index_width) + 3,
        })
    }

    fn columns_per_block(&self) -> usize {
        (WIDTH - self.heading_width() - 2) / self.cell_width
    }

    /// The width of the index and the number at the start of each line.
    fn heading_width(&self) -> usize {
        self.index_width + 1 + self.number_width
    }

    fn write_block(&self, out: &mut impl Write, columns: Range<usize>) -> io::Result<()> {
        let Self {
            index_width,
            number_width,
            ..
        } = *self;
        let heading_width = self.heading_width();
        let across = |cell: &dyn Fn(usize) -> String| {
            let cells: String = columns.clone().map(cell).collect();
            cells.trim_end().to_owned()
        };
        let indexes = across(&|j| self.pad(j));
        let numbers = across(&|j| self.pad(self.numbers[j]));
        let rule = "─".repeat(columns.len() * self.cell_width);
        writeln!(out, "\n{FAINT}{:>heading_width$} │{indexes}", "j")?;
        writeln!(out, "{:>heading_width$} │{numbers}", "a[j]")?;
        writeln!(
            out,
            "{:>index_width$} {:>number_width$} ┼{rule}{FAINT:#}",
            "i", "a[i]"
        )?;
        for (i, number) in self.numbers[..columns.end].iter().enumerate() {
            let cells = across(&|j| self.cell(i, j));
            writeln!(
                out,
                "{FAINT}{i:index_width$} {number:number_width$} │{FAINT:#}{cells}"
            )?;
        }
        Ok(())
    }

    fn cell(&self, i: usize, j: usize) -> String {
        match j.checked_sub(i).and_then(|k| self.table.get(i)?.get(k)) {
            Some(lead) if self.on_line.contains(&(i, j)) => {
                format!("{GOOD}{:>1$}{GOOD:#}", format!("[{lead}]"), self.cell_width)
            }
            Some(lead) => self.pad(lead),
            None => self.pad(""),
        }
    }

    fn pad(&self, value: impl Display) -> String {
        format!("{value:>0$} ", self.cell_width - 1)
    }
}
