//! Explaining a fault by what the program did once its input was closed.

use super::answers;
use super::closing::Closed;
use super::process::Exit;
use crate::arena::fault::{Fault, FaultKind};

/// `unread` is the output that had come by the time of the fault. `has_ever_answered` covers the
/// program's earlier processes too.
pub(super) fn explain(
    mut fault: Fault,
    unread: &[u8],
    closed: &Closed,
    has_ever_answered: bool,
) -> Fault {
    let exit = &closed.exit;
    let is_silence = matches!(fault.kind, FaultKind::Crash | FaultKind::Timeout);
    if is_silence && (exit.was_early || exit.used_terminal) {
        fault.kind = FaultKind::Crash;
    }
    match (fault.kind, answers::first_text(unread)) {
        (FaultKind::Crash, _) => fault.message = explain_crash(exit).unwrap_or(fault.message),
        // A launcher such as npm starts with an empty line, and the text after it says more.
        (FaultKind::NotAMove, None) => {
            fault = answers::not_a_move(&[unread, &closed.late_output].concat());
        }
        (FaultKind::Timeout, Some(text)) => {
            fault.message += &format!("; the program wrote \"{text}\" but did not end the line");
        }
        (FaultKind::Timeout, None) => {
            fault.message += "; ";
            fault.message += explain_timeout(closed, has_ever_answered);
        }
        _ => {}
    }
    fault
}

fn explain_crash(exit: &Exit) -> Option<String> {
    if exit.used_terminal {
        return Some(
            "the program tried to use the terminal, as a password prompt does; it runs in the background, where it cannot".into(),
        );
    }
    let status = exit.status?;
    let mut message = format!("the program ended without answering ({status})");
    if status.success() {
        message += "; it must answer every line until its input ends";
    }
    Some(message)
}

/// Tells the causes of a timeout apart, by what the program did once its input was closed.
fn explain_timeout(closed: &Closed, has_ever_answered: bool) -> &'static str {
    match (
        !closed.late_output.is_empty(),
        closed.exit.status.is_some(),
        has_ever_answered,
    ) {
        (true, _, false) => {
            "the program answered only once its input was closed, so either it buffers its output, and must flush after each line, or it buffers its input, as mawk does without -W interactive"
        }
        (true, _, true) => {
            "the answer came just afterwards, so the program was too slow or did not flush that line"
        }
        (false, true, _) => "the program read the row and printed nothing for it",
        (false, false, false) => {
            "the program was still starting, or still thinking about its first move"
        }
        (false, false, true) => "the program was still busy",
    }
}
