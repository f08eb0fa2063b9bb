//! One match, played here or on a server.

use std::time::{Duration, Instant};

use super::fault::{Fault, FaultKind};
use super::lineup::{Contestant, Lineup, Mover};
use super::mistake::Mistake;
use super::program::{Answer, MatchTag, Program};
use super::schedule::Fixture;
use super::stats::{self, MAX_SOLVED_LENGTH};
use crate::analysis::{GradedGame, Move, Summary};
use crate::client::Client;
use crate::game::{ByPlayer, History, Player, Position, Side};
use crate::play::{Setup, Strategy};

/// A finished match.
pub(super) struct FinishedMatch {
    pub(super) history: History,
    pub(super) summary: Summary,
    pub(super) choices: ByPlayer<Choices>,
    pub(super) round_trips: Vec<Duration>,
    /// The most that the bot could have expected to score, where that is known.
    pub(super) best_score: Option<f64>,
}

/// How one player played.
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
    /// Whether the opponent's program made the fault.
    pub(super) is_opponents: bool,
}

pub(super) type MatchResult = Result<FinishedMatch, Box<Failure>>;

/// A program's first move of a match, which was asked for before the match was played.
pub(super) type Opening = Result<Answer, Fault>;

/// Asks a program that has the first seat for its first move, unless it has no choice.
pub(super) async fn ask_opening(
    program: &Program,
    fixture: &Fixture,
    slot: usize,
) -> Option<Opening> {
    if fixture.row.numbers().len() < 2 {
        return None;
    }
    let number = fixture.number;
    Some(
        program
            .ask(MatchTag { number, slot }, &fixture.row.clone().into())
            .await,
    )
}

/// Plays the match of the bot at `place` in the lineup. `slot` tells apart the rounds that run at
/// once.
pub(super) async fn play(
    lineup: &Lineup,
    place: usize,
    fixture: &Fixture,
    slot: usize,
    opening: Option<Opening>,
) -> MatchResult {
    // The opponent plays every bot, so it needs a match number for each.
    let opponents_number = (fixture.number - 1) * lineup.bots.len() as u64 + place as u64 + 1;
    let tag = MatchTag {
        number: opponents_number,
        slot,
    };
    let mut tags = ByPlayer {
        first: tag,
        second: tag,
    };
    tags[fixture.seat].number = fixture.number;
    let mut game = RunningMatch {
        graded: GradedGame::new(fixture.row.clone()),
        history: fixture.row.clone().into(),
        choices: ByPlayer::default(),
        round_trips: Vec::new(),
        fixture,
        bot: &lineup.bots[place],
        tags,
        opening,
    };
    let result = match (&lineup.server, lineup.opponent.strategy()) {
        (Some(server), Some(strategy)) => Box::pin(game.play_on(server, strategy)).await,
        _ => game.play_here(&lineup.opponent).await,
    };
    if let Err(fault) = result {
        let position = game.graded.position().clone();
        let is_opponents = lineup.server.is_none() && position.to_move() != Some(fixture.seat);
        return Err(Box::new(Failure {
            fault,
            position,
            is_opponents,
        }));
    }
    let summary = game.graded.summary();
    Ok(FinishedMatch {
        best_score: best_score(&lineup.opponent, fixture, &summary),
        history: game.history,
        summary,
        choices: game.choices,
        round_trips: game.round_trips,
    })
}

fn best_score(opponent: &Contestant, fixture: &Fixture, summary: &Summary) -> Option<f64> {
    let Fixture { row, seat, .. } = fixture;
    if row.numbers().len() > MAX_SOLVED_LENGTH {
        return None;
    }
    if opponent.is_perfect() {
        // Perfect play never gives back a point, so there is no need for another table.
        return Some((summary.scores[*seat] + summary.accuracy[*seat].points_lost) as f64);
    }
    Some(stats::best_score(row, *seat, opponent.strategy()?))
}

struct RunningMatch<'a> {
    graded: GradedGame,
    history: History,
    choices: ByPlayer<Choices>,
    round_trips: Vec<Duration>,
    fixture: &'a Fixture,
    bot: &'a Contestant,
    tags: ByPlayer<MatchTag>,
    opening: Option<Opening>,
}

impl RunningMatch<'_> {
    async fn play_here(&mut self, opponent: &Contestant) -> Result<(), Fault> {
        while let Some(player) = self.graded.position().to_move() {
            let is_bots_turn = player == self.fixture.seat;
            let contestant = if is_bots_turn { self.bot } else { opponent };
            let side = self.choose(contestant, player).await?;
            self.graded.play(side);
            self.history.take(side);
        }
        Ok(())
    }

    /// Plays on a server, and checks all that it reports against the same game played here.
    async fn play_on(&mut self, server: &Client, opponent: Strategy) -> Result<(), Fault> {
        let seat = self.fixture.seat;
        let setup = Setup {
            client_seat: seat,
            strategy: opponent,
            seed: self.fixture.seed,
            ..Setup::new(self.fixture.row.clone())
        };
        let (mut remote, opening) = server.start(setup).await?;
        self.follow(opening.as_slice())?;
        while self.graded.position().to_move() == Some(seat) {
            let side = self.choose(self.bot, seat).await?;
            let sent = Instant::now();
            let moves = remote.take(side).await?;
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

    /// The move of the contestant in `seat`. It is not asked when only one number is left.
    async fn choose(&mut self, contestant: &Contestant, seat: Player) -> Result<Side, Fault> {
        let position = self.graded.position();
        let has_choice = position.remaining().len() > 1;
        let Some(advice) = self.graded.advice().filter(|_| has_choice) else {
            return Ok(Side::Left);
        };
        let choices = &mut self.choices[seat];
        let side = match &contestant.mover {
            Mover::BuiltIn(strategy) => strategy
                .choose(&self.graded, self.fixture.seed)
                .unwrap_or(Side::Left),
            Mover::Program(program) => {
                let answer = match self.opening.take() {
                    Some(opening) => opening?,
                    None => program.ask(self.tags[seat], &self.history).await?,
                };
                choices.thinking.extend(answer.thinking);
                answer.side
            }
        };
        choices.decisions += 1;
        choices
            .mistakes
            .extend(Mistake::of(position, &advice, side));
        Ok(side)
    }
}

fn misreported(what: &str) -> Fault {
    Fault::new(
        FaultKind::ServerWrong,
        format!("the server reported {what} wrongly"),
    )
}
