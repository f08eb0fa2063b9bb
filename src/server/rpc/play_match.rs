//! The PlayMatch RPC: a [`Session`] driven by a stream.

use std::sync::Arc;

use futures_util::stream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, Streaming};
use tracing::Span;

use super::Responses;
use super::decode::decode;
use crate::game::Player;
use crate::net::STREAM_WINDOW;
use crate::play::{Deal, Session, Strategy};
use crate::proto::pb::play_match_request::Action;
use crate::proto::{self, BadField, pb};
use crate::server::codec::{self, Encoded};
use crate::server::limits::{Call, Cost};
use crate::server::metrics::Metrics;
use crate::server::status;

type MatchRequest = Encoded<pb::PlayMatchRequest>;
type MatchResponse = Encoded<pb::PlayMatchResponse>;

/// The largest size of a move on the wire. gzip makes so short a message longer.
const MAX_MOVE_BYTES: usize = 48;

/// What a match needs in order to report its start and its end.
#[derive(Clone)]
pub(super) struct Observers {
    pub(super) metrics: Arc<Metrics>,
    pub(super) stopped: CancellationToken,
    /// The call's span, since a match may start or end on another thread.
    pub(super) span: Span,
}

pub(super) fn serve(
    call: Arc<Call>,
    requests: Streaming<MatchRequest>,
    observers: Observers,
) -> Responses<pb::PlayMatchResponse> {
    let driver = Driver {
        call,
        requests,
        observers,
        live: None,
    };
    // Boxed, since each step's future holds copies of it.
    Box::pin(stream::try_unfold(Box::new(driver), Driver::step))
}

struct Driver {
    call: Arc<Call>,
    requests: Streaming<MatchRequest>,
    observers: Observers,
    live: Option<Box<LiveMatch>>,
}

impl Driver {
    /// Answers the next request, unless the match is over or the client has closed its side.
    async fn step(mut self: Box<Self>) -> Result<Option<(MatchResponse, Box<Self>)>, Status> {
        if self.live.as_ref().is_some_and(|live| live.is_finished()) {
            return Ok(None);
        }
        let request = self.requests.message().await;
        if let (Err(status), Some(live)) = (&request, &mut self.live) {
            live.timed_out = status.code() == Code::DeadlineExceeded;
        }
        let Some(request) = request? else {
            return Ok(None);
        };
        let (response, live) = match self.live.take() {
            // The box keeps this large future out of the state that lasts for the whole match.
            None => Box::pin(LiveMatch::start(&self.call, request, &self.observers)).await?,
            Some(mut live) => {
                // A move takes under a microsecond on average, so only a large request has to wait.
                let cost = Cost::of_reading(request.size());
                self.call
                    .run(cost, move || (live.answer(&request), live))
                    .await?
            }
        };
        self.live = Some(live);
        Ok(Some((response, self)))
    }
}

/// A match under way. Dropping it logs and counts its end, whatever the cause.
struct LiveMatch {
    call: Arc<Call>,
    observers: Observers,
    id: String,
    session: Session,
    timed_out: bool,
    // What the client chose at the start.
    client_seat: Player,
    strategy: Strategy,
    hints: bool,
    resumed_moves: usize,
}

impl LiveMatch {
    async fn start(
        call: &Arc<Call>,
        request: MatchRequest,
        observers: &Observers,
    ) -> Result<(MatchResponse, Box<Self>), Status> {
        let (request, counts) = decode(call, request).await?;
        let Some(Action::Start(start)) = request.action else {
            return Err(status::not_started());
        };
        let dealt = start.deal.map_or(0, |deal| deal.length as usize);
        let limit = call.limits().max_row_length.min(Deal::MAX_LENGTH as usize);
        BadField::check_length("deal.length", dealt, "numbers", limit)?;
        let numbers = counts.numbers + dealt;
        // Reserve enough to buffer all the client's moves, so that none is refused for memory.
        let ahead = (numbers.div_ceil(2) * MAX_MOVE_BYTES).next_power_of_two();
        call.reserve_input(ahead.min(STREAM_WINDOW as usize))?;
        let game = Cost::of_game(numbers, counts.moves);
        let cost = Cost::of_request(counts) + Cost::of_deal(dealt) + game;
        let owner = Arc::clone(call);
        let observers = observers.clone();
        Ok(call
            .run(cost, || Self::open(owner, observers, start))
            .await??)
    }

    fn open(
        call: Arc<Call>,
        observers: Observers,
        start: pb::StartMatch,
    ) -> Result<(MatchResponse, Box<Self>), BadField> {
        // Below 2^53, a seed survives clients that keep numbers as doubles.
        let seed = start.seed.unwrap_or_else(|| fastrand::u64(..1 << 53));
        let is_dealt = start.deal.is_some();
        let hints = start.hints;
        let setup = proto::read_start(start, seed)?;
        let client_seat = setup.client_seat;
        let resumed_moves = setup.moves.len();
        let strategy = setup.strategy;
        let (session, opening) = Session::start(setup)?;

        let id = format!("{:016x}", fastrand::u64(..));
        let row = session.position().row().numbers();
        let method = if session.oracle().has_table() {
            pb::Method::Table
        } else {
            pb::Method::Linear
        };
        let started = pb::MatchStarted {
            match_id: id.clone(),
            dealt: if is_dealt { row.to_vec() } else { Vec::new() },
            seed: Some(seed),
            client_seat: pb::Player::from(client_seat).into(),
            method: method.into(),
        };
        let response = pb::PlayMatchResponse {
            started: Some(started),
            ..pb::PlayMatchResponse::new(&session, opening, hints)
        };

        let numbers = row.len();
        let client = &call.client().name;
        tracing::info!(parent: &observers.span, client, match_id = id, numbers, %client_seat, seed, resumed_moves, "match started");
        observers.metrics.match_started();
        call.mark_progress();
        let live = Self {
            call,
            observers,
            id,
            client_seat,
            strategy,
            hints,
            resumed_moves,
            session,
            timed_out: false,
        };
        Ok((Encoded::new(&response), Box::new(live)))
    }

    fn answer(&mut self, request: &MatchRequest) -> MatchResponse {
        let played =
            codec::read_turn(request).and_then(|(side, ply)| Ok(self.session.play(side, ply)?));
        Encoded::new(&match played {
            Ok(moves) => {
                self.call.mark_progress();
                pb::PlayMatchResponse::new(&self.session, moves, self.hints)
            }
            Err(rejection) => pb::PlayMatchResponse {
                rejection: Some(rejection),
                ..pb::PlayMatchResponse::new(&self.session, None, self.hints)
            },
        })
    }

    fn is_finished(&self) -> bool {
        self.session.position().outcome().is_some()
    }
}

impl Drop for LiveMatch {
    fn drop(&mut self) {
        let ending = if self.is_finished() {
            "finished"
        } else if self.timed_out {
            "idle"
        } else if self.observers.stopped.is_cancelled() {
            "shutdown"
        } else {
            "abandoned"
        };
        self.observers.metrics.match_ended(ending);
        let summary = self.session.summary();
        let (strategy, mistake_rate) = proto::strategy(self.strategy);
        let strategy = strategy
            .as_str_name()
            .replace("STRATEGY_", "")
            .to_lowercase();
        tracing::info!(
            parent: &self.observers.span,
            client = self.call.client().name,
            match_id = self.id,
            ending,
            ply = self.session.position().ply(),
            first_score = summary.scores.first,
            second_score = summary.scores.second,
            points_lost = summary.accuracy[self.client_seat].points_lost,
            client_seat = %self.client_seat,
            strategy,
            mistake_rate,
            hints = self.hints,
            resumed_moves = self.resumed_moves,
            "match ended"
        );
    }
}
