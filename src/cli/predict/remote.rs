//! Solving rows on a server, in batches of whatever has been read.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::output::Printer;
use super::query::Query;
use crate::cli::bulk::{Counts, Output};
use crate::cli::{job, stdout};
use crate::client::{Batch, Client};

/// How many numbers may be read ahead of their answers. A row counts for at least `ROW_WEIGHT`.
const READ_AHEAD: usize = 1 << 20;
const ROW_WEIGHT: usize = 256;

/// A row that has been read, with its permits from the read-ahead limit.
struct ReadAhead {
    query: Query,
    room: OwnedSemaphorePermit,
}

pub(super) async fn solve(
    client: &Client,
    queries: impl Iterator<Item = Result<Query>> + Send + 'static,
    printer: Printer,
) -> Result<Counts> {
    let mut output = Output::default();
    let (sender, mut queue) = mpsc::unbounded_channel::<ReadAhead>();
    let runtime = Handle::current();
    let reader = thread::spawn(move || runtime.block_on(read_ahead(queries, sender)));
    let mut rows = Vec::new();
    let mut weight = 0;
    while let Some(row) = queue.recv().await {
        weight += row.room.num_permits();
        rows.push(row);
        // Half of the read-ahead is left for reading the next batch meanwhile.
        if weight < READ_AHEAD / 2 && !queue.is_empty() {
            continue;
        }
        solve_batch(client, &rows, printer, &mut output).await?;
        stdout::flush()?;
        rows.clear();
        weight = 0;
    }
    // An error that ends the input comes after the answers to the rows before it.
    reader
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    Ok(output.counts())
}

/// Passes rows on as fast as there is room for them. Reading blocks, so this needs its own thread.
async fn read_ahead(
    queries: impl Iterator<Item = Result<Query>>,
    sender: mpsc::UnboundedSender<ReadAhead>,
) -> Result<()> {
    let room = Arc::new(Semaphore::new(READ_AHEAD));
    for query in queries {
        let query = query?;
        let length = query
            .game
            .as_ref()
            .map_or(0, |game| game.position().row().numbers().len());
        let weight = length.clamp(ROW_WEIGHT, READ_AHEAD) as u32;
        let room = Arc::clone(&room).acquire_many_owned(weight).await?;
        if sender.send(ReadAhead { query, room }).is_err() {
            break;
        }
    }
    Ok(())
}

async fn solve_batch(
    client: &Client,
    rows: &[ReadAhead],
    printer: Printer,
    output: &mut Output,
) -> Result<()> {
    let queries = || rows.iter().map(|row| &row.query);
    let questions: Vec<_> = queries()
        .filter_map(|query| Some((query.game.as_ref().ok()?, query.options)))
        .collect();
    let mut batch = Batch::new(client, &questions);
    for query in queries() {
        match &query.game {
            Ok(game) => match job::printing_meanwhile(batch.next()).await {
                Ok(prediction) => {
                    printer.answer(output, &query.echo, game.position(), &prediction)?
                }
                Err(error) if error.is_about_row() => {
                    printer.error(output, &query.echo, &error.to_string())?
                }
                Err(error) => {
                    return Err(job::ended_at(error, query.echo.line, output.counts().rows));
                }
            },
            Err(problem) => printer.error(output, &query.echo, problem)?,
        }
        output.write()?;
        stdout::flush_if_overdue()?;
    }
    Ok(())
}
