//! Answering each row of an input on several threads, and writing the answers in order.
//!
//! Every thread does the same. It takes the next block of lines, reads and answers them, waits for its
//! turn, and writes. So a block's text and answers stay on one core, and each thread holds only one.
//! A line that cannot go in a block is read and answered by itself, once all before it are written.
//!
//! A pool such as rayon's is not used, because it has no ordered output, no bound on the work in
//! flight, and no way to end while one of its threads waits for input.

mod order;
mod output;

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use std::{io, thread};

use anyhow::Result;
use parking_lot::Mutex;

use super::stdout;
use crate::rows::{Block, Entries, Entry};
use order::Order;
pub(super) use output::{Counts, Output};

/// Threads are started once there is a block of this size.
const MIN_SHARED_BYTES: usize = 16 << 10;

/// More threads than this would only wait for their turn to write.
const DEFAULT_MAX_THREADS: usize = 8;

/// Reading the clock takes a tenth as long as a short row, so it is not read after each.
const ROWS_PER_CLOCK_CHECK: usize = 32;

#[derive(clap::Args)]
#[command(next_help_heading = None::<&str>)]
pub(super) struct Threads {
    /// How many threads answer the rows of a file [default: one for each core up to 8]
    #[arg(long, value_name = "N", conflicts_with_all = ["numbers", "server"])]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    threads: Option<u8>,
}

impl Threads {
    pub(super) fn is_given(&self) -> bool {
        self.threads.is_some()
    }

    fn count(&self) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        self.threads
            .map_or_else(|| cores().min(DEFAULT_MAX_THREADS), usize::from)
    }
}

struct Job<F> {
    entries: Mutex<Entries>,
    order: Arc<Order>,
    answer: F,
}

/// Calls `answer` on each entry, and writes what it adds to the output.
pub(super) fn run<F>(entries: Entries, threads: &Threads, answer: F) -> Result<Counts>
where
    F: Fn(Entry, &mut Output) -> io::Result<()> + Send + Sync + 'static,
{
    let job = Arc::new(Job {
        entries: Mutex::new(entries),
        order: Arc::default(),
        answer,
    });
    let mut output = Output::in_order(&job.order);
    while let Some(block) = job.next_block(&mut output)? {
        let is_large = block.bytes() >= MIN_SHARED_BYTES;
        job.answer_block(block, &mut output)?;
        if is_large {
            drop(output);
            share(&job, threads.count())?;
            break;
        }
    }
    Ok(job.order.counts())
}

/// Finishes the job on `count` threads. This thread only waits for the first to end, since any of
/// them may be waiting for input when another meets an error.
fn share<F>(job: &Arc<Job<F>>, count: usize) -> Result<()>
where
    F: Fn(Entry, &mut Output) -> io::Result<()> + Send + Sync + 'static,
{
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::allocator::tune_for_bulk_job();
    let (sender, ends) = mpsc::channel();
    let start = |_| {
        let (job, sender) = (Arc::clone(job), sender.clone());
        let work = move || sender.send(panic::catch_unwind(AssertUnwindSafe(|| job.finish())));
        thread::Builder::new().spawn(work).ok()
    };
    // Where memory or threads are limited, it does with those that could be started.
    if count == 1 || (0..count).map_while(start).count() == 0 {
        return job.finish();
    }
    ends.recv()?
        .unwrap_or_else(|panic| panic::resume_unwind(panic))
}

impl<F: Fn(Entry, &mut Output) -> io::Result<()>> Job<F> {
    fn finish(&self) -> Result<()> {
        let mut output = Output::in_order(&self.order);
        while let Some(block) = self.next_block(&mut output)? {
            self.answer_block(block, &mut output)?;
        }
        Ok(())
    }

    /// Takes the next block, and a turn for its answers. It first answers any rows before it.
    ///
    /// After an error, here or in [`Self::answer_block`], the turn is kept, so nothing more is written.
    fn next_block(&self, output: &mut Output) -> Result<Option<Block>> {
        let mut entries = self.entries.lock();
        let block = match entries.take_block() {
            Ok(Some(block)) => Some(block),
            no_block => {
                // Reading may give a note or an error, which must come after the earlier answers.
                output.take_turn(0);
                output.wait_for_turn();
                no_block?;
                let block = self.answer_until_block(&mut entries, output)?;
                output.end_turn();
                block
            }
        };
        Ok(block.inspect(|it| output.take_turn(it.bytes())))
    }

    fn answer_until_block(
        &self,
        entries: &mut Entries,
        output: &mut Output,
    ) -> Result<Option<Block>> {
        while let Some(entry) = entries.next().transpose()? {
            (self.answer)(entry, output)?;
            output.write()?;
            stdout::flush_if_overdue()?;
            if let Some(block) = entries.take_block()? {
                return Ok(Some(block));
            }
        }
        Ok(None)
    }

    fn answer_block(&self, block: Block, output: &mut Output) -> Result<()> {
        let answered = self.answer_rows(block.entries(), output);
        output.write()?;
        answered?;
        // The next read may have begun to wait already.
        stdout::flush()?;
        output.end_turn();
        Ok(())
    }

    /// Rows can be slow to solve, and then their answers do not wait for the whole block.
    fn answer_rows(&self, entries: Entries, output: &mut Output) -> Result<()> {
        let (mut last_write, mut is_slow) = (Instant::now(), false);
        for (count, entry) in (1_usize..).zip(entries) {
            (self.answer)(entry?, output)?;
            output.write_if_full()?;
            let checks_clock =
                is_slow || count.is_power_of_two() || count.is_multiple_of(ROWS_PER_CLOCK_CHECK);
            if checks_clock && last_write.elapsed() > stdout::MAX_DELAY && output.has_turn() {
                output.write()?;
                stdout::flush()?;
                (last_write, is_slow) = (Instant::now(), true);
            }
        }
        Ok(())
    }
}
