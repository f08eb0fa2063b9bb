//! The order in which waiting jobs run, so that clients take turns.
//!
//! The order is start-time fair queueing (Goyal, Vin and Cheng). Each client has a line of jobs and
//! a clock, and the line whose clock is earliest goes next. A clock moves on when a job leaves the
//! line to run, so a job that is withdrawn costs its client nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::cost::Cost;

/// About what a call costs apart from its job. It counts against the client's clock too.
const CALL_NANOS: u64 = 20_000;

/// How far a client has got in one queue, in nanoseconds of work. Clones are the same clock.
#[derive(Clone, Debug, Default)]
pub(super) struct Clock(Arc<AtomicU64>);

/// Jobs of type `J` that are waiting to run.
pub(super) struct FairQueue<J> {
    lines: BTreeMap<LineId, Line<J>>,
    /// Every line, in the order of their next turns.
    turns: BTreeMap<Turn, LineId>,
    /// Where the clock of a client that has been away starts from.
    now: u64,
    /// The furthest that any client's clock has gone.
    latest: u64,
    /// The source of numbers that are used only once.
    serial: u64,
}

/// Names a waiting job, so that it can be withdrawn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticket {
    line: LineId,
    serial: u64,
}

/// A client has one line for the turns of its live matches, and one for its other jobs.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
struct LineId {
    /// The address of the client's clock, which the line keeps alive.
    client: usize,
    is_live: bool,
}

struct Line<J> {
    clock: Clock,
    /// The jobs in order of arrival, each with its estimated nanoseconds.
    jobs: BTreeMap<u64, (J, u64)>,
}

/// When a line goes next. The fields are compared in order.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
struct Turn {
    /// False for the turns of live matches, which therefore go first.
    can_wait: bool,
    start: u64,
    /// Among equals, the client that has been away longest goes first.
    clock: u64,
    serial: u64,
}

impl<J> FairQueue<J> {
    pub(super) fn new() -> Self {
        Self {
            lines: BTreeMap::new(),
            turns: BTreeMap::new(),
            now: 0,
            latest: 0,
            serial: 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds a job to the end of its client's line.
    pub(super) fn push(&mut self, clock: &Clock, cost: Cost, job: J) -> Ticket {
        let id = LineId {
            client: Arc::as_ptr(&clock.0).addr(),
            is_live: cost.is_live_turn,
        };
        if !self.lines.contains_key(&id) {
            let time = clock.0.load(Relaxed);
            self.give_turn(id, self.now.max(time), time);
        }
        let serial = self.next_serial();
        let line = self.lines.entry(id).or_insert_with(|| Line {
            clock: clock.clone(),
            jobs: BTreeMap::new(),
        });
        let nanos = CALL_NANOS + cost.nanos as u64;
        line.jobs.insert(serial, (job, nanos));
        Ticket { line: id, serial }
    }

    /// Takes a job out, if it is still waiting. An empty line is forgotten when its turn comes.
    pub(super) fn withdraw(&mut self, ticket: Ticket) -> Option<J> {
        let line = self.lines.get_mut(&ticket.line)?;
        line.jobs.remove(&ticket.serial).map(|(job, _)| job)
    }

    /// Takes the job that is to run next, and bills its client for it.
    pub(super) fn pop(&mut self) -> Option<J> {
        while let Some((turn, id)) = self.turns.pop_first() {
            let Some(mut line) = self.lines.remove(&id) else {
                continue;
            };
            let Some((_, (job, nanos))) = line.jobs.pop_first() else {
                continue;
            };
            let finish = turn.start.max(line.clock.0.load(Relaxed)) + nanos;
            line.clock.0.store(finish, Relaxed);
            self.latest = self.latest.max(finish);
            if turn.can_wait {
                self.move_on(turn, nanos);
            }
            if !line.jobs.is_empty() {
                self.lines.insert(id, line);
                self.give_turn(id, finish, finish);
            }
            return Some(job);
        }
        // With nobody waiting, past use is forgotten.
        self.now = self.latest;
        None
    }

    /// Brings the queue's own time up to a job that is starting.
    fn move_on(&mut self, turn: Turn, nanos: u64) {
        self.now = self.now.max(turn.start);
        // A caller that connects afresh for each call is always a newcomer. If time stood still
        // while newcomers were served, a steady stream of them would shut everyone else out.
        if turn.clock < turn.start || turn.clock == 0 {
            self.now += nanos / (self.lines.len() as u64 + 1);
        }
    }

    fn give_turn(&mut self, id: LineId, start: u64, clock: u64) {
        let turn = Turn {
            can_wait: !id.is_live,
            start,
            clock,
            serial: self.next_serial(),
        };
        self.turns.insert(turn, id);
    }

    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    fn job() -> Cost {
        Cost::of_reading(1000)
    }

    #[test]
    fn live_turns_go_first_and_then_clients_take_turns() {
        let mut queue = FairQueue::new();
        let clocks = <[Clock; 3]>::default();
        for client in [0, 0, 0, 1, 1] {
            queue.push(&clocks[client], job(), client);
        }
        let mut turn = job();
        turn.is_live_turn = true;
        queue.push(&clocks[2], turn, 2);
        let order: Vec<usize> = iter::from_fn(|| queue.pop()).collect();
        assert_eq!(order, [2, 0, 1, 0, 1, 0]);
    }

    #[test]
    fn a_stream_of_newcomers_does_not_shut_out_a_client_with_a_backlog() {
        let mut queue = FairQueue::new();
        let steady = Clock::default();
        for _ in 0..100 {
            queue.push(&steady, job(), "steady");
        }
        queue.push(&Clock::default(), job(), "newcomer");
        let mut served = 0;
        for _ in 0..100 {
            match queue.pop().unwrap() {
                "steady" => served += 1,
                _ => drop(queue.push(&Clock::default(), job(), "newcomer")),
            }
        }
        assert!((25..=50).contains(&served), "{served}");
    }
}
