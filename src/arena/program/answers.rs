//! Reading a program's output as moves.

use crate::arena::fault::{Fault, FaultKind};
use crate::game::Side;

const MAX_LINE_BYTES: usize = 1 << 10;

/// How much of a bad line a message shows.
const SHOWN_CHARACTERS: usize = 40;

/// Takes a move from the start of `unread`, if a whole line has come. A bad line is left there.
pub(super) fn take_move(unread: &mut Vec<u8>) -> Result<Option<Side>, Fault> {
    let end = unread.iter().position(|&byte| byte == b'\n');
    if end.unwrap_or(unread.len()) > MAX_LINE_BYTES {
        let message =
            format!("the program wrote over {MAX_LINE_BYTES} bytes without ending its line");
        return Err(Fault::new(FaultKind::EndlessLine, message));
    }
    let Some(end) = end else {
        return Ok(None);
    };
    let side = parse(&unread[..end]).ok_or_else(|| not_a_move(unread))?;
    unread.drain(..=end);
    Ok(Some(side))
}

/// The fault for output whose first line is not a move.
pub(super) fn not_a_move(output: &[u8]) -> Fault {
    let starts_blank = lines(output).next().is_none_or(<[u8]>::is_empty);
    let said = match first_text(output) {
        Some(text) if starts_blank => format!("an empty line and then \"{text}\""),
        Some(text) => format!("\"{text}\""),
        None => "an empty line".into(),
    };
    let message = format!(
        "the program answered {said}, not left or right; write anything else to standard error"
    );
    Fault::new(FaultKind::NotAMove, message)
}

/// The fault for output that came when no answer was expected.
pub(super) fn unasked(output: &[u8]) -> Fault {
    let said = first_text(output).map_or("an empty line".into(), |text| format!("\"{text}\""));
    let message = format!(
        "it wrote {said} when no question was open; write exactly one line for each line read, and anything else to standard error"
    );
    Fault::new(FaultKind::ExtraAnswer, message)
}

/// The fault for moves that are left over when a program ends.
pub(super) fn extra_moves() -> Fault {
    let message = "by its end it had written more moves than it was asked for; write exactly one line for each line read, and none for the end of the input";
    Fault::new(FaultKind::ExtraAnswer, message)
}

/// Takes the whole lines from `unread`, and counts those that are moves.
pub(super) fn take_moves(unread: &mut Vec<u8>) -> usize {
    let end = memchr::memrchr(b'\n', unread).map_or(0, |end| end + 1);
    let moves = lines(&unread[..end]).filter_map(parse).count();
    unread.drain(..end);
    // A line that is too long for a move stays so.
    unread.truncate(MAX_LINE_BYTES);
    moves
}

/// The start of the first line that is not blank.
pub(super) fn first_text(output: &[u8]) -> Option<String> {
    let line = lines(output).find(|line| !line.is_empty())?;
    let text = String::from_utf8_lossy(line);
    Some(text.chars().take(SHOWN_CHARACTERS).collect())
}

fn lines(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

fn parse(line: &[u8]) -> Option<Side> {
    str::from_utf8(line).ok()?.parse().ok()
}
