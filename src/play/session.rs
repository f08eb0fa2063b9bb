//! The match itself.

use super::Strategy;
use crate::analysis::{Advice, GradedGame, Move, Summary};
use crate::game::{Player, Position, Row, Side, TooManyMoves, check_move_count};
#[cfg(feature = "server")]
use crate::solver::Oracle;

/// A match between a client and the engine. Between calls it is the client's turn, or over.
///
/// A clone goes on by itself, and gives the same replies to the same moves, so a search can try a move
/// on one. It copies all that the match holds: a table of up to 260 KiB for up to 512 numbers, or else
/// about 40 bytes for each number.
///
/// ```
/// use coinrow::{Outcome, Row, Session, Setup, Side};
///
/// let (mut session, _) = Session::start(Setup::new(Row::new(vec![1, 5, 233, 7])?))?;
/// let moves = session.play(Side::Right, None)?;
/// assert_eq!((moves[0].points_lost, moves[1].number), (222, 233));
/// session.play(Side::Right, None)?;
/// assert_eq!(session.summary().outcome, Some(Outcome::SecondWins));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Session {
    game: GradedGame,
    engine_seat: Player,
    strategy: Strategy,
    seed: u64,
}

/// The settings of a match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// The row to play.
    pub row: Row,
    /// The client's seat.
    pub client_seat: Player,
    /// How the engine plays.
    pub strategy: Strategy,
    /// The seed of the engine's random choices. Each choice depends on it and on the ply.
    pub seed: u64,
    /// Both players' moves so far, to resume a match.
    pub moves: Vec<Side>,
}

impl Setup {
    /// A fresh match on `row` with seed 0, in which the client moves first against perfect play.
    pub fn new(row: Row) -> Self {
        Self {
            row,
            client_seat: Player::First,
            strategy: Strategy::Optimal,
            seed: 0,
            moves: Vec::new(),
        }
    }
}

/// Why a move was rejected.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// The move was meant for another turn.
    #[error("the move names ply {named}, but the match is at ply {current}")]
    WrongPly {
        /// The ply that came with the move.
        named: u32,
        /// The match's ply.
        current: u32,
    },
    /// No number is left.
    #[error("the match is over")]
    Finished,
}

impl Session {
    /// Starts or resumes a match. If it is the engine's turn, its move is played and returned too.
    ///
    /// # Errors
    ///
    /// It fails if [`Setup::moves`] has more moves than the row has numbers.
    pub fn start(setup: Setup) -> Result<(Self, Option<Move>), TooManyMoves> {
        check_move_count(&setup.row, &setup.moves)?;
        let mut session = Self {
            game: GradedGame::new(setup.row),
            engine_seat: setup.client_seat.other(),
            strategy: setup.strategy,
            seed: setup.seed,
        };
        for side in setup.moves {
            session.game.play(side);
        }
        let opening = session.reply();
        Ok((session, opening))
    }

    /// Plays the client's move, then the engine's if a number is left, and returns them in order.
    ///
    /// A repeated move is usually legal and would silently spoil the match. To guard against that,
    /// pass the `ply` that the move is meant for.
    ///
    /// # Errors
    ///
    /// It fails if the match is over, or if `ply` is not the match's ply. The match is then
    /// unchanged.
    pub fn play(&mut self, side: Side, ply: Option<u32>) -> Result<Vec<Move>, Rejection> {
        let current = self.position().ply();
        if let Some(named) = ply.filter(|&named| named != current) {
            return Err(Rejection::WrongPly { named, current });
        }
        let own = self.game.play(side).ok_or(Rejection::Finished)?;
        Ok([own].into_iter().chain(self.reply()).collect())
    }

    /// Where the match stands.
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// The value of both the client's moves, until the match is over.
    pub fn advice(&self) -> Option<Advice> {
        self.game.advice()
    }

    /// The match so far, including any moves that it was resumed with.
    pub fn summary(&self) -> Summary {
        self.game.summary()
    }

    #[cfg(feature = "server")]
    pub(crate) fn oracle(&self) -> &Oracle {
        self.game.oracle()
    }

    fn reply(&mut self) -> Option<Move> {
        if self.position().to_move()? != self.engine_seat {
            return None;
        }
        let side = self.strategy.choose(&self.game, self.seed)?;
        self.game.play(side)
    }
}
