//! The arena's tally and statistics.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use hdrhistogram::Histogram;

use super::Played;
use crate::cli::render::{BAD, FAINT, STRONG};
use crate::cli::text;
use crate::game::{ByPlayer, Outcome, Player};

/// How many of the worst matches, and of the commonest failures, are listed.
const LISTED: usize = 5;

/// The fewest seeds for which the interval's formula is good.
const MIN_SEEDS: usize = 5;

/// All matches so far, from the rated strategy's side.
pub(super) struct Report {
    start: Instant,
    /// Wins, draws and losses.
    results: ByPlayer<[u64; 3]>,
    losses: Vec<Loss>,
    failures: BTreeMap<String, u64>,
    moves: u64,
    round_trip_micros: Histogram<u64>,
}

/// The points lost in one match.
#[derive(Clone, Copy)]
struct Loss {
    seed: u64,
    seat: Player,
    points: i64,
}

impl Report {
    pub(super) fn new() -> Result<Self> {
        Ok(Self {
            start: Instant::now(),
            results: ByPlayer::default(),
            losses: Vec::new(),
            failures: BTreeMap::new(),
            moves: 0,
            round_trip_micros: Histogram::new_with_max(3_600_000_000, 3)?,
        })
    }

    pub(super) fn add(&mut self, seed: u64, seat: Player, played: Result<Played>) {
        let Played {
            summary,
            round_trips,
        } = match played {
            Ok(played) => played,
            Err(error) => return *self.failures.entry(error.to_string()).or_default() += 1,
        };
        let column = match summary.outcome.and_then(Outcome::winner) {
            Some(winner) if winner == seat => 0,
            None => 1,
            Some(_) => 2,
        };
        self.results[seat][column] += 1;
        let points = summary.accuracy[seat].points_lost;
        self.losses.push(Loss { seed, seat, points });
        self.moves += u64::from(summary.accuracy.first.moves + summary.accuracy.second.moves);
        for round_trip in round_trips {
            self.round_trip_micros
                .saturating_record(round_trip.as_micros() as u64);
        }
    }

    pub(super) fn has_failures(&self) -> bool {
        !self.failures.is_empty()
    }

    pub(super) fn write(&mut self, out: &mut impl Write) -> io::Result<()> {
        let elapsed = self.start.elapsed();
        let failed: u64 = self.failures.values().sum();
        writeln!(
            out,
            "Matches: {} finished, {failed} failed, in {elapsed:.2?}",
            self.losses.len()
        )?;
        let mut failures: Vec<_> = self.failures.iter().collect();
        failures.sort_by_key(|&(_, count)| Reverse(count));
        for (cause, count) in failures.into_iter().take(LISTED) {
            writeln!(
                out,
                "  {BAD}{count} failed:{BAD:#} {}",
                text::printable(cause)
            )?;
        }
        if self.losses.is_empty() {
            return Ok(());
        }

        writeln!(out, "\n{FAINT}seat        wins    draws   losses{FAINT:#}")?;
        for seat in [Player::First, Player::Second] {
            let [wins, draws, losses] = self.results[seat];
            writeln!(out, "{seat:7} {wins:8} {draws:8} {losses:8}")?;
        }
        self.losses
            .sort_by_key(|loss| (loss.seed, loss.seat == Player::Second));
        let (mean, margin) = mean_points_lost(&self.losses);
        let interval = match margin {
            Some(margin) => format!(
                "95% interval {:.2} to {:.2}",
                (mean - margin).max(0.0),
                mean + margin
            ),
            None => "too few matches for an interval".into(),
        };
        writeln!(
            out,
            "\n{STRONG}Points lost a match: {mean:.2}{STRONG:#} ({interval})"
        )?;
        writeln!(
            out,
            "{FAINT}Rate by this, not by wins: on an even row, first never has to lose.{FAINT:#}"
        )?;
        self.losses.sort_by_key(|loss| Reverse(loss.points));
        for Loss { seed, seat, points } in self
            .losses
            .iter()
            .take(LISTED)
            .filter(|loss| loss.points > 0)
        {
            writeln!(out, "  worst: seed {seed} as {seat} lost {points}")?;
        }

        writeln!(
            out,
            "\nMoves a second: {:.0}, counting both players'",
            self.moves as f64 / elapsed.as_secs_f64()
        )?;
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|quantile| {
            Duration::from_micros(self.round_trip_micros.value_at_quantile(quantile))
        });
        writeln!(
            out,
            "Round trip: p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {max:.1?}"
        )
    }
}

/// The mean, and half the width of its 95% interval. `losses` must be sorted by seed.
///
/// The two matches on one row are not independent, so the error is estimated from whole seeds.
fn mean_points_lost(losses: &[Loss]) -> (f64, Option<f64>) {
    let matches = losses.len() as f64;
    let mean = losses.iter().map(|loss| loss.points as f64).sum::<f64>() / matches;
    let excess = |pair: &[Loss]| pair.iter().map(|loss| loss.points as f64 - mean).sum();
    let excesses: Vec<f64> = losses
        .chunk_by(|a, b| a.seed == b.seed)
        .map(excess)
        .collect();
    let freedom = excesses.len() as f64 - 1.0;
    let squares: f64 = excesses.iter().map(|excess| excess * excess).sum();
    let error = (squares * (freedom + 1.0) / freedom).sqrt() / matches;
    // Student's t at 97.5%, as a series in one over the degrees of freedom.
    let t = 1.96 + (2.372 + (2.822 + 2.556 / freedom) / freedom) / freedom;
    (mean, (excesses.len() >= MIN_SEEDS).then_some(t * error))
}
