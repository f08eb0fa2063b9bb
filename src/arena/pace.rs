//! Finding the bots that make a run slow, by sampling which programs are being waited for.

use std::convert::Infallible;
use std::time::Duration;

use tokio::time::sleep;

use super::lineup::{Contestant, Lineup, Role};

/// Each judgement is made on this many samples, which take 5 seconds. The first waits as long again,
/// so that programs are not blamed for starting up.
const SAMPLES: u32 = 100;
const INTERVAL: Duration = Duration::from_millis(50);

/// A slow program is busy in this share of the samples, and this many times as often as the median
/// of the others.
const MIN_SHARE: f64 = 0.25;
const MIN_RATIO: u32 = 5;

/// Calls `on_slow` once for each slow bot, with its share of the time. It never returns.
pub(crate) async fn watch(lineup: &Lineup, on_slow: impl Fn(&Contestant, f64)) -> Infallible {
    let programs = Vec::from_iter(lineup.programs().filter(|it| it.0.role != Role::Opponent));
    let mut is_named = vec![false; programs.len()];
    sleep(SAMPLES * INTERVAL).await;
    loop {
        let mut busy = vec![0; programs.len()];
        for _ in 0..SAMPLES {
            sleep(INTERVAL).await;
            for (count, (_, program)) in busy.iter_mut().zip(&programs) {
                *count += u32::from(program.is_busy());
            }
        }
        let playing =
            Vec::from_iter((0..programs.len()).filter(|&it| !programs[it].0.is_retired()));
        for &place in &playing {
            let others = playing
                .iter()
                .filter(|&&it| it != place)
                .map(|&it| busy[it]);
            if !is_named[place] && is_slow(busy[place], others.collect()) {
                is_named[place] = true;
                on_slow(programs[place].0, share(busy[place]));
            }
        }
    }
}

fn share(busy: u32) -> f64 {
    f64::from(busy) / f64::from(SAMPLES)
}

fn is_slow(busy: u32, mut others: Vec<u32>) -> bool {
    others.sort_unstable();
    let median = others.get(others.len().saturating_sub(1) / 2);
    share(busy) >= MIN_SHARE && median.is_some_and(|&it| busy >= MIN_RATIO * it)
}

#[cfg(test)]
mod tests {
    use super::is_slow;

    #[test]
    fn a_bot_is_slow_only_beside_faster_ones() {
        assert!(is_slow(95, vec![3]) && is_slow(45, vec![45, 2, 5]));
        assert!(!is_slow(100, vec![]) && !is_slow(70, vec![65]) && !is_slow(20, vec![1, 1]));
    }
}
