//! Ways to find a *lead*: what the player to move gains over the other from some numbers alone.
//!
//! Throughout, `alt(s)` is the alternating sum `s[0] - s[1] + s[2] - ...`. Every function takes
//! numbers from a [`Row`](crate::Row), so none overflows. To value both moves, each method has a
//! `replies` function: the opponent's lead once the left number is taken, and once the right is.

mod cursor;
pub(crate) mod fusion;
mod links;
mod oracle;
mod pages;
pub(crate) mod parity;
pub(crate) mod recursion;
pub(crate) mod short;
mod sweep;
pub(crate) mod table;
#[cfg(test)]
mod tests;
mod valley;

pub(crate) use oracle::Oracle;
pub use parity::ParityPlan;

/// `value` as the term at `index` of an alternating sum.
fn signed(index: usize, value: i64) -> i64 {
    if index.is_multiple_of(2) {
        value
    } else {
        -value
    }
}
