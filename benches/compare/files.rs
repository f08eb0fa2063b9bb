//! `coinrow predict --json --file`, beside the loop that anyone would write. Whole processes are timed.

use std::env;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use crate::baselines::stack_loop;
use crate::measure::{self, Target, interleaved, time};
use crate::support::process::coinrow;
use crate::support::rows;

/// The baseline, which runs in a process of its own. It prints each row's margin.
pub fn plain_loop(format: &str, path: &str) {
    let mut input = BufReader::new(File::open(path).unwrap());
    let mut output = BufWriter::new(io::stdout().lock());
    let mut line = String::new();
    let mut row: Vec<i64> = Vec::new();
    while input.read_line(&mut line).unwrap() > 0 {
        row.extend(
            line.split_ascii_whitespace()
                .map(|cell| cell.parse::<i64>().unwrap()),
        );
        line.clear();
        if format == "rows" {
            writeln!(output, "{}", stack_loop(&row)).unwrap();
            row.clear();
        }
    }
    if format == "single" {
        writeln!(output, "{}", stack_loop(&row)).unwrap();
    }
}

pub fn run() {
    measure::heading("Predicting from a file", ["The plain loop", "coinrow"]);
    let numbers = rows::shaped("random", 10_000_000, 1);
    for (work, line_length, format, target) in [
        ("500,000 rows of 20 numbers", 20, "rows", 0.35),
        ("One line of 10,000,000 numbers", numbers.len(), "rows", 1.0),
        ("One column of as many", 1, "single", 1.0),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let input = folder.path().join("input");
        write_lines(&input, &numbers, line_length);
        let mut plain = Command::new(env::current_exe().unwrap());
        plain.args(["--plain-loop", format]).arg(&input);
        let mut product = coinrow();
        product
            .args(["predict", "--json", "--format", format, "--file"])
            .arg(&input);

        let margins = folder.path().join("margins");
        let answers = folder.path().join("answers");
        let times = interleaved(
            11,
            [&mut || time_into(&mut plain, &margins), &mut || {
                time_into(&mut product, &answers)
            }],
        );
        check(&margins, &answers);
        measure::speed(work, times, Target::AtLeast(target));
    }
}

fn write_lines(path: &Path, numbers: &[i64], line_length: usize) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    for (count, number) in (1..).zip(numbers) {
        let separator = if count % line_length == 0 { '\n' } else { ' ' };
        write!(file, "{number}{separator}").unwrap();
    }
}

fn time_into(command: &mut Command, output: &Path) -> Duration {
    command.stdout(File::create(output).unwrap());
    time(|| assert!(command.status().unwrap().success()))
}

fn check(margins: &Path, answers: &Path) {
    let margin = |answer: &str| serde_json::from_str::<Value>(answer).unwrap()["margin"].take();
    let answers = fs::read_to_string(answers).unwrap();
    let margins = fs::read_to_string(margins).unwrap();
    assert!(answers.lines().map(margin).eq(margins.lines()));
}
