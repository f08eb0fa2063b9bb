//! `coinrow predict` and `coinrow review`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::run;
use crate::support::process::{Server, coinrow};
use crate::support::rows;

#[test]
fn a_row_can_be_typed_or_pasted() {
    let answer = "First player wins, 3 to -5.\nBest move for first: right (3); left (-5) loses 8 points.\nParity plan: taking every other number from the right leads by at least 8.\n";
    for row in [
        "-5 3",
        "-5,3",
        "-5, 3",
        "[-5,3]",
        "nums = [-5, 3]",
        "Input: piles = [-5,3];",
        "-5 3 --method linear",
    ] {
        assert_eq!(run(&format!("predict {row}"), "").out, answer, "{row}");
    }
    let draw = "A draw, 1 to 1. LeetCode 486 counts that as a win for the first player.\n";
    assert!(run("predict 1 1", "").out.starts_with(draw));
    let later = run("predict 3 1 2 --moves R", "").out;
    assert!(later.starts_with("A draw, 3 to 3.\n"), "{later}");
    assert_eq!(
        run("predict abc", "").err,
        "error: \"abc\" is not a number\n"
    );
    assert!(
        run("predict 1 2 --moves LX", "")
            .err
            .contains("'X' is not a move")
    );
}

#[test]
fn moves_line_and_table() {
    let expected = "\
Second player wins, 234 to 12.
Best move for second: right (233); left (1) loses 228 points.
Best line: RRL, in which second takes 233, 1, and first takes 5.

Cell (i, j) is how far ahead the player to move finishes on the remaining
numbers i to j, which are a[i] to a[j]. Brackets mark the best line.

  dp[i][i] = a[i]
  dp[i][j] = max(a[i] - dp[i+1][j], a[j] - dp[i][j-1])

     j │    0     1     2
  a[j] │    1     5   233
i a[i] ┼──────────────────
0    1 │   [1]   [4] [229]
1    5 │          5   228
2  233 │              233

  left:  1 - dp[1][2] = 1 - 228 = -227
  right: 233 - dp[0][1] = 233 - 4 = 229

So right is better by 456, and left loses half of that, 228 points, because each
point that one player loses, the other gains.
";
    assert_eq!(
        run("predict 1 5 233 7 --moves R --line --table", "").out,
        expected
    );
}

#[test]
fn a_wide_table_and_a_long_line_fit_80_columns() {
    let row: String = rows::shaped("random", 40, 1)
        .iter()
        .map(|number| format!("{number} "))
        .collect();
    let out = run(&format!("predict {row} --line --table"), "").out;
    assert!(out.lines().all(|line| line.chars().count() <= 80), "{out}");
    let cells = out
        .lines()
        .filter(|line| line.contains('│') && !line.contains('j'));
    assert_eq!(
        cells.map(|line| line.matches('[').count()).sum::<usize>(),
        40
    );
}

#[test]
fn each_row_gets_a_result_or_an_error_in_order() {
    let ran = run(
        "predict --json",
        "1 5 233 7\n\n1 x\n[]\n{\"nums\":[1,5,2],\"moves\":[\"SIDE_LEFT\"],\"id\":7}\n",
    );
    let lines: Vec<Value> = ran
        .out
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        lines[0]["finalScores"],
        json!({"first": "234", "second": "12"})
    );
    assert_eq!(
        lines[1],
        json!({"error": {"line": 3, "message": "\"x\" is not a number"}})
    );
    assert_eq!(lines[2]["error"]["line"], 4);
    assert_eq!(lines[3]["toMove"], "PLAYER_SECOND");
    assert_eq!(
        (lines.len(), ran.is_ok, &*ran.err),
        (4, false, "error: 2 of 4 rows failed\n")
    );
}

#[test]
fn a_server_gives_the_same_output() {
    let server = Server::start(&[]);
    let line = |seed| format!("{:?}\n", rows::shaped("tie-rich", seed as usize % 9, seed));
    let file: String = (0..5000)
        .map(line)
        .chain(["oops\n4 4 9\n".into()])
        .collect();
    for command in [
        "predict --json --line",
        "predict --moves RL --table",
        "predict 1 5 2",
        "review 1 5 2 --moves RL",
        "review 1 --moves LL",
    ] {
        assert_eq!(
            run(&format!("{command} --server {}", server.url()), &file),
            run(command, &file),
            "{command}"
        );
    }
}

#[test]
fn a_row_too_large_for_the_server_fails_alone_but_is_solved_here() {
    let server = Server::start(&["--max-row-length=5"]);
    let file = format!("5 5\n{}\n5 5 5 5 5 5\n5 5\n", "5 ".repeat(1_000_001));
    let ran = run(&format!("predict --server {}", server.address), &file);
    assert!(
        ran.out.starts_with("line 1: A draw") && ran.out.contains("\nline 4: A draw"),
        "{ran:?}"
    );
    assert!(
        ran.err.contains("line 2: message: ") && ran.err.contains("line 3: nums: 6 numbers"),
        "{ran:?}"
    );
    assert!(
        run("predict", &file)
            .out
            .contains("line 2: First player wins, 2500005 to 2500000.")
    );
}

#[test]
fn a_server_that_is_not_there_is_one_line() {
    let url = Server::start(&[]).url();
    let ran = run(&format!("predict 1 --server {url}"), "");
    assert!(
        !ran.is_ok
            && ran.err.lines().count() == 1
            && ran.err.contains(&format!("cannot connect to {url}"))
    );
}

#[test]
fn answers_stream_and_a_closed_pipe_ends_it_quietly() {
    let server = Server::start(&[]);
    for flags in [vec![], vec!["--server", &server.address]] {
        let mut command = coinrow();
        command
            .arg("predict")
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let (mut input, mut first, mut err) =
            (child.stdin.take().unwrap(), String::new(), String::new());
        writeln!(input, "1 5 2").unwrap();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut first)
            .unwrap();
        assert!(first.starts_with("line 1: Second player wins"));
        while writeln!(input, "1 5 2").is_ok() {}
        child
            .stderr
            .take()
            .unwrap()
            .read_to_string(&mut err)
            .unwrap();
        assert_eq!((child.wait().unwrap().success(), &*err), (true, ""));
    }
}

#[test]
fn errors_and_notes_stay_in_order_with_the_answers() {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in"), folder.path().join("out"));
    std::fs::write(&input, "7 1\n1 x\n# a comment\n1 1\n").unwrap();
    let both = std::fs::File::create(&output).unwrap();
    let mut command = coinrow();
    command.args(["predict", "--file"]).arg(input);
    command.stdout(both.try_clone().unwrap()).stderr(both);
    assert!(!command.status().unwrap().success());
    let text = std::fs::read_to_string(output).unwrap();
    let starts: Vec<&str> = text.lines().map(|line| &line[..6]).collect();
    assert_eq!(starts, ["line 1", "error:", "note: ", "line 4", "error:"]);
}

#[test]
fn review_marks_mistakes_and_charts_the_margin() {
    let expected = "\
Row: 1  5  233  7
ply  player  side   number  margin
  0  first   right       7    -222  mistake: loses 222 points
     The ends were 1 and 7; left (1) would have kept the margin at +222.
  1  second  left        1    +234  mistake: loses 228 points
     The ends were 1 and 233; right (233) would have kept the margin at -222.

A swing of 444 in the margin is 222 points lost, because each point that one
player loses, the other gains.

The margin with perfect play, move by move. Above 0, first is ahead.
+234 │███   ███
     │███   ███
     │███   ███
     │███   ███
   0 ┼─────────
     │   ███
     │   ███
     │   ███
-222 │   ███

Unfinished: first has 7, second has 1.
First:  1 mistake in 1 move, 222 points lost.
Second: 1 mistake in 1 move, 228 points lost.
";
    assert_eq!(run("review 1 5 233 7 --moves RL", "").out, expected);
    assert_eq!(run("review --moves rl", "1\n5\n233\n7\n").out, expected);
    assert_eq!(
        run("review --file -", r#"{"nums":[1,5,233,7],"moves":[2,1]}"#).out,
        expected
    );
    let json = run("review 1 5 233 7 --moves RL --json", "").out;
    assert!(
        json.lines().count() == 3 && json.lines().last().unwrap().starts_with(r#"{"summary":"#)
    );
    assert!(
        run("review 0 0 --moves LL", "")
            .out
            .contains("0 ┼─────────\n")
    );
    assert!(run("review 2305843009213693952 0 --moves RL", "").is_ok);
}

#[test]
fn colour_follows_the_environment() {
    let has_colour = |variables: &[(&str, &str)]| {
        coinrow()
            .args(["predict", "1"])
            .envs(variables.to_vec())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
    assert!(!has_colour(&[]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_row_is_solved_in_little_address_space_however_many_cores_there_are() {
    let script = r#"ulimit -v 262144; seq 4000000 | "$0" predict --format single"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_coinrow")]);
    let output = shell.env("TOKIO_WORKER_THREADS", "64").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn a_files_name_may_start_like_a_negative_number() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("-1.txt"), "-5,3").unwrap();
    for args in [
        "predict --file -1.txt",
        "predict -f -1.txt",
        "predict --json -5,3",
        "arena -f -1.txt --record -2.jsonl",
    ] {
        let output = coinrow()
            .args(args.split(' '))
            .current_dir(&folder)
            .output();
        assert!(output.unwrap().status.success(), "{args}");
    }
    assert!(folder.path().join("-2.jsonl").exists());
}
