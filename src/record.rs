//! Game records, which are a stored format. `docs/arena.md` specifies it.
//!
//! Every version that has been released must stay readable, and has a sample in `tests/records`.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The version that is written.
pub(crate) const VERSION: u32 = 1;

/// What a row from a file is called. In JSON it is one key, `id` or `line`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RowName {
    /// The user's own name for it.
    Id(Value),
    /// The line that it starts on, if it has no id.
    Line(u64),
}

/// A finished match, with its keys in the order in which they are written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameRecord<'a> {
    pub(crate) version: u32,
    /// The row's name in its file, or `None` if the seed dealt the row.
    #[serde(flatten)]
    pub(crate) name: Option<&'a RowName>,
    pub(crate) seed: u64,
    pub(crate) seat: String,
    pub(crate) player: &'a str,
    pub(crate) opponent: &'a str,
    pub(crate) points_lost: i64,
    pub(crate) nums: &'a [i64],
    pub(crate) moves: String,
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

/// A JSON object's caption, if it is a record. An unknown version is an error.
pub(crate) fn read(object: &[u8]) -> Result<Option<Caption>> {
    let keys: ReadKeys = serde_json::from_slice(object)?;
    let (Some(version), Some(_)) = (keys.version, keys.points_lost) else {
        return Ok(None);
    };
    // A tool that rewrites records may turn the number into `1.0` or `"1"`.
    let number = version.as_f64().or_else(|| version.as_str()?.parse().ok());
    ensure!(
        number == Some(VERSION.into()),
        "it is a game record of version {version}, and this release reads version {VERSION}"
    );
    Ok(serde_json::from_slice(object).ok())
}
