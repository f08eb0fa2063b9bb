//! The lines of the text report, and the phrases that several of its parts use.

use anstyle::Style;

use crate::arena::{Contestant, Estimate, InMatch, Lineup, Role, RunKind};
use crate::cli::render::wrap;
use crate::cli::text::printable;
use crate::record::RowName;

pub(super) const PLAIN: Style = Style::new();

/// No line of the text report is longer than this.
pub(super) const MAX_LINE_CHARACTERS: usize = 300;

/// Outside a ranking, a program with a longer command than this is called by its role.
const MAX_NAME_CHARACTERS: usize = 30;

#[derive(Default)]
pub(super) struct Page(pub(super) String);

impl Page {
    /// Adds a line, without its middle if it is too long. A command, a row's id or a line of a
    /// program's standard error can be of any length.
    pub(super) fn line(&mut self, line: impl AsRef<str>) {
        let mut characters = Vec::from_iter(line.as_ref().chars());
        if let Some(excess @ 1..) = characters.len().checked_sub(MAX_LINE_CHARACTERS) {
            let middle = MAX_LINE_CHARACTERS / 2;
            characters.splice(middle..=middle + excess, ['…']);
        }
        self.0.extend(characters);
        self.0.push('\n');
    }

    /// Adds text as a paragraph that fits the terminal.
    pub(super) fn say(&mut self, style: Style, text: impl AsRef<str>) {
        self.indented("", style, text);
    }

    pub(super) fn indented(&mut self, indent: &str, style: Style, text: impl AsRef<str>) {
        for line in wrap(text.as_ref(), indent).lines() {
            self.line(format!("{style}{line}{style:#}"));
        }
    }
}

/// What a contestant is called in the middle of a sentence.
pub(super) fn name(lineup: &Lineup, contestant: &Contestant) -> String {
    own_name(lineup, contestant).unwrap_or_else(|| format!("the {}", contestant.role))
}

/// What a contestant is called at the start of a sentence.
pub(super) fn subject(lineup: &Lineup, contestant: &Contestant) -> String {
    own_name(lineup, contestant).unwrap_or_else(|| format!("The {}", contestant.role))
}

/// A contestant's command or strategy, unless its role is a clearer name.
fn own_name(lineup: &Lineup, Contestant { name, role, .. }: &Contestant) -> Option<String> {
    let is_shared = lineup
        .programs()
        .any(|(other, _)| other.role != *role && other.name == *name);
    let is_clear = name.chars().count() <= MAX_NAME_CHARACTERS && !is_shared;
    (is_clear || (*role, lineup.kind) == (Role::Bot, RunKind::Ranking)).then(|| printable(name))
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
