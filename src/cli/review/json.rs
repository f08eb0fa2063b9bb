//! Reviews as lines of JSON.

use std::io;

use crate::analysis::Review;
use crate::cli::bulk::Output;
use crate::cli::render::json_member;
use crate::proto::write_json;
use crate::rows::Extras;

/// Writes a `ReviewResponse` on each line, with the keys that say which game it is about.
pub(super) fn write(
    output: &mut Output,
    extras: &Extras,
    review: &Review,
    only_mistakes: bool,
) -> io::Result<()> {
    let mut start = vec![b'{'];
    if let Some(id) = &extras.id {
        json_member(&mut start, "id", id)?;
    }
    for played in review
        .moves
        .iter()
        .filter(|it| !only_mistakes || it.points_lost > 0)
    {
        let out = output.bytes();
        out.extend(&start);
        write_json::append_move(out, played);
        out.extend(b"}\n");
        output.write_if_full()?;
    }
    let out = output.bytes();
    out.extend(&start);
    if let Some(caption) = &extras.caption {
        for (key, value) in [
            ("seed", &caption.seed),
            ("seat", &caption.seat),
            ("player", &caption.player),
        ] {
            value.iter().try_for_each(|it| json_member(out, key, it))?;
        }
    }
    write_json::append_summary(out, &review.summary);
    out.extend(b"}\n");
    Ok(())
}
