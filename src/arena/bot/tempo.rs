//! How many questions to send together, and when to pause and see whether a program is in step.
//!
//! A program that has written a move twice is one answer behind from then on, and still seems to
//! give one answer for each question. Only a pause shows the answer that it owes.

use std::time::Duration;

use tokio::time::Instant;

/// The most questions that are sent together.
const MAX_BATCH: usize = 1024;

/// A batch grows by one question for every so many that have been answered. A program that often
/// slips thus does so first in a small batch, where two slips are unlikely to cancel.
const ANSWERS_PER_GROWTH: usize = 32;

/// About how long a batch may keep the program busy. A slow program gets one question at a time, so
/// that its oldest matches finish first.
const BATCH_TIME: Duration = Duration::from_millis(250);

/// A pause is long enough for this many usual answers, and is never shorter than the least pause.
const ANSWERS_PER_PAUSE: u32 = 3;
const LEAST_PAUSE: Duration = Duration::from_millis(2);

/// A fast program works this many times as long as it is paused for. A slow one is paused more, so
/// that its matches are counted about once a second.
const MOST_WORK_PER_PAUSE: u32 = 40;
const LEAST_WORK_PER_PAUSE: u32 = 8;
const COUNTING_INTERVAL: Duration = Duration::from_secs(1);

/// What is known of a program's speed and its faults.
pub(super) struct Tempo {
    answered: usize,
    /// The mean time for an answer in the last batch.
    usual: Duration,
    /// The longest time for an answer since the last pause.
    longest: Duration,
    next_pause: Instant,
    has_had_fault: bool,
}

impl Tempo {
    pub(super) fn new(now: Instant) -> Self {
        Self {
            answered: 0,
            usual: Duration::ZERO,
            longest: Duration::ZERO,
            next_pause: now,
            has_had_fault: false,
        }
    }

    /// From now on, questions go one at a time and pauses are frequent. Each fault can then be
    /// pinned to its match, and leaves few other matches in doubt.
    pub(super) fn slow_down(&mut self, now: Instant) {
        self.has_had_fault = true;
        self.next_pause = now;
    }

    /// How many questions to send together. A program may hold its answers back until it has read
    /// them all, so together they must take well under the timeout.
    pub(super) fn batch_size(&self, move_timeout: Duration) -> usize {
        if self.has_had_fault {
            return 1;
        }
        let in_time = BATCH_TIME
            .min(move_timeout / 2)
            .div_duration_f64(self.usual) as usize;
        in_time
            .min(self.answered / ANSWERS_PER_GROWTH)
            .clamp(1, MAX_BATCH)
    }

    /// Notes how long the first answer took, with the start-up. Until another answer has been timed,
    /// a pause lasts that long.
    pub(super) fn note_first(&mut self, time: Duration) {
        self.usual = time / ANSWERS_PER_PAUSE;
    }

    /// Notes how long each answer of a batch took.
    pub(super) fn note(&mut self, times: impl Iterator<Item = Duration>) {
        let mut total = Duration::ZERO;
        let mut count = 0;
        for time in times {
            self.longest = self.longest.max(time);
            total += time;
            count += 1;
        }
        self.usual = total.checked_div(count).unwrap_or(self.usual);
        self.answered = self.answered.saturating_add(count as usize);
    }

    pub(super) fn is_pause_due(&self, now: Instant) -> bool {
        self.answered > 0 && now >= self.next_pause
    }

    /// How long the program must be silent to show that it is in step.
    pub(super) fn pause(&self) -> Duration {
        LEAST_PAUSE
            .max(self.longest)
            .max(self.usual * ANSWERS_PER_PAUSE)
    }

    pub(super) fn end_pause(&mut self, now: Instant) {
        self.longest = Duration::ZERO;
        let pause = self.pause();
        let work = match self.has_had_fault {
            true => pause,
            false => {
                COUNTING_INTERVAL.clamp(pause * LEAST_WORK_PER_PAUSE, pause * MOST_WORK_PER_PAUSE)
            }
        };
        self.next_pause = now + work;
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    #[test]
    fn at_any_speed_batches_are_short_and_pauses_are_regular_but_cheap() {
        for micros in [1, 30, 1000, 40_000, 2_000_000] {
            let answer = Duration::from_micros(micros);
            let start = Instant::now();
            let mut now = start;
            let mut tempo = Tempo::new(now);
            let mut paused = Duration::ZERO;
            for _ in 0..10_000 {
                let size = tempo.batch_size(Duration::from_secs(5));
                assert!(size == 1 || answer * size as u32 <= BATCH_TIME);
                now += answer * size as u32;
                tempo.note(iter::repeat_n(answer, size));
                if tempo.is_pause_due(now) {
                    now += tempo.pause();
                    paused += tempo.pause();
                    tempo.end_pause(now);
                }
            }
            let share = paused.div_duration_f64(now - start);
            assert!((0.005..0.12).contains(&share), "{answer:?}: {share}");
        }
    }
}
