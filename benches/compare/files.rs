//! Jobs on files, beside the scripts that a user would write. Whole processes are timed, and their
//! output goes to a file.

use std::env;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::measure::{self, Target, interleaved, time};
use crate::support::process::coinrow;
use crate::support::rows;

const ROUNDS: usize = 11;

struct Job {
    work: &'static str,
    /// Its input's name, its script and coinrow's arguments.
    input: &'static str,
    script: &'static str,
    args: &'static str,
    /// How many times as fast as the last release it is to be.
    gain: f64,
}

const JOBS: [Job; 8] = [
    Job {
        work: "500,000 plain rows of 20 numbers to JSON",
        input: "rows",
        script: "rows",
        args: "predict --json --format rows",
        gain: 2.0,
    },
    Job {
        work: "The same to text",
        input: "rows",
        script: "text",
        args: "predict",
        gain: 2.0,
    },
    Job {
        work: "The same from a CSV with a header",
        input: "table",
        script: "csv",
        args: "predict --json",
        gain: 2.0,
    },
    Job {
        work: "As many rows from `deal` to JSON",
        input: "dealt",
        script: "dealt",
        args: "predict --json",
        gain: 2.0,
    },
    Job {
        work: "A review of 50,000 records to JSON",
        input: "records",
        script: "records",
        args: "review --json",
        gain: 2.0,
    },
    Job {
        work: "100 rows of 100,000 numbers",
        input: "long",
        script: "rows",
        args: "predict --json --format rows",
        gain: 1.0,
    },
    Job {
        work: "One line of 10,000,000 numbers",
        input: "line",
        script: "rows",
        args: "predict --json --format rows",
        gain: 1.0,
    },
    Job {
        work: "One column of as many",
        input: "column",
        script: "single",
        args: "predict --json --format single",
        gain: 1.0,
    },
];

impl Job {
    fn command(&self, mut binary: Command, folder: &Path) -> Command {
        binary
            .args(self.args.split(' '))
            .args(["--file", self.input])
            .current_dir(folder);
        binary
    }
}

pub fn run() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    write_inputs(folder);
    let outputs = ["theirs", "ours"].map(|name| folder.join(name));
    let race = |[mut theirs, mut ours]: [Command; 2]| {
        interleaved(
            ROUNDS,
            [&mut || time_into(&mut theirs, &outputs[0]), &mut || {
                time_into(&mut ours, &outputs[1])
            }],
        )
    };

    measure::heading("Jobs on files", ["A script", "coinrow"]);
    for job in &JOBS {
        let mut script = Command::new(env::current_exe().unwrap());
        script
            .args(["--script", job.script])
            .arg(folder.join(job.input));
        let times = race([script, job.command(coinrow(), folder)]);
        check(job.script, &outputs[0], &outputs[1]);
        measure::speed(job.work, times, Target::AtLeast(1.0));
    }

    measure::heading("The same on one thread and on two", ["One", "Two"]);
    for job in JOBS.iter().filter(|it| it.input == "long") {
        let mut commands = [coinrow(), coinrow()].map(|it| job.command(it, folder));
        commands[0].arg("--threads=1");
        commands[1].arg("--threads=2");
        measure::speed(job.work, race(commands), Target::AtLeast(1.5));
    }

    if let Some(binary) = env::var_os("BASELINE_BINARY") {
        measure::heading("The same", ["The other build", "coinrow"]);
        for job in &JOBS {
            let commands = [Command::new(&binary), coinrow()].map(|it| job.command(it, folder));
            measure::speed(job.work, race(commands), Target::AtLeast(job.gain));
        }
    }
}

fn write_inputs(folder: &Path) {
    let numbers = rows::shaped("random", 10_000_000, 1);
    for (name, length) in [
        ("rows", 20),
        ("long", 100_000),
        ("line", numbers.len()),
        ("column", 1),
    ] {
        let mut file = BufWriter::new(File::create(folder.join(name)).unwrap());
        for (count, number) in (1..).zip(&numbers) {
            let separator = if count % length == 0 { '\n' } else { ' ' };
            write!(file, "{number}{separator}").unwrap();
        }
    }

    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_path(folder.join("table"))
        .unwrap();
    let headings = (1..=20).map(|count| format!("n{count}"));
    table
        .write_record(["id".into()].into_iter().chain(headings))
        .unwrap();
    for (id, row) in numbers.chunks(20).enumerate() {
        table.serialize((id, row)).unwrap();
    }
    table.flush().unwrap();

    time_into(
        coinrow().args(["deal", "-n", "500000"]),
        &folder.join("dealt"),
    );
    let mut arena = coinrow();
    arena.args(["arena", "-n", "50000", "--record", "records"]);
    time_into(arena.current_dir(folder), &folder.join("report"));
}

fn time_into(command: &mut Command, output: &Path) -> Duration {
    // ext4 writes a file that was truncated to disk at once, which would slow whatever runs next.
    fs::remove_file(output).ok();
    command.stdout(File::create(output).unwrap());
    time(|| assert!(command.output().unwrap().status.success()))
}

fn check(script: &str, theirs: &Path, ours: &Path) {
    let [theirs, ours] = [theirs, ours].map(|path| fs::read_to_string(path).unwrap());
    let margin = |answer: &str| serde_json::from_str::<Value>(answer).unwrap()["margin"].take();
    match script {
        "rows" | "single" => assert!(ours.lines().map(margin).eq(theirs.lines())),
        _ => assert!(ours == theirs, "{script}"),
    }
}
