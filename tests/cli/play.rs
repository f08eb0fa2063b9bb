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

#[test]
fn a_match_that_is_left_can_go_on_later() {
    let terms = "play --length 1000 --seat second --strategy random --seed 5";
    let (left, unbroken) = (run(terms, "l\nr\nq\n").out, run(terms, "l\nr\nl\n").out);
    assert!(left.contains("… 983 more …"), "{left}");
    let moves = left.rsplit('\'').nth(1).unwrap();
    let resumed = run(&format!("{terms} --moves {moves}"), "l\n").out;
    assert_eq!(
        resumed.split_once("ply  player").unwrap().1,
        unbroken.split_once("ply  player").unwrap().1
    );
}

#[test]
fn contradictory_terms_are_refused() {
    for (flags, words) in [
        ("--strategy greedy --mistake-rate 0.5", "mistake_rate"),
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
