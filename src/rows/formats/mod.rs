//! The ways in which an input can be laid out, and how each groups items into rows.

mod candidate;
mod counted;
mod counts;
pub(super) mod doubts;
mod join;

pub(super) use counted::Counted;
pub(super) use join::join;

/// How an input's numbers are grouped into rows.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each line, array or JSON object is a row
    Rows,
    /// A count and then that many numbers, repeated; a count of 0 may end it
    Judge,
    /// The number of cases, and then for each a count and that many numbers
    Cases,
    /// The whole input is one row
    Single,
}
