//! One answer in linear time, after Tomasz Idziaszek's work on the coins-in-a-row game.
//!
//! A *peak*, three neighbours `x <= m >= y`, can be fused into the one number `x - m + y` without
//! changing the lead: whoever takes an outer one, the other takes `m`, and the first takes the
//! rest. Fusing peaks, in any order, until none is left yields a [valley].

use std::iter::once;

use super::sweep::{self, BLOCK};
use super::{signed, valley};
use crate::game::BySide;

/// How many numbers go straight to the stack once sweeping a block has not paid.
const STRETCH: usize = 16 * BLOCK;

/// The opponent's lead after each move. `numbers` must not be empty.
pub(crate) fn replies(numbers: &[i64]) -> BySide<i64> {
    let [first, interior @ .., last] = numbers else {
        return BySide::default();
    };
    // Both replies are the interior and one more number, so the interior is reduced once.
    let valley = reduce(interior);
    let (start, first) = absorb(*first, valley.iter());
    let (fused, last) = absorb(*last, valley.iter().rev());
    let end = valley.len() - fused;

    // What is smaller than every number that the replies differ in is taken last, alike in both.
    let differing = valley[..start].iter().chain(&valley[end..]);
    let least = differing.fold(first.min(last), |least, &number| least.min(number));
    let floor = valley::below(&valley, least);
    let shared = valley::lead(valley[floor.clone()].iter().copied());
    let shared = signed(numbers.len() - 1 - floor.len(), shared);

    let around_floor = |start: usize, end: usize| {
        let falling = &valley[start..floor.start.clamp(start, end)];
        let rising = &valley[floor.end.clamp(start, end)..end];
        falling.iter().chain(rising).copied()
    };
    BySide {
        left: valley::lead(around_floor(0, end).chain(once(last))) + shared,
        right: valley::lead(once(first).chain(around_floor(start, valley.len()))) + shared,
    }
}

/// Fuses every peak, and returns the valley that is left.
fn reduce(numbers: &[i64]) -> Vec<i64> {
    let (mut stack, mut buffer) = (Vec::with_capacity(numbers.len()), Vec::new());
    for mut stretch in numbers.chunks(STRETCH) {
        while let Some((block, rest)) = stretch.split_first_chunk() {
            let shrunk = sweep::shrink(block, &mut buffer);
            push_all(&mut stack, shrunk);
            stretch = rest;
            if shrunk.len() > BLOCK / 2 {
                break;
            }
        }
        push_all(&mut stack, stretch);
    }
    stack
}

/// Appends numbers to a valley, fusing the peaks that they make.
///
/// This is [`absorb`] for each number, spelled out because calling it is markedly slower here.
fn push_all(stack: &mut Vec<i64>, numbers: &[i64]) {
    for &(mut y) in numbers {
        while let [.., x, m] = stack[..]
            && x <= m
            && m >= y
        {
            y += x - m;
            stack.truncate(stack.len() - 2);
        }
        stack.push(y);
    }
}

/// Fuses `x` into the near end of a valley. Returns how many numbers it takes up, and the result.
fn absorb<'a>(mut x: i64, mut valley: impl Iterator<Item = &'a i64>) -> (usize, i64) {
    let mut fused = 0;
    while let (Some(&m), Some(&y)) = (valley.next(), valley.next())
        && x <= m
        && m >= y
    {
        (fused, x) = (fused + 2, x - m + y);
    }
    (fused, x)
}
