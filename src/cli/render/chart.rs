//! A small bar chart of margins, above and below zero.

use std::io::{self, Write};

use super::FAINT;

const MAX_COLUMNS: usize = 60;

/// How many rows the largest bar takes.
const HEIGHT: i128 = 4;

/// Draws `margins`, which must not be empty. If there are many, it draws evenly spaced ones.
pub(super) fn write(out: &mut impl Write, margins: &[i64]) -> io::Result<()> {
    let columns = margins.len().min(MAX_COLUMNS);
    let thickness = (MAX_COLUMNS / columns).min(3);
    let shown = (0..columns)
        .map(|column| i128::from(margins[column * (margins.len() - 1) / (columns - 1).max(1)]));
    let top = shown.clone().fold(0, i128::max);
    let bottom = shown.clone().fold(0, i128::min);
    let largest = top.max(-bottom).max(1);
    // Rounded away from zero, so that the smallest lead still shows.
    let halves =
        |margin: i128| margin.signum() * ((margin.abs() * 2 * HEIGHT + largest - 1) / largest);
    let rows = |margin: i128| (halves(margin) + margin.signum()) / 2;
    let width = format!("{largest:+}").len();

    for row in (rows(bottom)..=rows(top)).rev() {
        let label = match row {
            0 => "0".into(),
            _ if row == rows(top) => format!("{top:+}"),
            _ if row == rows(bottom) => format!("{bottom:+}"),
            _ => String::new(),
        };
        let bar = |margin: i128| match halves(margin) * row.signum() - 2 * (row.abs() - 1) {
            _ if row == 0 => "─",
            2.. => "█",
            1 if row > 0 => "▄",
            1 => "▀",
            _ => " ",
        };
        let bars: String = shown
            .clone()
            .map(|margin| bar(margin).repeat(thickness))
            .collect();
        let axis = if row == 0 { '┼' } else { '│' };
        writeln!(
            out,
            "{FAINT}{label:>width$} {axis}{FAINT:#}{}",
            bars.trim_end()
        )?;
    }
    Ok(())
}
