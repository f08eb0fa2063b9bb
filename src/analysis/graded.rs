//! Grading the moves of a game, live or afterwards.

use super::Advice;
use crate::game::{ByPlayer, Outcome, Player, Position, Row, Side, TooManyMoves, check_move_count};
use crate::solver::Oracle;

/// Grades each move of a finished or unfinished game.
///
/// ```
/// use coinrow::{Row, Side, review};
///
/// let review = review(Row::new(vec![1, 5, 233, 7])?, &[Side::Right, Side::Right])?;
/// assert_eq!(review.moves[0].points_lost, 222);
/// assert_eq!(review.summary.accuracy.second.mistakes, 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// It fails if there are more moves than numbers.
pub fn review(row: Row, moves: &[Side]) -> Result<Review, TooManyMoves> {
    check_move_count(&row, moves)?;
    let mut game = GradedGame::new(row);
    let mut graded = Vec::with_capacity(moves.len());
    graded.extend(moves.iter().map_while(|&side| game.play(side)));
    Ok(Review {
        moves: graded,
        summary: game.summary(),
    })
}

/// A graded game.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Review {
    /// Each move, in order.
    pub moves: Vec<Move>,
    /// The game as a whole.
    pub summary: Summary,
}

/// A move that was played.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Move {
    /// How many moves came before it.
    pub ply: u32,
    /// Who played it.
    pub player: Player,
    /// The end it took.
    pub side: Side,
    /// The number it took.
    pub number: i64,
    /// How much it lowered its player's final score under perfect play; 0 for a best move.
    pub points_lost: i64,
    /// The first player's final score minus the second's, if both play perfectly after it.
    pub margin: i64,
}

/// A game so far.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How the game ended, if it has.
    pub outcome: Option<Outcome>,
    /// The points taken.
    pub scores: ByPlayer<i64>,
    /// How well each player played.
    pub accuracy: ByPlayer<Accuracy>,
}

/// How well one player played.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// How many moves they made.
    pub moves: u32,
    /// How many of those lost points.
    pub mistakes: u32,
    /// The total points lost. The sum saturates, because a number that both players keep passing up
    /// counts again at every move.
    pub points_lost: i64,
}

/// A game in which every move is valued as it is played.
#[derive(Clone, Debug)]
pub(crate) struct GradedGame {
    position: Position,
    oracle: Oracle,
    /// The values of both moves now. They serve to choose a move, to grade it and as a hint.
    advice: Option<Advice>,
    accuracy: ByPlayer<Accuracy>,
}

impl GradedGame {
    pub(crate) fn new(row: Row) -> Self {
        let position = Position::new(row);
        let oracle = Oracle::new(position.remaining());
        Self {
            advice: value_moves(&position, &oracle),
            oracle,
            accuracy: ByPlayer::default(),
            position,
        }
    }

    pub(crate) fn position(&self) -> &Position {
        &self.position
    }

    #[cfg(feature = "server")]
    pub(crate) fn oracle(&self) -> &Oracle {
        &self.oracle
    }

    /// Both moves' values, until the game is over.
    pub(crate) fn advice(&self) -> Option<Advice> {
        self.advice
    }

    /// Plays and grades a move, or returns `None` if the game is over.
    pub(crate) fn play(&mut self, side: Side) -> Option<Move> {
        let ply = self.position.ply();
        let player = self.position.to_move()?;
        let value = self.advice?.values[side];
        let number = self.position.take(side)?;
        self.oracle.advance(side);
        self.advice = value_moves(&self.position, &self.oracle);

        let accuracy = &mut self.accuracy[player];
        accuracy.moves += 1;
        accuracy.mistakes += u32::from(value.points_lost > 0);
        accuracy.points_lost = accuracy.points_lost.saturating_add(value.points_lost);
        Some(Move {
            ply,
            player,
            side,
            number,
            points_lost: value.points_lost,
            margin: value.margin,
        })
    }

    pub(crate) fn summary(&self) -> Summary {
        Summary {
            outcome: self.position.outcome(),
            scores: self.position.scores(),
            accuracy: self.accuracy,
        }
    }
}

fn value_moves(position: &Position, oracle: &Oracle) -> Option<Advice> {
    Advice::new(position, || oracle.replies(position.remaining()))
}
