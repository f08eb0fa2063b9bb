//! One answer in linear time, after Tomasz Idziaszek's work on the coins-in-a-row game.
//!
//! A *peak*, three neighbours `x <= m >= y`, can be fused into the one number `x - m + y` without
//! changing the lead. If one player takes `x` or `y`, the opponent takes `m`, and that player takes
//! the third. Fusing peaks, in any order, until none is left yields a [valley].

use std::mem;

use multiversion::multiversion;

use super::sweep::{self, BLOCK};
use super::{pages, signed, valley};
use crate::game::{BySide, Side};

/// Once sweeping fails to halve a block, the rest of a stretch of this many numbers is not swept.
const STRETCH: usize = 16 * BLOCK;

/// How many numbers are checked at a time for being one slope, which can be copied as it is.
const SLOPE: usize = 256;

/// How many numbers of a slope an end number absorbs at a time. It is even.
const RUN: usize = 32;

/// The opponent's lead after each move. `numbers` must not be empty.
pub(crate) fn replies(numbers: &[i64]) -> BySide<i64> {
    let [first, interior @ .., last] = numbers else {
        return BySide::default();
    };
    // Both replies are the interior and one more number, so the interior is reduced once.
    let mut stack = reduce(interior);
    let valley = &stack[1..];
    let (fused_left, first) = absorb(*first, valley, Side::Left);
    let (fused_right, last) = absorb(*last, valley, Side::Right);

    // A fused end is no larger than the numbers that went into it. So the numbers smaller than both
    // ends are in both replies, and are taken last in both. They are valued once, and removed.
    let unfused = valley
        .get(fused_left..valley.len() - fused_right)
        .unwrap_or_default();
    let floor = valley::below(unfused, first.min(last));
    let shared = signed(
        numbers.len() - 1 - floor.len(),
        valley::lead(&unfused[floor.clone()]),
    );
    stack.drain(1 + fused_left + floor.start..1 + fused_left + floor.end);

    // Each end number goes into the stack in turn, in the place next to what it has not fused with.
    let displaced = mem::replace(&mut stack[fused_left], first);
    let right = valley::lead(&stack[fused_left..]) + shared;
    stack[fused_left] = displaced;
    stack.truncate(stack.len() - fused_right);
    stack.push(last);
    let left = valley::lead(&stack[1..]) + shared;
    BySide { left, right }
}

/// Fuses peaks until a valley is left. The result starts with a sentinel, which never fuses.
fn reduce(numbers: &[i64]) -> Vec<i64> {
    let mut stack = pages::with_capacity(numbers.len() + 2);
    let mut buffer = Vec::new();
    stack.push(i64::MAX);
    for mut stretch in numbers.chunks(STRETCH) {
        while let Some((block, rest)) = stretch.split_first_chunk() {
            let shrunk = sweep::shrink(block, &mut buffer);
            append(&mut stack, shrunk);
            stretch = rest;
            if shrunk.len() > BLOCK / 2 {
                break;
            }
        }
        append(&mut stack, stretch);
    }
    stack
}

/// Appends numbers to a valley. A run that only continues its slope is copied without any fusing.
#[multiversion(targets("x86_64+avx2"))]
fn append(stack: &mut Vec<i64>, numbers: &[i64]) {
    for run in numbers.chunks(SLOPE) {
        // The check stops at the first part that fails, and each part is checked with SIMD.
        let all_steps = |test: fn(&i64, &i64) -> bool| {
            let mut parts = run.chunks(32).zip(run[1..].chunks(32));
            parts.all(|(from, to)| {
                from.iter()
                    .zip(to)
                    .fold(true, |all, (a, b)| all & test(a, b))
            })
        };
        let is_slope = match stack[..] {
            [.., top] if top <= run[0] && all_steps(i64::le) => true,
            [.., before, top] => before > top && top >= run[0] && all_steps(i64::ge),
            _ => false,
        };
        if is_slope {
            stack.extend(run);
        } else {
            push_all(stack, run);
        }
    }
}

/// Appends numbers to a valley, fusing the peaks that they make.
///
/// Pushing to the vector would read its length and its top from memory for every number, which
/// takes half as long again on a sawtooth.
fn push_all(stack: &mut Vec<i64>, numbers: &[i64]) {
    let mut length = stack.len();
    stack.resize(length + numbers.len(), 0);
    let cells = &mut stack[..];
    let mut top = cells[length - 1];
    for &(mut y) in numbers {
        if top >= y {
            while let [.., x, m] = cells[..length]
                && m >= y
                && x <= m
            {
                y += x - m;
                length -= 2;
            }
        }
        cells[length] = y;
        top = y;
        length += 1;
    }
    stack.truncate(length);
}

/// Fuses `x` into one end of a valley. Returns how many numbers it absorbed, and the result.
#[inline(always)]
fn absorb(mut x: i64, valley: &[i64], side: Side) -> (usize, i64) {
    let inward = |k: usize, part: &[i64]| match side {
        Side::Left => part[k],
        Side::Right => part[part.len() - 1 - k],
    };
    let mut fused = 0;
    // Fusing never raises `x`. So a run that is still falling at its end, and ends no lower than
    // `x`, is absorbed whole.
    while let Some(run) = match side {
        Side::Left => valley[fused..].first_chunk::<RUN>(),
        Side::Right => valley[..valley.len() - fused].last_chunk(),
    } && (x..inward(RUN - 2, run)).contains(&inward(RUN - 1, run))
    {
        x += (0..RUN).map(|k| signed(k + 1, inward(k, run))).sum::<i64>();
        fused += RUN;
    }
    while fused + 2 <= valley.len()
        && let (m, y) = (inward(fused, valley), inward(fused + 1, valley))
        && x <= m
        && m >= y
    {
        fused += 2;
        x += y - m;
    }
    (fused, x)
}
