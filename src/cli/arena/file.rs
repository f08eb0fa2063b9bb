//! Reading the rows that `--file` names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::arena::Rows;
use crate::cli::args::{Input, Layout};
use crate::cli::text;
use crate::record::RowName;

/// Reads every row, each of up to `max_length` numbers. One bad row is an error, because a rating
/// on the other rows could be mistaken for a rating on the whole file.
pub(super) fn read(path: &Path, layout: &Layout, max_length: usize) -> Result<Rows> {
    let input = Input {
        numbers: Vec::new(),
        file: Some(path.into()),
        layout: layout.clone(),
    };
    let mut listed = Vec::new();
    let mut has_moves = false;
    for entry in input.games()? {
        let entry = entry?;
        let line = entry.line;
        let row = match entry.row {
            Ok(row) => row,
            Err(problem) => bail!("line {line}: {problem}"),
        };
        let length = row.numbers().len();
        ensure!(
            length <= max_length,
            "line {line}: {length} numbers are too many for this run; the limit is {max_length}"
        );
        has_moves |= !entry.extras.moves.is_empty();
        let name = entry.extras.id.map_or(RowName::Line(line), RowName::Id);
        listed.push((name, row));
    }
    ensure!(!listed.is_empty(), "the input has no rows");
    if has_moves {
        text::report_note("each row is played from its start; the moves in the file are not used");
    }
    Ok(Rows::listed(&listed))
}
