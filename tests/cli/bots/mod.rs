//! `coinrow arena` with users' programs, which here are shell scripts.
#![cfg(unix)]

mod endings;
mod faults;
mod isolation;
mod lifetime;
mod matches;
mod processes;
mod ranking;
mod rating;

use std::fs;
use std::path::Path;
use std::process::{Child, Command};

use serde_json::Value;

use crate::support::process::coinrow;

/// It reads each row into `$1` and on, with the last number in `$last`, and then runs `body`.
fn bot(body: &str) -> String {
    format!(r#"sh -c 'while read -r row; do set -- $row; last=${{row##* }}; {body}; done'"#)
}

const GREEDY: &str = "if [ $1 -ge $last ]; then echo left; else echo R; fi";

fn arena(bot: &str, flags: &str) -> Command {
    let mut command = coinrow();
    command
        .args(["arena", "--bot", bot])
        .args(flags.split_whitespace());
    command
}

fn send(signal: &str, child: &Child) {
    let kill = format!("kill -s {signal} {}", child.id());
    Command::new("sh").args(["-c", &kill]).status().unwrap();
}

/// The JSON report without its times, and the exit status.
fn report(command: &mut Command) -> (Value, i32) {
    let output = command.arg("--json").output().unwrap();
    let mut report: Value =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    report
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !key.to_lowercase().ends_with("seconds"));
    (report, output.status.code().unwrap())
}

/// The text report, without its line breaks.
fn sentences(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stdout)
        .unwrap()
        .replace('\n', " ")
}

/// The objects in a file that has one on each line. A missing file has none.
fn json_lines(path: &Path) -> Vec<Value> {
    let text = fs::read_to_string(path).unwrap_or_default();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// Each of the rated player's decisions in a record: the numbers that remained, and its letter.
fn decisions(record: &Value) -> Vec<(Vec<i64>, char)> {
    let mut row: Vec<i64> = serde_json::from_value(record["nums"].clone()).unwrap();
    let own_turn = usize::from(record["seat"] == "second");
    let mut found = Vec::new();
    for (ply, letter) in record["moves"].as_str().unwrap().chars().enumerate() {
        if ply % 2 == own_turn && row.len() > 1 {
            found.push((row.clone(), letter));
        }
        row.remove(if letter == 'L' { 0 } else { row.len() - 1 });
    }
    found
}
