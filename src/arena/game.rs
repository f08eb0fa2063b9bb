//! One match, played here or on a server.

use std::time::{Duration, Instant};

use super::bot::Bot;
use super::clock::timeout;
use super::fault::{Fault, FaultKind};
use crate::analysis::{GradedGame, Move, PredictOptions, Summary, predict};
use crate::client::{self, Client};
use crate::game::{History, Player, Position, Side};
use crate::play::{Deal, Setup, Strategy};

/// How long a server may take to answer. Pings notice a frozen server sooner, but a proxy in front
/// of one answers them itself.
const SERVER_TIMEOUT: Duration = Duration::from_mins(1);

/// Who is being rated.
pub(crate) enum Contestant {
    BuiltIn(Strategy),
    Program(Bot),
}

/// What all matches have in common.
pub(crate) struct Terms {
    pub(crate) deal: Deal,
    pub(crate) opponent: Strategy,
    pub(crate) server: Option<Client>,
}

/// A move that lost points.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    /// The position that it was played in.
    pub(crate) position: Position,
    pub(crate) side: Side,
    pub(crate) points_lost: i64,
}

/// A finished match.
pub(super) struct Played {
    pub(super) history: History,
    pub(super) summary: Summary,
    pub(super) choices: Choices,
    pub(super) round_trips: Vec<Duration>,
}

/// How the contestant played.
#[derive(Default)]
pub(super) struct Choices {
    /// How many of its moves had two numbers to choose from.
    pub(super) decisions: u64,
    pub(super) mistakes: Vec<Mistake>,
    pub(super) thinking: Vec<Duration>,
}

/// A match that did not finish, and where it stood.
pub(crate) struct Failure {
    pub(crate) fault: Fault,
    pub(crate) position: Position,
}

impl Mistake {
    /// The best moves from its position to the end.
    pub(crate) fn best_line(&self) -> Vec<Side> {
        let options = PredictOptions {
            include_line: true,
            ..PredictOptions::default()
        };
        predict(&self.position, options)
            .map(|it| it.line)
            .unwrap_or_default()
    }
}

impl Terms {
    pub(super) async fn play(
        &self,
        contestant: &Contestant,
        number: u64,
        seed: u64,
        seat: Player,
    ) -> Result<Played, Box<Failure>> {
        let row = self.deal.row(seed);
        let mut game = RunningMatch {
            graded: GradedGame::new(row.clone()),
            history: row.into(),
            choices: Choices::default(),
            round_trips: Vec::new(),
            contestant,
            number,
            seed,
            seat,
        };
        let result = match &self.server {
            Some(server) => Box::pin(game.play_on(server, self.opponent)).await,
            None => game.play_here(self.opponent).await,
        };
        result.map_err(|fault| Failure {
            fault,
            position: game.graded.position().clone(),
        })?;
        Ok(Played {
            history: game.history,
            summary: game.graded.summary(),
            choices: game.choices,
            round_trips: game.round_trips,
        })
    }
}

struct RunningMatch<'a> {
    graded: GradedGame,
    history: History,
    choices: Choices,
    round_trips: Vec<Duration>,
    contestant: &'a Contestant,
    number: u64,
    seed: u64,
    seat: Player,
}

impl RunningMatch<'_> {
    async fn play_here(&mut self, opponent: Strategy) -> Result<(), Fault> {
        while let Some(player) = self.graded.position().to_move() {
            let side = if player == self.seat {
                self.choose().await?
            } else {
                opponent
                    .choose(&self.graded, self.seed)
                    .unwrap_or(Side::Left)
            };
            self.graded.play(side);
            self.history.take(side);
        }
        Ok(())
    }

    /// Plays on a server, and checks all that it reports against the same game played here.
    async fn play_on(&mut self, server: &Client, opponent: Strategy) -> Result<(), Fault> {
        let setup = Setup {
            client_seat: self.seat,
            strategy: opponent,
            seed: self.seed,
            ..Setup::new(self.graded.position().row().clone())
        };
        let (mut remote, opening) = in_time(server.start(setup)).await?;
        self.follow(opening.as_slice())?;
        while self.graded.position().to_move() == Some(self.seat) {
            let side = self.choose().await?;
            let sent = Instant::now();
            let moves = in_time(remote.take(side)).await?;
            self.round_trips.push(sent.elapsed());
            if moves.first().map(|played| played.side) != Some(side) {
                return Err(misreported("our move"));
            }
            self.follow(&moves)?;
        }
        let summary = self.graded.summary();
        if summary.outcome.is_none() || remote.summary() != Some(summary) {
            return Err(misreported("the state of the match"));
        }
        Ok(())
    }

    /// Plays the moves that a server reported, and checks how it graded them.
    fn follow(&mut self, moves: &[Move]) -> Result<(), Fault> {
        for &reported in moves {
            if self.graded.play(reported.side) != Some(reported) {
                return Err(misreported("a move"));
            }
            self.history.take(reported.side);
        }
        Ok(())
    }

    /// The contestant's move. It is not asked when only one number is left.
    async fn choose(&mut self) -> Result<Side, Fault> {
        let position = self.graded.position();
        let Some(advice) = self
            .graded
            .advice()
            .filter(|_| position.remaining().len() > 1)
        else {
            return Ok(Side::Left);
        };
        let side = match self.contestant {
            Contestant::BuiltIn(strategy) => strategy
                .choose(&self.graded, self.seed)
                .unwrap_or(Side::Left),
            Contestant::Program(bot) => {
                let answer = bot.ask(self.number, &self.history).await?;
                self.choices.thinking.extend(answer.thinking);
                answer.side
            }
        };
        let points_lost = advice.values[side].points_lost;
        self.choices.decisions += 1;
        if points_lost > 0 {
            self.choices.mistakes.push(Mistake {
                position: position.clone(),
                side,
                points_lost,
            });
        }
        Ok(side)
    }
}

fn misreported(what: &str) -> Fault {
    Fault::new(
        FaultKind::ServerWrong,
        format!("the server reported {what} wrongly"),
    )
}

async fn in_time<T>(exchange: impl Future<Output = Result<T, client::Error>>) -> Result<T, Fault> {
    let silent = || {
        Fault::new(
            FaultKind::ServerLost,
            "the server did not answer for a minute",
        )
    };
    Ok(timeout(SERVER_TIMEOUT, exchange)
        .await
        .ok_or_else(silent)??)
}
