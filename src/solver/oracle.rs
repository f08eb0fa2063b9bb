//! Both moves' values at every turn of a game, whatever is played.

use super::cursor::Cursor;
use super::links::Links;
use super::table::Table;
use crate::game::{BySide, Side};

/// Follows a game and knows the opponent's lead after each move.
#[derive(Clone, Debug)]
pub(crate) struct Oracle {
    /// How many numbers have been taken from each side.
    gone: BySide<usize>,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Table(Table),
    Links(Box<Cursors>),
}

/// One cursor for each move, on the window that the move would leave.
#[derive(Clone, Debug)]
struct Cursors {
    links: BySide<Links>,
    after: BySide<Cursor>,
}

impl Oracle {
    /// An oracle for a game on `numbers`, which must not be empty.
    pub(crate) fn new(numbers: &[i64]) -> Self {
        if numbers.len() <= Table::MAX_LENGTH {
            Self::with_table(numbers)
        } else {
            Self::with_links(numbers)
        }
    }

    /// The most memory that the oracle for `length` numbers takes.
    #[cfg(feature = "server")]
    pub(crate) fn bytes(length: usize) -> usize {
        if length <= Table::MAX_LENGTH {
            Table::kept_cells(length) * size_of::<i64>()
        } else {
            length * 2 * (Links::BYTES_PER_NUMBER + Cursor::BYTES_PER_NUMBER)
        }
    }

    pub(super) fn with_table(numbers: &[i64]) -> Self {
        Self {
            gone: BySide::default(),
            source: Source::Table(Table::new(numbers)),
        }
    }

    pub(super) fn with_links(numbers: &[i64]) -> Self {
        let gone = BySide::default();
        let links = BySide {
            left: Links::new(numbers.iter().copied()),
            right: Links::new(numbers.iter().copied().rev()),
        };
        // Copying a cursor is much cheaper than building a second one.
        let whole = Cursor::new(&links);
        let mut after = BySide {
            left: whole.clone(),
            right: whole,
        };
        after.left.shorten(&links, Side::Left);
        after.right.shorten(&links, Side::Right);
        let source = Source::Links(Box::new(Cursors { links, after }));
        Self { gone, source }
    }

    #[cfg(feature = "server")]
    pub(crate) fn has_table(&self) -> bool {
        matches!(self.source, Source::Table(_))
    }

    /// The opponent's lead after each move. `remaining` is what is left, and must not be empty.
    pub(crate) fn replies(&self, remaining: &[i64]) -> BySide<i64> {
        match &self.source {
            Source::Table(table) => table.replies(self.gone.left, remaining),
            Source::Links(cursors) => {
                BySide::from_fn(|side| cursors.after[side].lead(&cursors.links))
            }
        }
    }

    /// Follows a move. The game must not be over.
    pub(crate) fn advance(&mut self, side: Side) {
        self.gone[side] += 1;
        if let Source::Links(cursors) = &mut self.source
            && self.gone.left + self.gone.right < cursors.links.left.length()
        {
            cursors.after.left.shorten(&cursors.links, side);
            cursors.after.right.shorten(&cursors.links, side);
        }
    }
}
