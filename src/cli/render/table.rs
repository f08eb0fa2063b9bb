//! The DP table as a grid.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{FAINT, GOOD};
use crate::wire::pb;

/// Draws the table, if there is one, with the windows along `line` in brackets.
pub(super) fn write(
    out: &mut impl Write,
    table: &[pb::TableRow],
    line: impl Iterator<Item = pb::Side>,
) -> io::Result<()> {
    let leads = table.iter().flat_map(|row| &row.leads);
    let Some(width) = leads.map(|lead| lead.to_string().len()).max() else {
        return Ok(());
    };
    let mut window = 0..table.len();
    let mut on_line = HashSet::new();
    for side in line {
        on_line.insert(window.clone());
        _ = if side == pb::Side::Left {
            window.next()
        } else {
            window.next_back()
        };
    }

    writeln!(
        out,
        "\nThe mover's lead from the number at the side to the number on top; [best line].\n"
    )?;
    let number = |row: &pb::TableRow| row.leads.first().copied().unwrap_or_default();
    let heading: String = table
        .iter()
        .map(|row| format!(" {:width$} ", number(row)))
        .collect();
    writeln!(out, "{FAINT}{:width$}  {}{FAINT:#}", "", heading.trim_end())?;
    for (start, row) in table.iter().enumerate() {
        let mut cells = " ".repeat(start * (width + 2));
        for (end, lead) in (start + 1..).zip(&row.leads) {
            cells += &if on_line.contains(&(start..end)) {
                format!(
                    "{GOOD}{:>wide$}{GOOD:#}",
                    format!("[{lead}]"),
                    wide = width + 2
                )
            } else {
                format!(" {lead:width$} ")
            };
        }
        writeln!(
            out,
            "{FAINT}{:width$} │{FAINT:#}{}",
            number(row),
            cells.trim_end()
        )?;
    }
    Ok(())
}
