//! The resident memory that a job takes, row included, measured in a fresh process.

use std::hint::black_box;
use std::process::{self, Command};

use coinrow::{Position, Row};

use crate::case;
use crate::support::process::status_bytes;
use crate::support::rows;

/// Runs `work`, which is "predict" or "match", in a child process and returns its peak bytes.
pub fn of(work: &str, shape: &str, length: usize) -> usize {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child
        .args(["--memory", work, shape, &length.to_string()])
        .output()
        .unwrap();
    String::from_utf8(output.stdout)
        .unwrap()
        .trim()
        .parse()
        .unwrap()
}

/// The child's side.
pub fn report(work: &str, shape: &str, length: usize) {
    let before = status_bytes(process::id(), "VmRSS:");
    let row = Row::new(rows::shaped(shape, length, 1)).unwrap();
    if work == "predict" {
        black_box(rows::solve(&Position::new(row)));
    } else {
        case::play_out(&mut case::start(&row), || {});
    }
    println!("{}", status_bytes(process::id(), "VmHWM:") - before);
}
