//! Making one call as its script says, and judging how it ends.

use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use futures_util::future::pending;
use h2::SendStream;
use h2::client::ResponseFuture;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status};
use tonic_health::pb::health_check_response::ServingStatus;

use crate::connection::Connection;
use crate::link::Throttle;
use crate::scenario::{Mishap, Outage, Rpc};
use crate::script::{Answer, Script};

/// How long a watcher stays.
const WATCH_TIME: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub enum Ending {
    Status(Status),
    /// The stream was reset, or its connection was lost.
    Broken(h2::Error),
    /// The client itself cancelled the call.
    Left,
}

pub struct Caller<'a> {
    connection: &'a Connection<'a>,
    script: &'a Script,
    start: Instant,
    /// How many answers have arrived.
    answered: watch::Sender<usize>,
}

impl<'a> Caller<'a> {
    pub fn new(connection: &'a Connection<'a>, script: &'a Script) -> Self {
        Self {
            connection,
            script,
            start: Instant::now(),
            answered: watch::Sender::new(0),
        }
    }

    /// Makes the call. It panics if an answer is wrong, or is missing without a reason.
    pub async fn call(self) -> Ending {
        let plan = &self.script.plan;
        let stay = match (plan.mishap, plan.rpc) {
            (Some(Mishap::CancelsIn(time)), _) => time,
            (_, Rpc::Watch) => WATCH_TIME,
            _ => Duration::MAX,
        };
        let ending = timeout(stay, self.exchange())
            .await
            .unwrap_or(Ok(Ending::Left));
        let ending = ending.unwrap_or_else(Ending::Broken);
        assert!(
            self.is_complete(&ending) || self.is_excused(&ending),
            "a call ended at {:?} with {} of {} answers: {ending:?}\n{plan:?}",
            self.connection.world.epoch.elapsed(),
            *self.answered.borrow(),
            self.script.answers.len(),
        );
        ending
    }

    async fn exchange(&self) -> Result<Ending, h2::Error> {
        let mut calls = self.connection.calls.clone().ready().await?;
        let (response, mut request) = calls.send_request(self.head(), false)?;
        let sending = async {
            // If sending fails, the response says why.
            self.send(&mut request).await.ok();
            pending().await
        };
        tokio::select! {
            biased;
            ending = self.receive(response) => ending,
            never = sending => never,
        }
    }

    fn head(&self) -> http::Request<()> {
        let plan = &self.script.plan;
        let token = if self.connection.plan.is_named {
            "named"
        } else {
            "shared"
        };
        let mut head = http::Request::post(format!("http://coinrow{}", self.script.path))
            .header("content-type", "application/grpc")
            .header("authorization", format!("Bearer {token}"))
            .header("padding", "a".repeat(plan.metadata_bytes));
        if plan.uses_gzip {
            head = head
                .header("grpc-encoding", "gzip")
                .header("grpc-accept-encoding", "gzip");
        }
        if let Some(deadline) = plan.deadline {
            head = head.header("grpc-timeout", format!("{}m", deadline.as_millis()));
        }
        head.body(()).unwrap()
    }

    async fn send(&self, stream: &mut SendStream<Bytes>) -> Result<(), h2::Error> {
        let (plan, total) = (&self.script.plan, self.script.request_bytes());
        let copies = plan.copies * self.connection.plan.copies as usize;
        let mut frame_bytes = plan.frame_bytes.max(total * copies / 3000);
        let mut pause = None;
        let mut time_per_frame = Duration::ZERO;
        match plan.mishap {
            Some(Mishap::StopsSending { after, lasts }) => {
                pause = Some((share(total, after), lasts))
            }
            // One message alone then outlasts the shorter idle timeout.
            Some(Mishap::SendsSlowly) if self.script.requests.len() == 1 => {
                frame_bytes = total.div_ceil(10).max(5);
                time_per_frame = Duration::from_secs(3);
            }
            _ => {}
        }
        let mut sent = 0;
        for (index, request) in self.script.requests.iter().enumerate() {
            if !plan.sends_ahead && self.script.is_dialogue() {
                self.answered
                    .subscribe()
                    .wait_for(|&count| count >= index)
                    .await
                    .ok();
            }
            let mut rest = request.clone();
            while !rest.is_empty() {
                if let Some((_, lasts)) = pause.take_if(|(after, _)| sent == *after) {
                    sleep(lasts).await;
                }
                let until_pause = pause.map_or(usize::MAX, |(after, _)| after - sent);
                let frame = rest.split_to(rest.len().min(frame_bytes).min(until_pause));
                sent += frame.len();
                stream.send_data(frame, false)?;
                if !time_per_frame.is_zero() {
                    sleep(time_per_frame).await;
                }
            }
        }
        stream.send_data(Bytes::new(), true)
    }

    async fn receive(&self, response: ResponseFuture) -> Result<Ending, h2::Error> {
        let (head, mut body) = response.await?.into_parts();
        if let Some(status) = Status::from_header_map(&head.headers) {
            return Ok(Ending::Status(status));
        }
        let total = self.script.response_bytes();
        let mut mishap = self.script.plan.mishap;
        let mut throttle = Throttle::default();
        let mut unread = BytesMut::new();
        let mut received = 0;
        loop {
            match mishap {
                Some(Mishap::StopsReading { after, lasts }) if received >= share(total, after) => {
                    mishap = None;
                    sleep(lasts).await;
                }
                Some(Mishap::Cancels { after }) if received >= share(total, after) => {
                    return Ok(Ending::Left);
                }
                _ => {}
            }
            let Some(data) = body.data().await.transpose()? else {
                let trailers = body.trailers().await?.expect("trailers");
                assert!(
                    unread.is_empty(),
                    "a status came in the middle of a message"
                );
                return Ok(Ending::Status(
                    Status::from_header_map(&trailers).expect("a status"),
                ));
            };
            if let Some(Mishap::ReadsSlowly) = mishap {
                throttle
                    .spend(self.slow_time_per_byte(total) * data.len() as u32)
                    .await;
            }
            received += data.len();
            body.flow_control().release_capacity(data.len())?;
            unread.extend_from_slice(&data);
            self.check_messages(&mut unread);
        }
    }

    /// A pace at which the answers outlast the idle timeout, if the server can see it moving.
    fn slow_time_per_byte(&self, total: usize) -> Duration {
        let idle_timeout = self.connection.world.scenario.idle_timeout;
        let visible = idle_timeout / (4 * self.connection.stream_window) as u32;
        visible.min(3 * idle_timeout / total.max(1) as u32)
    }

    /// Checks each whole message that has arrived.
    fn check_messages(&self, unread: &mut BytesMut) {
        while let [flag, a, b, c, d, ref rest @ ..] = unread[..]
            && let Some(message) = rest.get(..u32::from_be_bytes([a, b, c, d]) as usize)
        {
            let answer = self.script.read(flag == 1, message);
            let world = self.connection.world;
            let is_right = match answer {
                Answer::Failure(Code::ResourceExhausted) => world.may_run_short(),
                Answer::Health(ServingStatus::NotServing) => world.is_shutting_down(),
                _ => self.script.answers.get(*self.answered.borrow()) == Some(&answer),
            };
            assert!(
                is_right,
                "a wrong answer to {:?}: {answer:?}",
                self.script.plan
            );
            self.answered.send_modify(|count| *count += 1);
            unread.advance(5 + message.len());
        }
    }

    fn is_complete(&self, ending: &Ending) -> bool {
        matches!(ending, Ending::Status(status) if status.code() == self.script.status)
            && *self.answered.borrow() == self.script.answers.len()
    }

    /// Whether this call may end without all of its answers. These are the only reasons:
    ///
    /// - Its client cancelled it, lost its link, passed its deadline, or paused past the idle timeout.
    /// - It was refused at its start or in a batch, on a budget that the clients could fill.
    /// - It had no answer yet, and its connection was sent GOAWAY at a shutdown or on such a budget.
    /// - It outlasted a shutdown's grace period, or was a call of health or reflection in a shutdown.
    /// - The server shut down while hundreds of connections were arriving, and had not accepted its own.
    fn is_excused(&self, ending: &Ending) -> bool {
        let world = self.connection.world;
        let is_cut_off = self.has_lost_its_link() || world.is_past_grace();
        let is_game = self.script.path.starts_with("/game");
        match ending {
            Ending::Left => true,
            Ending::Status(status) => match status.code() {
                Code::DeadlineExceeded => self.has_run_out_of_time() || self.has_lost_its_link(),
                Code::ResourceExhausted => world.may_run_short() && !self.is_owed_its_moves(),
                Code::Unavailable => world.is_past_grace() || !is_game && world.is_shutting_down(),
                _ => false,
            },
            Ending::Broken(_) if is_cut_off || self.has_run_out_of_time() => true,
            Ending::Broken(_) if !is_game && world.is_shutting_down() => true,
            // A connection that is sent GOAWAY, or is never accepted, starts no more calls.
            Ending::Broken(_) => {
                *self.answered.borrow() == 0 && world.may_turn_away(self.start, ending)
            }
        }
    }

    /// Whether its own deadline has passed, or it has paused for longer than the server allows.
    fn has_run_out_of_time(&self) -> bool {
        let plan = &self.script.plan;
        let pause = match plan.mishap {
            Some(Mishap::StopsReading { lasts, .. } | Mishap::StopsSending { lasts, .. }) => lasts,
            _ => Duration::ZERO,
        };
        // Rejected moves do not keep a match alive.
        let is_rejected = matches!(
            plan.rpc,
            Rpc::Match {
                stale_moves: 1..,
                ..
            }
        );
        let idle_timeout = self.connection.world.scenario.idle_timeout;
        pause > idle_timeout
            || is_rejected && self.start.elapsed() >= idle_timeout
            || plan
                .deadline
                .is_some_and(|deadline| self.start.elapsed() >= deadline)
    }

    fn has_lost_its_link(&self) -> bool {
        let world = self.connection.world;
        match self.connection.plan.link.outage {
            Some(Outage::Cut { at }) => world.epoch.elapsed() >= at,
            Some(Outage::Frozen { lasts, .. }) => lasts > world.scenario.idle_timeout,
            None => false,
        }
    }

    /// A match that has started is never refused, unless it sends more than its moves ahead.
    fn is_owed_its_moves(&self) -> bool {
        matches!(self.script.plan.rpc, Rpc::Match { stale_moves: 0, .. })
            && *self.answered.borrow() > 0
    }
}

fn share(total: usize, share: f64) -> usize {
    (total as f64 * share) as usize
}
