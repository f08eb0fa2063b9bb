//! Whether a program is started again after a fault, and how long it then has to start.

use std::time::Duration;

use super::session::Timeouts;
use super::start_up::Starting;
use crate::arena::fault::{Fault, FaultKind};

/// How much longer the first answer may take, while the program starts and has a core to itself.
const START_UP: Duration = Duration::from_secs(10);

/// After a restart, the start-up allowance is at most twice the first start-up time, plus this.
const RESTART_SLACK: Duration = Duration::from_secs(1);

/// A program is not restarted once this many processes in a row have answered once and exited. If
/// it has never answered, the limit is half as many faults, or one timeout.
const MAX_FAILED_STARTS: u32 = 12;

/// What all the copies of a program have done so far.
#[derive(Default)]
pub(super) struct Restarts {
    pub(super) timeouts: Timeouts,
    pub(super) has_ever_answered: bool,
    /// Why it is not started again, if it is not.
    pub(super) fatal_fault: Option<Fault>,
    /// Why none of its matches can count: it could not start, or it gave an extra answer.
    pub(super) disqualification: Option<Fault>,
    pub(super) kills: u64,
    failed_starts: u32,
    /// It is `None` once a copy has answered or has had a fault.
    starting: Option<Starting>,
}

impl Restarts {
    pub(super) fn new(move_timeout: Duration, starting: Starting) -> Self {
        Self {
            timeouts: Timeouts {
                answer: move_timeout,
                start_up: START_UP,
            },
            starting: Some(starting),
            ..Self::default()
        }
    }

    pub(super) fn is_starting(&self) -> bool {
        self.starting.is_some()
    }

    /// Notes how long a process took to give its first answer.
    pub(super) fn note_start_up(&mut self, time: Duration) {
        self.starting = None;
        if !self.has_ever_answered {
            self.has_ever_answered = true;
            self.timeouts.start_up = START_UP.min(2 * time + RESTART_SLACK);
        }
    }

    /// Counts the fault of a process that gave `answers` answers, and marks it fatal at the limit.
    pub(super) fn note_fault(&mut self, fault: Fault, answers: u64) -> Fault {
        self.starting = None;
        self.failed_starts = match fault.kind {
            FaultKind::ExtraAnswer => MAX_FAILED_STARTS,
            FaultKind::Timeout if !self.has_ever_answered => MAX_FAILED_STARTS,
            _ if !self.has_ever_answered => self.failed_starts + 2,
            FaultKind::Crash if answers == 1 => self.failed_starts + 1,
            _ => 0,
        };
        if self.failed_starts < MAX_FAILED_STARTS {
            return fault;
        }
        self.give_up(fault)
    }

    pub(super) fn give_up(&mut self, mut fault: Fault) -> Fault {
        self.starting = None;
        fault.is_fatal = true;
        self.fatal_fault.get_or_insert(fault.clone());
        if fault.kind == FaultKind::ExtraAnswer {
            self.disqualification = Some(fault.clone());
        }
        fault
    }
}
