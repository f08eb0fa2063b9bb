//! Rows of numbers as text.

use super::steps::steps;
use super::{FAINT, STRONG};
use crate::game::{ByPlayer, Player, Position, Side};

/// Every number, with a space between each two.
pub(in crate::cli) fn whole(row: &[i64]) -> String {
    row.iter().map(i64::to_string).collect::<Vec<_>>().join(" ")
}

/// The row with its ends in bold. If it is wider than `width`, its middle is left out.
pub(in crate::cli) fn elided(row: &[i64], width: usize) -> String {
    let show = |place: usize| match row[place] {
        number if place == 0 || place == row.len() - 1 => format!("{STRONG}{number}{STRONG:#}"),
        number => number.to_string(),
    };
    let columns = |numbers: &[i64]| whole(numbers).len();
    if row.len() <= 2 || row.len() <= width && columns(row) <= width {
        let gap = if columns(row) + row.len() <= width {
            "  "
        } else {
            " "
        };
        return (0..row.len()).map(show).collect::<Vec<_>>().join(gap);
    }
    let room = width.saturating_sub(format!(" … {} more … ", row.len()).chars().count());
    let fits = |&kept: &usize| columns(&row[..kept]) + columns(&row[row.len() - kept..]) <= room;
    let kept = (1..=(row.len() - 1) / 2)
        .take_while(fits)
        .last()
        .unwrap_or(1);
    let [left, right] = [0..kept, row.len() - kept..row.len()]
        .map(|places| places.map(show).collect::<Vec<_>>().join(" "));
    format!(
        "{left} {FAINT}… {} more …{FAINT:#} {right}",
        row.len() - 2 * kept
    )
}

/// Who takes what along `line`, such as "first takes 1, 233, and second takes 5, 7."
pub(in crate::cli) fn takers(start: &Position, line: &[Side], names: ByPlayer<&str>) -> String {
    let mut taken = ByPlayer::<Vec<String>>::default();
    for step in steps(start, line.iter().copied()) {
        taken[step.player].push(step.ends[step.side].to_string());
    }
    let share = |player: Player| match &taken[player][..] {
        [] => format!("{} takes nothing", names[player]),
        numbers => format!("{} takes {}", names[player], numbers.join(", ")),
    };
    let mover = start.to_move().unwrap_or(Player::First);
    format!("{}, and {}.", share(mover), share(mover.other()))
}
