//! The phrases that several parts of the text report use.

use std::io::{self, Write};

use anstyle::Style;

use crate::arena::{Estimate, InMatch};
use crate::cli::render::wrap;
use crate::cli::text::printable;
use crate::record::RowName;

/// Writes text as a paragraph that fits the terminal.
pub(super) fn say(out: &mut impl Write, style: Style, text: &str) -> io::Result<()> {
    writeln!(out, "{style}{}{style:#}", wrap(text, ""))
}

/// A figure with as many decimals as one of its size needs.
pub(super) fn points(value: f64) -> String {
    decimals(value, value)
}

/// Such as "27.70 to 32.74".
pub(super) fn range(Estimate { mean, low, high }: Estimate) -> Option<String> {
    Some(format!(
        "{} to {}",
        decimals(low?, mean),
        decimals(high?, mean)
    ))
}

/// Such as "95% interval 27.70 to 32.74".
pub(super) fn interval(estimate: Estimate) -> String {
    match range(estimate) {
        Some(range) => format!("95% interval {range}"),
        None => "too few mistakes for an interval".into(),
    }
}

fn decimals(value: f64, mean: f64) -> String {
    // A strong bot's figures need more than two.
    let places = if mean != 0.0 && mean.abs() < 0.1 {
        4
    } else {
        2
    };
    format!("{value:.places$}")
}

/// Such as "seed 7 as first" or "line 3 as second".
pub(super) fn match_name<T>(event: &InMatch<T>) -> String {
    let row = match &event.fixture.name {
        None => format!("seed {}", event.fixture.seed),
        Some(RowName::Id(id)) => format!("row {}", printable(id)),
        Some(RowName::Line(line)) => format!("line {line}"),
    };
    format!("{row} as {}", event.seat)
}
