//! `coinrow play`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use crate::run;
use crate::support::process::{Server, coinrow};

#[test]
fn a_match_survives_typos_and_ends_with_a_review() {
    let ran = run("play 1 5 233 7 --hints", b"x\n\n\xff\nL\r\n left \n");
    assert!(
        ran.is_ok && ran.out.matches("Type l or r").count() == 3,
        "{ran:?}"
    );
    assert!(ran.out.contains(
        "  1  5  233  7\n  You 0, engine 0\n  Hint: left (1); right (7) loses 222 points.\n"
    ));
    assert!(ran.out.ends_with(&format!(
        "{}You win.\n",
        run("review 1 5 233 7 --moves LLLL", "").out
    )));
}

/// The review at the end of a match's output, with the command that resumes it.
fn ending(out: &str) -> &str {
    out.split_once("ply  player").unwrap().1
}

#[test]
fn the_command_that_is_printed_on_leaving_resumes_the_match() {
    let server = Server::start(&[]);
    for terms in [
        "--length 20 --seed 295",
        "--length 1000 --seat second --strategy random --seed 5 --min -7 --max 9 --hints",
        "-5 3 8 1 9 4 4 7 2 --mistake-rate 0.5 --seed 2",
        &format!("--seed 1 --server {}", server.url()),
    ] {
        let terms = format!("play {terms}");
        let (left, unbroken) = (run(&terms, "l\nr\nq\n").out, run(&terms, "l\nr\nl\n").out);
        let command = left
            .lines()
            .last()
            .unwrap()
            .strip_prefix("coinrow ")
            .unwrap();
        assert_eq!(
            ending(&run(&command.replace('\'', ""), "l\n").out),
            ending(&unbroken)
        );
        assert!(
            left.lines()
                .rev()
                .skip(1)
                .all(|line| line.chars().count() <= 80),
            "{left}"
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_prints_that_command_too() {
    let mut command = coinrow();
    command.args(["play", "--length=20", "--seed=295"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    writeln!(child.stdin.as_ref().unwrap(), "l").unwrap();
    while !text.contains("The engine takes") {
        output.read_line(&mut text).unwrap();
    }
    let kill = format!("kill -s INT {}", child.id());
    std::process::Command::new("sh")
        .args(["-c", &kill])
        .status()
        .unwrap();
    output.read_to_string(&mut text).unwrap();
    assert!(
        text.contains("\ncoinrow play --length 20 --seed 295 --moves L"),
        "{text}"
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

#[test]
fn hint_undo_row_and_help_work_here_and_on_a_server() {
    let server = Server::start(&[]);
    let terms = "play --length 60 --seed 1 --seat second";
    let keys = "?\nundo\nrow\nhint\nl\nl\nUNDO\nr\n";
    let here = run(terms, keys).out;
    assert_eq!(ending(&here), ending(&run(terms, "l\nr\n").out));
    assert!(
        here.contains("no move of yours to undo")
            && here.contains("Take back")
            && here.contains("Hint: ")
    );
    let row = coinrow::Deal::new(60, 1..=100).unwrap().row(1);
    let middle: String = row.numbers()[1..59].iter().map(i64::to_string).collect();
    assert!(here.contains(" more … ") && here.replace([' ', '\n'], "").contains(&middle));
    let remote = run(&format!("{terms} --server {}", server.url()), keys).out;
    assert!(remote.starts_with(here.trim_end()));
}

#[test]
fn a_long_game_from_a_file_resumes_even_if_the_files_own_moves_were_undone() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let nums = Vec::from_iter(1..=202);
    write!(file, r#"{{"nums": {nums:?}, "moves": "LRLR"}}"#).unwrap();
    let start = format!("play --seed 1 --file {}", file.path().display());
    for (keys, names_the_file) in [("l\n", true), ("u\nr\n", false), ("u\nu\n", false)] {
        let left = run(&start, keys).out;
        let command = left.lines().last().unwrap().replace('\'', "");
        assert_eq!(command.contains("--file"), names_the_file, "{command}");
        let resumed = run(command.strip_prefix("coinrow ").unwrap(), "l\n").out;
        let unbroken = run(&start, format!("{keys}l\n")).out;
        let review = |out| ending(out).split("To go on").next();
        assert_eq!(review(&resumed), review(&unbroken));
    }
    assert!(
        run(&format!("{start} --moves R"), "")
            .err
            .contains("--moves does not start with")
    );
}

#[cfg(unix)]
#[test]
fn the_command_that_resumes_a_match_does_not_name_a_pipe() {
    let mut command = std::process::Command::new("bash");
    let script = r#""$0" play --file <(seq 300) < /dev/null"#;
    command.args(["-c", script, env!("CARGO_BIN_EXE_coinrow")]);
    let out = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(
        out.lines().last().unwrap().contains(" 299 300 --seed"),
        "{out}"
    );
}

#[test]
fn a_match_here_may_be_longer_than_a_server_allows() {
    let ran = run("play --file -", "1 ".repeat(1_000_001));
    assert!(
        ran.is_ok && ran.out.contains("You 0, engine 0"),
        "{}",
        ran.err
    );
}

#[test]
fn contradictory_terms_are_refused() {
    for (flags, words) in [
        (
            "--strategy greedy --mistake-rate 0.5",
            "--mistake-rate needs",
        ),
        ("--min 5 --max -5", "min 5 is above max -5"),
        ("1 2 --max 5", "--min and --max"),
        ("1 2 --length 5", "--length"),
    ] {
        let ran = run(&format!("play {flags}"), "");
        assert!(!ran.is_ok && ran.err.contains(words), "{ran:?}");
    }
}

#[test]
fn a_match_resumes_when_its_server_is_replaced() {
    let terms = ["play", "--length=8", "--seed=1", "--strategy=random"];
    let server = Server::start(&[]);
    let address = server.address.clone();
    let mut command = coinrow();
    command
        .args(terms)
        .args(["--server", &address])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut output) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()),
    );
    let mut transcript = String::new();
    writeln!(input, "l").unwrap();
    while !transcript.contains("The engine takes") {
        assert!(output.read_line(&mut transcript).unwrap() > 0);
    }

    drop(server);
    writeln!(input, "r\nr\nl").unwrap();
    let _replacement = Server::start(&["--listen", &address]);
    output.read_to_string(&mut transcript).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(transcript, run(&terms.join(" "), "l\nr\nr\nl\n").out);
}

#[test]
fn the_strategy_may_be_called_the_opponent_as_in_the_arena() {
    let play = |flag: &str| run(&format!("play --seed 3 {flag} greedy"), "l\nl\n");
    assert!(play("--opponent").is_ok && play("--opponent") == play("--strategy"));
}
