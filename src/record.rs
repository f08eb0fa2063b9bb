//! Game records, which are a stored format. `docs/arena.md` specifies it.
//!
//! Every version that has been released must stay readable, and has a sample in `tests/records`.

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::game::{Player, Side, letters};
use crate::id::Id;

/// The version that is written.
pub(crate) const VERSION: u32 = 1;

/// What a row from a file is called. In JSON it is one key, `id` or `line`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum RowName {
    /// The user's own name for it.
    Id(Id),
    /// The line that it starts on, if it has no id.
    Line(u64),
}

/// A finished match, with its keys in the order in which they are written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameRecord<'a> {
    /// The row's name in its file, or `None` if the seed dealt the row.
    #[serde(flatten)]
    pub(crate) name: Option<&'a RowName>,
    pub(crate) seed: u64,
    #[serde(serialize_with = "as_word")]
    pub(crate) seat: Player,
    pub(crate) player: &'a str,
    pub(crate) opponent: &'a str,
    pub(crate) points_lost: i64,
    pub(crate) nums: &'a [i64],
    #[serde(serialize_with = "as_letters")]
    pub(crate) moves: &'a [Side],
}

impl GameRecord<'_> {
    /// The record as it is stored: one line of JSON, which starts with the version.
    pub(crate) fn to_line(&self) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            record: &'a GameRecord<'a>,
        }
        let versioned = Versioned {
            version: VERSION,
            record: self,
        };
        Ok(serde_json::to_string(&versioned)? + "\n")
    }
}

fn as_word<S: Serializer>(seat: &Player, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(seat)
}

fn as_letters<S: Serializer>(moves: &[Side], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&letters::write(moves))
}

/// What a record says about its match, for people to read. A record may have been through other
/// tools, so any of these may be missing or of another type.
#[derive(Debug, PartialEq)]
pub(crate) struct Caption {
    pub(crate) line: Option<Value>,
    pub(crate) seed: Option<Value>,
    pub(crate) seat: Option<Value>,
    pub(crate) player: Option<Value>,
    pub(crate) opponent: Option<Value>,
}

/// The caption of a JSON object, if it is a record. An unknown version is an error. `value` looks up
/// a key that is given in lower case. `id`, `nums` and `moves` are read as in any other object.
pub(crate) fn read(value: impl Fn(&str) -> Result<Option<Value>>) -> Result<Option<Caption>> {
    let Some(version) = value("version")? else {
        return Ok(None);
    };
    if value("pointslost")?.is_none() {
        return Ok(None);
    }
    // A tool that rewrites records may turn the number into `1.0` or `"1"`.
    let number = version.as_f64().or_else(|| version.as_str()?.parse().ok());
    ensure!(
        number == Some(VERSION.into()),
        "it is a game record of version {version}, and this release reads version {VERSION}"
    );
    let fact = |key: &str| value(key).ok().flatten();
    Ok(Some(Caption {
        line: fact("line"),
        seed: fact("seed"),
        seat: fact("seat"),
        player: fact("player"),
        opponent: fact("opponent"),
    }))
}
