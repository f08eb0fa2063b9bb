//! The file that a run writes its game records to.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use tempfile::NamedTempFile;
use tokio::task::block_in_place;

use super::game::FinishedMatch;
use super::schedule::Fixture;
use crate::record::GameRecord;

/// Writes a line of JSON for each finished match. A file that is left with none is removed, so that
/// it does not block the next run.
pub(crate) struct Recorder {
    file: File,
    path: PathBuf,
    is_stream: bool,
    /// How many bytes of complete records have been written.
    length: u64,
    /// The place in the lineup of each record's bot. It is kept only if the file has several bots,
    /// since it grows with the run. Their names cannot tell them apart, because two may be the same.
    owners: Option<Vec<u32>>,
}

impl Recorder {
    /// Creates the file for so many bots. It must not exist yet, unless it is a pipe or a device.
    pub(crate) fn create(path: &Path, bots: usize) -> Result<Self> {
        let is_stream = path.exists() && !path.is_file();
        match File::options()
            .read(!is_stream)
            .write(true)
            .create_new(!is_stream)
            .open(path)
        {
            Ok(file) => Ok(Self {
                file,
                path: path.into(),
                is_stream,
                length: 0,
                owners: (bots > 1 && !is_stream).then(Vec::new),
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
        place: usize,
        player: &str,
        opponent: &str,
        fixture: &Fixture,
        finished: &FinishedMatch,
    ) -> Result<()> {
        let record = GameRecord {
            name: fixture.name.as_ref(),
            seed: fixture.seed,
            seat: fixture.seat,
            player,
            opponent,
            points_lost: finished.summary.accuracy[fixture.seat].points_lost,
            nums: fixture.row.numbers(),
            moves: finished.history.moves(),
        };
        let line = record.to_line()?;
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
        if let Some(owners) = &mut self.owners {
            owners.push(place as u32);
        }
        Ok(())
    }

    /// Removes the records of each bot for whose place `is_void` is true. It returns itself if any are
    /// left that could be removed later. Records that have gone to a pipe cannot be taken back.
    pub(crate) fn without(mut self, is_void: &[bool]) -> Result<Option<Self>> {
        let is_kept = |place: &u32| !is_void[*place as usize];
        // Without the list, every record is of the only bot.
        let owners = self.owners.as_deref().unwrap_or(&[0]);
        if self.is_stream || self.length == 0 || !owners.iter().any(is_kept) {
            self.length = 0;
            return Ok(None);
        }
        if !owners.iter().all(is_kept) {
            let rewritten = self.rewrite(owners.iter().map(is_kept));
            self.file = rewritten.map_err(|error| {
                anyhow!(
                    "cannot rewrite {}, so it still has the records of a bot that gave an extra answer: {error}",
                    self.path.display()
                )
            })?;
            self.owners.iter_mut().for_each(|it| it.retain(is_kept));
        }
        Ok(Some(self))
    }

    /// Copies the lines that are kept to a new file, which takes this one's place only when it is whole.
    fn rewrite(&self, kept: impl Iterator<Item = bool>) -> io::Result<File> {
        let new = NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new("")))?;
        new.as_file()
            .set_permissions(self.file.metadata()?.permissions())?;
        let (mut input, mut output) = (BufReader::new(&self.file), BufWriter::new(new));
        input.rewind()?;
        for (line, is_kept) in input.lines().zip(kept) {
            let line = line?;
            if is_kept {
                writeln!(output, "{line}")?;
            }
        }
        let new = output.into_inner()?;
        new.as_file().sync_all()?;
        Ok(new.persist(&self.path)?)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.length == 0 && !self.is_stream {
            fs::remove_file(&self.path).ok();
        }
    }
}
