//! The file that a run writes its game records to.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use tokio::task::block_in_place;

use super::game::FinishedMatch;
use super::schedule::Fixture;
use crate::game::letters;
use crate::record::{GameRecord, VERSION};

/// Writes a line of JSON for each finished match. A file that is left with none is removed, so that
/// it does not block the next run.
pub(crate) struct Recorder {
    file: File,
    path: PathBuf,
    is_stream: bool,
    /// How many bytes of complete records have been written.
    length: u64,
}

impl Recorder {
    /// Creates the file, which must not exist yet unless it is a pipe or a device.
    pub(crate) fn create(path: &Path) -> Result<Self> {
        let is_stream = path.exists() && !path.is_file();
        match File::options()
            .write(true)
            .create_new(!is_stream)
            .open(path)
        {
            Ok(file) => Ok(Self {
                file,
                path: path.into(),
                is_stream,
                length: 0,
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
        opponent: &str,
        fixture: &Fixture,
        finished: &FinishedMatch,
    ) -> Result<()> {
        let record = GameRecord {
            version: VERSION,
            name: fixture.name.as_ref(),
            seed: fixture.seed,
            seat: fixture.seat.to_string(),
            player,
            opponent,
            points_lost: finished.summary.accuracy[fixture.seat].points_lost,
            nums: fixture.row.numbers(),
            moves: letters::write(finished.history.moves()),
        };
        let line = serde_json::to_string(&record)? + "\n";
        // One write for each line keeps the lines whole when a run is interrupted. On a full disk,
        // the part that was written is cut off again.
        let mut write = || self.file.write_all(line.as_bytes());
        // Writing to a pipe may block, and the runtime must still be able to handle a signal.
        let written = if self.is_stream {
            block_in_place(write)
        } else {
            write()
        };
        written
            .inspect_err(|_| drop(self.file.set_len(self.length)))
            // This is not passed on as a broken pipe, which would count as success.
            .map_err(|error| anyhow!("cannot write {}: {error}", self.path.display()))?;
        self.length += line.len() as u64;
        Ok(())
    }

    /// Removes the file. Records that have gone to a pipe cannot be taken back.
    pub(crate) fn discard(mut self) {
        self.length = 0;
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.length == 0 && !self.is_stream {
            fs::remove_file(&self.path).ok();
        }
    }
}
