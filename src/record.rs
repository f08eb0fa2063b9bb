//! Game records, which are a stored format. `docs/arena.md` specifies it.
//!
//! Every version that has been released must stay readable, and has a sample in `tests/records`.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::game::{History, Player, letters};

/// The version that is written.
const VERSION: u32 = 1;

/// What a row from a file is called. In JSON it is one key, `id` or `line`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RowName {
    /// The user's own name for it.
    Id(Value),
    /// The line that it starts on, if it has no id.
    Line(u64),
}

/// A finished match.
pub(crate) struct GameRecord<'a> {
    /// The row's name in its file, or `None` if the seed dealt the row.
    pub(crate) name: Option<&'a RowName>,
    pub(crate) seed: u64,
    pub(crate) seat: Player,
    pub(crate) player: &'a str,
    pub(crate) opponent: &'a str,
    pub(crate) points_lost: i64,
    pub(crate) game: &'a History,
}

/// A record's keys, in the order in which they are written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WrittenKeys<'a> {
    version: u32,
    #[serde(flatten)]
    name: Option<&'a RowName>,
    seed: u64,
    seat: String,
    player: &'a str,
    opponent: &'a str,
    points_lost: i64,
    nums: &'a [i64],
    moves: String,
}

/// What a record says about its match, for people to read. A record may have been through other
/// tools, so any of these may be missing or of another type.
#[derive(Debug, Deserialize, PartialEq)]
pub(crate) struct Caption {
    pub(crate) line: Option<Value>,
    pub(crate) seed: Option<Value>,
    pub(crate) seat: Option<Value>,
    pub(crate) player: Option<Value>,
    pub(crate) opponent: Option<Value>,
}

/// The keys that mark an object as a record. `id`, `nums` and `moves` are read as in any object.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReadKeys {
    version: Option<Value>,
    points_lost: Option<Value>,
}

/// Why a JSON object cannot be read.
#[derive(Debug, thiserror::Error)]
pub(crate) enum BadRecord {
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error("it is a game record of version {0}, and this release reads version {VERSION}")]
    Version(Value),
}

impl GameRecord<'_> {
    /// The record as one line of JSON, with its line break.
    pub(crate) fn to_line(&self) -> io::Result<Vec<u8>> {
        let mut line = serde_json::to_vec(&WrittenKeys {
            version: VERSION,
            name: self.name,
            seed: self.seed,
            seat: self.seat.to_string(),
            player: self.player,
            opponent: self.opponent,
            points_lost: self.points_lost,
            nums: self.game.position().row().numbers(),
            moves: letters::write(self.game.moves()),
        })?;
        line.push(b'\n');
        Ok(line)
    }
}

/// A JSON object's caption, if it is a record. An unknown version is an error.
pub(crate) fn read(object: &[u8]) -> Result<Option<Caption>, BadRecord> {
    let keys: ReadKeys = serde_json::from_slice(object)?;
    let (Some(version), Some(_)) = (keys.version, keys.points_lost) else {
        return Ok(None);
    };
    // A tool that rewrites records may turn the number into `1.0` or `"1"`.
    let number = version.as_f64().or_else(|| version.as_str()?.parse().ok());
    if number != Some(VERSION.into()) {
        return Err(BadRecord::Version(version));
    }
    Ok(serde_json::from_slice(object).ok())
}
