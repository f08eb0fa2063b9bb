//! Game records. This is a stored format: `docs/bots.md` specifies it, and `rows` reads it.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::game::Played;
use crate::game::{Player, Side};

const VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GameRecord<'a> {
    version: u32,
    seed: u64,
    seat: String,
    player: &'a str,
    opponent: &'a str,
    points_lost: i64,
    nums: &'a [i64],
    moves: String,
}

/// Writes a line of JSON for each finished match.
pub(crate) struct Recorder {
    file: File,
    path: PathBuf,
    /// The length of the whole lines in the file.
    length: u64,
    opponent: String,
}

impl Recorder {
    /// Creates the file, which must not exist yet.
    pub(crate) fn create(path: &Path, opponent: String) -> Result<Self> {
        match File::create_new(path) {
            Ok(file) => Ok(Self {
                file,
                path: path.into(),
                length: 0,
                opponent,
            }),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                bail!(
                    "{} already exists; remove it, or record to another file",
                    path.display()
                )
            }
            Err(error) => Err(error).with_context(|| format!("cannot create {}", path.display())),
        }
    }

    pub(super) fn write(
        &mut self,
        player: &str,
        seed: u64,
        seat: Player,
        played: &Played,
    ) -> Result<()> {
        let mut line = serde_json::to_vec(&GameRecord {
            version: VERSION,
            seed,
            seat: seat.to_string(),
            player,
            opponent: &self.opponent,
            points_lost: played.summary.accuracy[seat].points_lost,
            nums: played.row.numbers(),
            moves: letters(played.moves.iter().copied()),
        })?;
        line.push(b'\n');
        // One write for each line keeps the lines whole when a run is interrupted. On a full disk,
        // the part that was written is cut off again.
        let written = self
            .file
            .write_all(&line)
            .inspect_err(|_| drop(self.file.set_len(self.length)));
        self.length += line.len() as u64;
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Moves as letters, such as "LRL".
pub(crate) fn letters(moves: impl IntoIterator<Item = Side>) -> String {
    moves
        .into_iter()
        .map(|side| if side == Side::Left { 'L' } else { 'R' })
        .collect()
}
