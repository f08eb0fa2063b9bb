//! How many questions to send together, and when to wait and see whether a program is in step.
//!
//! A program that has written a move twice is one answer behind from then on, and still seems to
//! give one answer for each question. Only a pause shows the answer that it owes.

use std::time::Duration;

/// The most questions that are sent together.
const MAX_BATCH: usize = 1024;

/// About how long a batch may keep the program busy. A slow program gets one question at a time, so
/// that its oldest matches finish first.
const BATCH_TIME: Duration = Duration::from_millis(250);

/// A pause is long enough for this many usual answers, and is never shorter than the least pause.
const ANSWERS_PER_PAUSE: u32 = 3;
const LEAST_PAUSE: Duration = Duration::from_millis(2);

/// The program works this many times as long as it is paused for.
const WORK_PER_PAUSE: u32 = 40;

/// The most that one slow answer may lengthen the last pause to.
const MAX_ALLOWANCE: Duration = Duration::from_secs(1);

/// What is known of a program's speed.
#[derive(Default)]
pub(super) struct Pace {
    /// The mean time for an answer in the last batch.
    usual: Option<Duration>,
    longest: Duration,
    /// How much longer the program works before its next pause.
    until_pause: Duration,
}

impl Pace {
    /// How many questions to send together. A program may hold its answers back until it has read
    /// them all, so together they must take well under the timeout.
    pub(super) fn batch_size(&self, move_timeout: Duration) -> usize {
        let time = BATCH_TIME.min(move_timeout / 2);
        let size = self
            .usual
            .map_or(1, |usual| time.div_duration_f64(usual) as usize);
        size.clamp(1, MAX_BATCH)
    }

    /// Notes how long each answer of a batch took. Returns how long to pause, if a pause is due.
    pub(super) fn note(&mut self, times: impl Iterator<Item = Duration>) -> Option<Duration> {
        let mut total = Duration::ZERO;
        let mut count = 0;
        for time in times {
            self.longest = self.longest.max(time);
            total += time;
            count += 1;
        }
        self.usual = total.checked_div(count).or(self.usual);
        self.until_pause = self.until_pause.saturating_sub(total);
        if !self.until_pause.is_zero() {
            return None;
        }
        self.until_pause = self.pause() * WORK_PER_PAUSE;
        Some(self.pause())
    }

    /// How long the program must be silent at the end of a run.
    pub(super) fn last_pause(&self) -> Duration {
        self.pause().max(MAX_ALLOWANCE.min(2 * self.longest))
    }

    fn pause(&self) -> Duration {
        LEAST_PAUSE.max(self.usual.unwrap_or_default() * ANSWERS_PER_PAUSE)
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    #[test]
    fn at_any_speed_batches_are_short_and_pauses_are_regular_but_cheap() {
        let move_timeout = Duration::from_secs(5);
        for micros in [1, 30, 1000, 40_000, 2_000_000] {
            let answer = Duration::from_micros(micros);
            let mut pace = Pace::default();
            let mut worked = Duration::ZERO;
            let mut paused = Duration::ZERO;
            for _ in 0..10_000 {
                let size = pace.batch_size(move_timeout);
                assert!(size == 1 || answer * size as u32 <= BATCH_TIME);
                worked += answer * size as u32;
                paused += pace.note(iter::repeat_n(answer, size)).unwrap_or_default();
            }
            let share = paused.div_duration_f64(worked);
            assert!((0.005..0.03).contains(&share), "{answer:?}: {share}");
            assert!(pace.last_pause() > answer);
        }
    }
}
