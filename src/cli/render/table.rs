//! The DP table as a grid.

use std::collections::HashSet;
use std::io::{self, Write};

use super::{FAINT, GOOD, WIDTH};
use crate::game::Side;
use crate::proto::pb;

const KEY: &str = "
Cell (i, j) is how far ahead the player to move finishes on the remaining
numbers i to j, which are a[i] to a[j]. Brackets mark the best line.

  dp[i][i] = a[i]
  dp[i][j] = max(a[i] - dp[i+1][j], a[j] - dp[i][j-1])";

/// Draws the table, if there is one, with the cells along `line` in brackets. A wide table is drawn
/// in blocks of columns, one below another.
pub(super) fn write(out: &mut impl Write, table: &[pb::TableRow], line: &[Side]) -> io::Result<()> {
    let leads = table.iter().flat_map(|row| &row.leads);
    let Some(widest) = leads.map(|lead| lead.to_string().len()).max() else {
        return Ok(());
    };
    let (mut window, mut on_line) = (0..table.len(), HashSet::new());
    for side in line {
        on_line.insert((window.start, window.end.saturating_sub(1)));
        _ = if *side == Side::Left {
            window.next()
        } else {
            window.next_back()
        };
    }

    let number = |index: usize| table[index].leads.first().copied().unwrap_or_default();
    let index_width = (table.len() - 1).to_string().len();
    let (width, number_width) = (widest.max(index_width), widest.max("a[i]".len()));
    let margin = index_width + 1 + number_width;
    let indexes: Vec<usize> = (0..table.len()).collect();
    writeln!(out, "{KEY}")?;
    for columns in indexes.chunks(((WIDTH - margin - 2) / (width + 2)).max(1)) {
        let across = |cell: &dyn Fn(usize) -> String| {
            columns
                .iter()
                .map(|&j| cell(j))
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        writeln!(
            out,
            "\n{FAINT}{:>margin$} │{}",
            "j",
            across(&|j| format!(" {j:width$} "))
        )?;
        writeln!(
            out,
            "{:>margin$} │{}",
            "a[j]",
            across(&|j| format!(" {:width$} ", number(j)))
        )?;
        let rule = "─".repeat(columns.len() * (width + 2));
        writeln!(
            out,
            "{:>index_width$} {:>number_width$} ┼{rule}{FAINT:#}",
            "i", "a[i]"
        )?;
        for (i, row) in table.iter().enumerate().take(columns[0] + columns.len()) {
            let cell = |j: usize| match j.checked_sub(i).and_then(|k| row.leads.get(k)) {
                Some(lead) if on_line.contains(&(i, j)) => {
                    format!("{GOOD}{:>1$}{GOOD:#}", format!("[{lead}]"), width + 2)
                }
                Some(lead) => format!(" {lead:width$} "),
                None => " ".repeat(width + 2),
            };
            writeln!(
                out,
                "{FAINT}{i:index_width$} {:number_width$} │{FAINT:#}{}",
                number(i),
                across(&cell)
            )?;
        }
    }
    Ok(())
}
