//! Answering each row of an input on several threads, and writing the answers in order.
//!
//! Every thread does the same. It takes the next block of lines, reads and answers them, waits for its
//! turn, and writes. So a block's text and answers stay on one core, and each thread holds only one.
//! A line that cannot go in a block is read and answered by itself, once all before it are written.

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
const USUAL_MAX_THREADS: usize = 8;

/// How many rows of a block are answered between looks at the clock.
const ROWS_PER_LOOK: usize = 32;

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
            .map_or_else(|| cores().min(USUAL_MAX_THREADS), usize::from)
    }
}

struct Job<F> {
    entries: Mutex<Entries>,
    order: Order,
    answer: F,
}

/// What a thread has just done.
enum Step {
    Answered { bytes: usize },
    ReachedEnd,
}

/// Calls `answer` on each entry, and writes what it adds to the output.
pub(super) fn run<F>(entries: Entries, threads: &Threads, answer: F) -> Result<Counts>
where
    F: Fn(Entry, &mut Output<'_>) -> io::Result<()> + Send + Sync + 'static,
{
    let job = Arc::new(Job {
        entries: Mutex::new(entries),
        order: Order::default(),
        answer,
    });
    let mut output = Output::in_order(&job.order);
    while let Step::Answered { bytes } = job.step(&mut output)? {
        if bytes >= MIN_SHARED_BYTES {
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
    F: Fn(Entry, &mut Output<'_>) -> io::Result<()> + Send + Sync + 'static,
{
    // Each long row would otherwise be given back to the system, and the next faulted in afresh.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::allocator::tune_for_budget(None);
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

impl<F: Fn(Entry, &mut Output<'_>) -> io::Result<()>> Job<F> {
    fn finish(&self) -> Result<()> {
        let mut output = Output::in_order(&self.order);
        while let Step::Answered { .. } = self.step(&mut output)? {}
        Ok(())
    }

    /// Answers the next block or entry. After an error it keeps its turn, so nothing more is written.
    fn step(&self, output: &mut Output<'_>) -> Result<Step> {
        let mut entries = self.entries.lock();
        let block = entries.take_block();
        let bytes = block
            .as_ref()
            .map_or(0, |it| it.as_ref().map_or(0, Block::bytes));
        output.take_turn(bytes);
        if let Ok(Some(block)) = block {
            drop(entries);
            let answered = self.answer_block(block, output);
            output.write()?;
            answered?;
            // The next read may have begun to wait already.
            stdout::flush()?;
        } else {
            // Reading may give a note or an error, which must come after the earlier answers.
            output.wait_for_turn();
            block?;
            let Some(entry) = entries.next().transpose()? else {
                return Ok(Step::ReachedEnd);
            };
            (self.answer)(entry, output)?;
            output.write()?;
            stdout::flush_if_overdue()?;
        }
        output.end_turn();
        Ok(Step::Answered { bytes })
    }

    fn answer_block(&self, block: Block, output: &mut Output<'_>) -> Result<()> {
        let mut last_write = Instant::now();
        for (count, entry) in (1_usize..).zip(block.entries()) {
            (self.answer)(entry?, output)?;
            output.write_if_full()?;
            // Rows can be slow to solve, and then their answers should not wait for the whole block.
            if count.is_multiple_of(ROWS_PER_LOOK)
                && last_write.elapsed() > stdout::MAX_DELAY
                && output.has_turn()
            {
                output.write()?;
                stdout::flush()?;
                last_write = Instant::now();
            }
        }
        Ok(())
    }
}
