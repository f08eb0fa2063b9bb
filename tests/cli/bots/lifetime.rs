//! All that happens to a program by default: each copy starts once, plays real matches from start
//! to end and one at a time, and exits by itself.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::Value;
use tempfile::TempDir;

use super::{GREEDY, decisions, json_lines, report};
use crate::run;
use crate::support::process::{Server, coinrow};

/// A bot that writes its start, its questions and its end to a file for each process.
fn logging_bot(name: &str, body: &str) -> String {
    format!(
        r#"sh -c 'exec 3> {name}.$$; echo start >&3; while read -r row; do echo "$row" >&3; set -- $row; last=${{row##* }}; {body}; done; sleep 0.1; echo end >&3'"#
    )
}

/// Splits one process's questions into matches. Each must go down by two numbers to the last choice.
fn matches(log: &str) -> Vec<Vec<Vec<i64>>> {
    let questions = log
        .strip_prefix("start\n")
        .unwrap()
        .strip_suffix("end\n")
        .unwrap();
    let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|it| it.parse().unwrap()));
    let questions = Vec::from_iter(questions.lines().map(numbers));
    let matches = Vec::from_iter(
        questions
            .split_inclusive(|row| row.len() <= 3)
            .map(<[_]>::to_vec),
    );
    for game in &matches {
        assert!(game.last().unwrap().len() <= 3, "{log}");
        for [before, after] in game.array_windows() {
            assert!(
                before.windows(before.len() - 2).any(|it| it == after),
                "{log}"
            );
        }
    }
    matches
}

#[test]
fn a_program_sees_only_whole_real_matches_in_every_kind_of_run() {
    let server = Server::start(&[]);
    let mut rng = Rng::with_seed(1);
    let bodies = BTreeMap::from([("a", GREEDY), ("b", "echo l"), ("c", "echo r")]);
    for flags in [
        &["--bot"][..],
        &["--bot", "--baseline"],
        &["--bot", "--opponent-bot"],
        &["--bot", "--baseline", "--opponent-bot"],
        &["--bot", "--bot", "--bot"],
        &["--bot", "--bot", "--opponent-bot"],
    ] {
        for variant in 0..4 {
            let folder = TempDir::new().unwrap();
            let jobs = if variant == 0 { 1 } else { rng.usize(1..=4) };
            let mut command = coinrow();
            command.args(["arena", "--record=games", &format!("-j{jobs}")]);
            if variant == 3 {
                // With only two matches, some copies may never be asked.
                fs::write(folder.path().join("rows"), run("deal -n 1", "").out).unwrap();
                command.arg("--file=rows");
            } else {
                command.args([
                    "-n200",
                    "--length=4..12",
                    &format!("--seed={}", rng.u32(..)),
                ]);
            }
            if variant == 2 && !flags.contains(&"--opponent-bot") {
                command.args(["--server", &server.url()]);
            }
            for (flag, (name, body)) in flags.iter().zip(&bodies) {
                command.args([*flag, &logging_bot(name, body)]);
            }
            let (found, status) = report(command.current_dir(&folder));
            assert_eq!(status, 0, "{command:?}");

            let records = json_lines(&folder.path().join("games"));
            for (flag, (name, body)) in flags.iter().zip(&bodies) {
                let paths = fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path());
                let logs = Vec::from_iter(paths.filter(|path| path.file_stem().unwrap() == *name));
                assert_eq!(logs.len(), jobs, "{command:?}");
                let logged = logs
                    .iter()
                    .flat_map(|path| matches(&fs::read_to_string(path).unwrap()));
                let mut logged = Vec::from_iter(logged);
                for record in &records {
                    let mut record = record.clone();
                    if *flag == "--opponent-bot" {
                        record["seat"] = Value::from(if record["seat"] == "first" {
                            "second"
                        } else {
                            "first"
                        });
                    } else if record["player"] != logging_bot(name, body) {
                        continue;
                    }
                    let asked = Vec::from_iter(decisions(&record).into_iter().map(|(row, _)| row));
                    logged.swap_remove(logged.iter().position(|it| *it == asked).unwrap());
                }
                // Other copies finish the matches that they had begun when the verdict came.
                assert!(
                    logged.is_empty() || found["ending"] == "decided" && jobs > 1,
                    "{command:?}"
                );
            }
        }
    }
}
