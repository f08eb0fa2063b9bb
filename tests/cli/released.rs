//! A snapshot of what users rely on and is easy to change by accident. `tests/released/interface.txt`
//! has one fact on each line. A deliberate change edits that file and `CHANGELOG.md` together.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::net::TcpStream;

use serde_json::Value;
use tempfile::TempDir;

use crate::run;
use crate::support::process::{Server, coinrow, eventually, serve};

const SNAPSHOT: &str = include_str!("../released/interface.txt");

/// Checks that the snapshot's facts that start with `kind` are exactly those that were found.
fn check(kind: &str, found: impl IntoIterator<Item = String>) {
    let found = BTreeSet::from_iter(found.into_iter().map(|fact| format!("{kind} {fact}")));
    let is_of_kind = |line: &&str| line.split(' ').next() == Some(kind);
    let listed = BTreeSet::from_iter(SNAPSHOT.lines().filter(is_of_kind).map(String::from));
    let gone = listed.difference(&found).map(|fact| format!("-{fact}\n"));
    let new = found.difference(&listed).map(|fact| format!("+{fact}\n"));
    let changes: String = gone.chain(new).collect();
    assert!(
        changes.is_empty(),
        "if this change is meant, make it in tests/released/interface.txt, and describe it in CHANGELOG.md:\n{changes}"
    );
}

#[test]
fn subcommands_and_flags() {
    let help = run("-h", "").out;
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let mut facts = Vec::new();
    for command in commands.filter(|&command| command != "help") {
        facts.push(command.to_owned());
        let help = run(&format!("{command} -h"), "").out;
        for flag in flags(&help) {
            facts.extend(
                flag_facts(&flag)
                    .iter()
                    .map(|fact| format!("{command} {fact}")),
            );
        }
    }
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        assert!(
            run(&format!("completions {shell}"), "")
                .out
                .contains("arena")
        );
    }
    check("command", facts);
}

/// Each flag's entry in a help text, on one line.
fn flags(help: &str) -> Vec<String> {
    let mut entries = vec![String::new()];
    for line in help.lines() {
        let indent = line.len() - line.trim_start().len();
        if indent <= 6 {
            entries.push(String::new());
        }
        *entries.last_mut().unwrap() += &format!("{} ", line.trim());
    }
    entries.retain(|entry| entry.starts_with('-'));
    entries
}

/// A flag's name, and then its short form, default, variable and each possible value.
fn flag_facts(entry: &str) -> Vec<String> {
    let mut words = entry.split([' ', ',']).filter(|word| word.starts_with('-'));
    let first = words.next().unwrap();
    let name = if first.starts_with("--") {
        first
    } else {
        words.next().unwrap()
    };
    let mut facts = vec![name.to_owned()];
    if first != name {
        facts.push(format!("{name} short {first}"));
    }
    for note in entry.split('[').skip(1) {
        let (key, values) = note.split(']').next().unwrap().split_once(": ").unwrap();
        // A value of several words is a description, whose wording is free to change.
        let values = values.split(", ").filter(|value| !value.contains(' '));
        facts.extend(values.map(|value| format!("{name} {key}: {value}")));
    }
    facts
}

/// The path and the type of every value in some lines of JSON.
fn keys(name: &str, lines: &str) -> Vec<String> {
    let mut facts = Vec::new();
    for line in lines.lines() {
        add_keys(
            &format!("{name} "),
            &serde_json::from_str(line).unwrap(),
            &mut facts,
        );
    }
    facts
}

fn add_keys(path: &str, value: &Value, facts: &mut Vec<String>) {
    match value {
        Value::Object(object) => object
            .iter()
            .for_each(|(key, value)| add_keys(&format!("{path}.{key}"), value, facts)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_keys(&format!("{path}[]"), item, facts)),
        Value::Number(_) => facts.push(format!("{path} number")),
        Value::String(_) => facts.push(format!("{path} string")),
        Value::Bool(_) => facts.push(format!("{path} boolean")),
        Value::Null => facts.push(format!("{path} null")),
    }
}

#[tokio::test]
async fn the_keys_of_every_json_output() {
    let rows = "{\"id\": 1, \"includeNums\": true, \"nums\": [1, 5, 233, 7]}\n{\"nums\": []}";
    let mut facts = keys("predict", &run("predict --json --line --table", rows).out);
    facts.extend(keys(
        "review",
        &run("review 1 5 2 --moves RLL --json", "").out,
    ));
    facts.extend(keys("deal", &run("deal", "").out));

    let server = Server::start(&[]);
    let folder = TempDir::new().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
    fs::write(
        folder.path().join("rows"),
        "1 1 3 2\n{\"id\": \"a\", \"nums\": [1, 1, 3, 2]}\n6 29\n",
    )
    .unwrap();
    let broken = "{\"id\": \"b\", \"nums\": [6, 29]}\n1 1 3 2\n";
    fs::write(folder.path().join("broken"), broken).unwrap();
    // It plays badly, and crashes on one row.
    let bot = r#"sh -c 'while read -r row; do case $row in "6 29"*) echo oh >&2; exit;; esac; echo r; done'"#;
    let listener = r#"sh -c 'while read -r line; do echo "$line" >> questions; echo r; done'"#;
    for flags in [
        &[
            "--bot",
            bot,
            "--baseline",
            bot,
            "--seed=35",
            "-n40",
            "--record=games",
        ][..],
        &["--server", &server.url(), "--baseline", bot, "-n2"],
        &["--opponent-bot", bot, "--seed=35", "-n40"],
        &["--bot", bot, "--file=rows", "--record=named"],
        &["--bot", bot, "--file=broken"],
        &["--bot", bot, "--bot", bot, "--bot=./typo", "-n2"],
        &["--bot", listener, "--protocol=json", "-n2"],
    ] {
        let output = coinrow()
            .args(["arena", "--json"])
            .args(flags)
            .current_dir(&folder)
            .output();
        facts.extend(keys(
            "arena",
            str::from_utf8(&output.unwrap().stdout).unwrap(),
        ));
    }
    facts.extend(keys("record", &(read("games") + &read("named"))));
    facts.extend(keys("review", &run("review --json", read("named")).out));
    facts.extend(keys("question", &read("questions")));
    check("json", facts);
}

#[tokio::test]
async fn the_keys_of_the_json_log() {
    let flags = ["--log-format=json", "--log-level=debug"];
    let mut server = Server::spawn(serve(&flags).env("COINROW_TOKEN", "s3cret"));
    for token in ["s3cret", "wrong"] {
        let mut matches = coinrow();
        matches.args(["arena", "-n2", "--server", &server.url()]);
        matches.env("COINROW_TOKEN", token).output().unwrap();
    }
    // What is not HTTP/2 makes a connection fail.
    let mut stranger = TcpStream::connect(&server.address).unwrap();
    stranger.write_all(&[b'?'; 100]).unwrap();
    eventually(|| server.log().contains("connection failed")).await;
    server.signal("TERM");
    server.exit().await;
    check("log", keys("line", &server.log()));
}

#[test]
fn the_names_of_metrics_and_their_labels() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("clients"), "red s3cret").unwrap();
    let server = Server::spawn(serve(&["--clients-file=clients"]).current_dir(&folder));
    let mut matches = coinrow();
    matches
        .args(["arena", "-n2", "--server", &server.url()])
        .env("COINROW_TOKEN", "s3cret");
    assert!(matches.output().unwrap().status.success());

    let mut facts = Vec::new();
    for line in server.scrape("/metrics").lines() {
        if let Some(name_and_type) = line.strip_prefix("# TYPE ") {
            facts.push(name_and_type.to_owned());
        } else if let Some((name, labels)) = line.split_once('{') {
            let labels = labels.split(',').filter_map(|label| label.split_once('='));
            facts.extend(labels.map(|(label, _)| format!("{name} label {label}")));
        }
    }
    check("metric", facts);
}

#[test]
fn seeded_deals_and_moves() {
    let mut facts = Vec::new();
    for flags in [
        "--strategy greedy --opponent optimal",
        "--strategy parity --opponent random --seed 42",
        "--strategy optimal --mistake-rate 0.5 --opponent greedy --min -3 --max 3",
        "--strategy random --opponent parity --seed 18446744073709551615 --max 100000000000000000",
        "--strategy random --length 2..9 --seed 7",
    ] {
        let folder = TempDir::new().unwrap();
        let games = folder.path().join("games");
        let length = if flags.contains("--length") {
            ""
        } else {
            "--length 9"
        };
        run(
            &format!("arena -n 4 {flags} {length} --record {}", games.display()),
            "",
        );
        for line in fs::read_to_string(games).unwrap_or_default().lines() {
            let game: Value = serde_json::from_str(line).unwrap();
            let [seed, seat, nums, moves] = ["seed", "seat", "nums", "moves"].map(|key| &game[key]);
            facts.push(format!("{flags}: {seed} {seat} {nums} {moves}"));
        }
    }
    check("seeded", facts);
}
