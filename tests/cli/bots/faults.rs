//! Programs that misbehave. No move is ever counted that the program did not choose.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

use super::{GREEDY, arena, bot, decisions, json_lines, report};

/// A move that is as good as random, so that an answer to another question soon shows.
const SCRAMBLED: &str =
    "if [ $((($1 * 7 + $last * 13 + $#) / 3 % 2)) = 0 ]; then m=L; else m=R; fi";

fn scrambled(row: &[i64]) -> char {
    let mixed = row[0] * 7 + row[row.len() - 1] * 13 + row.len() as i64;
    ['L', 'R'][(mixed / 3 % 2) as usize]
}

/// A bot that now and then does one of `slips` in place of printing `$m`. Where it does so follows
/// from the row alone, or from how many questions it has been asked too.
fn erratic_bot(rng: &mut Rng, slips: &[&str], one_in: usize) -> String {
    let memory = rng.u8(..2);
    let salt = rng.u32(..10_000);
    let dice = format!(
        "n=$((n + {memory})); d=$((($1 * 7919 + $last * 104729 + $# * 613 + n * 4241 + {salt}) % 10007 % {one_in}))"
    );
    let cases: String = (0..)
        .zip(slips)
        .map(|(face, slip)| format!("{face}) {slip};; "))
        .collect();
    bot(&format!(
        "{SCRAMBLED}; {dice}; case $d in {cases}*) echo $m;; esac"
    ))
}

#[test]
fn every_move_that_is_counted_is_the_one_that_the_bot_chose() {
    const REPEATS: [&str; 3] = [
        "echo $m; echo $m",
        r#"printf "$m\n$m\n""#,
        "echo $m; sleep 0.01; echo $m",
    ];
    const OTHER_SLIPS: [&str; 6] = [
        ":",
        "sleep 0.02; echo $m",
        "sleep 0.4; echo $m",
        "exit 3",
        "echo junk",
        "echo junk; echo $m",
    ];
    let check = |seed: u64| {
        let mut rng = Rng::with_seed(seed);
        let mut slips = rng.choose_multiple(OTHER_SLIPS, seed as usize % 4);
        // One repeat that a skip cancels at once cannot be seen, so a bot that repeats does so often.
        let repeats = seed.is_multiple_of(3) || slips.is_empty();
        if repeats {
            slips.extend(REPEATS);
        }
        let program = erratic_bot(&mut rng, &slips, 40);
        let jobs = [1, 2, 7][rng.usize(..3)];
        let flags = format!(
            "-n 50 --length 2..12 --seed {seed}000 -j {jobs} --move-timeout 300ms --record games"
        );
        let folder = TempDir::new().unwrap();
        let (found, status) = report(arena(&program, &flags).current_dir(&folder));
        let records = json_lines(&folder.path().join("games"));
        let context = format!("{program} {flags}: {found}");
        assert_eq!(found["finished"], records.len(), "{context}");
        assert_eq!(status, i32::from(found["failed"] != 0), "{context}");
        for (row, letter) in records.iter().flat_map(decisions) {
            assert_eq!(letter, scrambled(&row), "{context}");
        }
        if repeats {
            assert_eq!(found["failures"][0]["kind"], "extraAnswer", "{context}");
            assert!(found.get("pointsLost").is_none() && !folder.path().join("games").exists());
        } else {
            assert!(records.len() >= 20, "{context}");
        }
    };
    // Most of the time goes on waiting for timeouts.
    std::thread::scope(|scope| {
        for first in 0..6 {
            scope.spawn(move || (first..36).step_by(6).for_each(check));
        }
    });
}

#[test]
fn output_with_no_question_open_spoils_the_run_whenever_it_comes() {
    for (body, words) in [
        (r#"printf "l\nl\n""#, r#"wrote "l" when no question"#),
        (r#"printf "l\nscore 5\n""#, r#"wrote "score 5" when"#),
        (r#"printf "l\n\n""#, "wrote an empty line when"),
        // From its second answer on, it is one behind. Only the count at the end can show that.
        (
            "n=$((n + 1)); [ $n = 2 ] && echo l; sleep 0.05; echo l",
            "one line for each line read",
        ),
    ] {
        let folder = TempDir::new().unwrap();
        let mut command = arena(&bot(body), "-n 2 --length 6 --record games");
        let (found, status) = report(command.current_dir(&folder));
        let failure = &found["failures"][0];
        assert_eq!((status, &failure["kind"]), (1, &json!("extraAnswer")));
        assert!(
            failure["message"].as_str().unwrap().contains(words),
            "{found}"
        );
        assert!(found.get("pointsLost").is_none() && !folder.path().join("games").exists());
    }
}

#[test]
fn a_farewell_after_the_end_of_the_input_is_harmless() {
    let program = "sh -c 'while read -r row; do echo l; done; echo goodbye'";
    assert_eq!(report(&mut arena(program, "-n 4")).1, 0);
}

#[test]
fn a_bot_that_takes_each_read_for_one_question_works_at_any_concurrency() {
    let program = r#"sh -c 'while [ "$(dd bs=4096 count=1 2> /dev/null)" ]; do echo l; done'"#;
    for flags in ["", "-c 8 --protocol json"] {
        let (found, status) = report(&mut arena(program, &format!("-n 16 --length 8 {flags}")));
        assert_eq!((status, &found["finished"]), (0, &json!(16)));
    }
}

#[test]
fn a_program_that_answers_once_and_exits_is_started_only_a_dozen_times() {
    for flags in ["", "-c 32 --protocol json", "--length 2..3"] {
        let folder = TempDir::new().unwrap();
        let program = "sh -c 'echo >> starts; read -r row; echo l'";
        let (found, status) = report(arena(program, flags).current_dir(&folder));
        assert_eq!((status, &found["ending"]), (1, &json!("failing")));
        assert_eq!(fs::read(folder.path().join("starts")).unwrap().len(), 12);
    }
}

#[test]
fn a_launchers_banner_is_shown_from_its_first_line_that_has_text() {
    let npm = r#"sh -c 'echo; sleep 0.05; echo "> bot@1.0.0 start"; cat > /dev/null'"#;
    let (found, _) = report(&mut arena(npm, "-n 1"));
    let message = found["failures"][0]["message"].as_str().unwrap();
    assert!(message.contains("then \"> bot@1.0.0 start\""), "{message}");
}

#[test]
fn a_move_that_comes_before_the_only_question_is_not_its_answer() {
    let program = "sh -c 'sleep 0.5; echo l; while read -r row; do sleep 0.05; echo r; done'";
    let (found, status) = report(&mut arena(program, "--protocol json -n 1 --length 2"));
    assert_eq!(
        (status, &found["failures"][0]["kind"]),
        (1, &json!("extraAnswer"))
    );
}

#[test]
fn a_flood_of_moves_stops_the_run_at_once_with_no_rating() {
    for flag in ["--bot", "--baseline", "--opponent-bot"] {
        let output = crate::support::process::coinrow()
            .args(["arena", "-n", "4000000000", flag, "yes left"])
            .output()
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        let role = flag.trim_start_matches('-').replace("-bot", "");
        assert!(
            error.contains(&format!("the {role} gave an extra answer")),
            "{error}"
        );
        // Only the bot of a failed baseline has figures.
        let text = String::from_utf8(output.stdout).unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(text.is_empty(), flag != "--baseline", "{text}");
        assert!(!text.contains("yes left"), "{text}");
    }
}

#[test]
fn each_fault_fails_only_the_match_that_was_being_asked_about() {
    // Of these 40 matches, just one is ever asked about a row of 20 numbers that starts with 6 29.
    for (fault, kind, words) in [
        ("exit 7", "crash", "exit status: 7"),
        ("echo sideways", "notAMove", "\"sideways\""),
        (
            "while :; do printf 0123456789; done",
            "endlessLine",
            "without ending",
        ),
        ("sleep 100", "timeout", "still busy"),
        (":", "timeout", "printed nothing"),
        ("sleep 100 & exit 7", "crash", "exit status: 7"),
    ] {
        let body = format!(
            r#"if [ "$# $1 $2" = "20 6 29" ]; then echo "oh no" >&2; {fault}; else {GREEDY}; fi"#
        );
        let (found, status) = report(&mut arena(&bot(&body), "-n 40 --seed 35 --move-timeout 1s"));
        assert_eq!(
            (status, &found["finished"], &found["failed"]),
            (1, &json!(39), &json!(1))
        );
        let failure = &found["failures"][0];
        assert_eq!(
            (&failure["kind"], &failure["seed"]),
            (&json!(kind), &json!(42))
        );
        assert_eq!(
            (&failure["nums"][1], &failure["stderr"]),
            (&json!(29), &json!(["oh no"]))
        );
        assert!(
            failure["message"].as_str().unwrap().contains(words),
            "{failure}"
        );
    }
}

#[test]
fn neither_start_up_nor_waiting_in_line_counts_against_the_timeout() {
    let slow = "sh -c 'sleep 2; while read -r row; do sleep 0.05; echo l; done'";
    let (found, status) = report(&mut arena(
        slow,
        "-n 80 -c 80 --protocol json --length 2 --min 5 --max 5 --move-timeout 1s",
    ));
    assert_eq!((status, &found["finished"]), (0, &json!(80)));
}

#[test]
fn a_program_that_was_ready_when_first_asked_has_time_to_start_again() {
    let slow = |crash| format!("sh -c 'sleep 2; while read -r row; do {crash} echo l; done'");
    let opponent = slow("[ $n ] && [ ! -e crashed ] && touch crashed && exit 3; n=1;");
    let folder = TempDir::new().unwrap();
    let mut command = arena(&slow(""), "-n 6 -c 1 --length 4 --move-timeout 500ms");
    let (found, _) = report(
        command
            .args(["--opponent-bot", &opponent])
            .current_dir(&folder),
    );
    assert_eq!(
        (&found["finished"], &found["failed"]),
        (&json!(5), &json!(1))
    );
}

#[test]
fn a_broken_bot_stops_the_run_early() {
    for broken in [
        "false".into(),
        bot("echo $1"),
        bot("printf \"\\033[2J\\n\""),
    ] {
        let output = arena(&broken, "-n 100000 -c 1").output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            text.contains("stopped early, because every match was failing"),
            "{text}"
        );
        assert!(output.status.code() == Some(1) && !text.contains('\u{1b}'));
    }
    for (command, flags, words) in [
        ("./no-such-bot", "", "the bot: cannot start ./no-such-bot"),
        ("sh -c 'echo", "", "quote"),
        ("cat", "--length 10001", "the limit is 10000"),
        ("cat", "--strategy random", "cannot be used with"),
    ] {
        let output = arena(command, flags).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8(output.stderr).unwrap().contains(words)
        );
    }
}

#[test]
fn a_program_that_cannot_start_is_told_why_and_leaves_no_record_file() {
    let folder = TempDir::new().unwrap();
    for (name, text, mode) in [
        ("good", "#!/bin/sh\n", "755"),
        ("crlf", "#!/bin/sh\r\n", "755"),
        ("crlf-env", "#!/usr/bin/env sh\r\n", "755"),
        ("orphan", "#!/no/such/shell\n", "755"),
        ("plain", "#!/bin/sh\n", "644"),
    ] {
        // A file cannot be run while it is open for writing. If this process opened it, a process
        // that another test is starting could hold it open for longer.
        let script = r#"printf %s "$1" > "$0" && chmod "$2" "$0""#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, name, text, mode]);
        assert!(shell.current_dir(&folder).status().unwrap().success());
    }
    for (command, words) in [
        ("good", "write ./good"),
        ("./crlf", "(CRLF)"),
        ("./crlf-env", "(CRLF)"),
        ("./orphan", "#!/no/such/shell, names an interpreter"),
        ("./plain", "chmod +x ./plain"),
        ("~/bot", "$HOME"),
        ("SPEED=1 ./good", "put env before it"),
        ("sh ~/bot", "$HOME"),
        ("./good", "must answer every line"),
    ] {
        let output = arena(command, "--json --record games")
            .current_dir(&folder)
            .output()
            .unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(1) && said.contains(words),
            "{said}"
        );
        assert!(!folder.path().join("games").exists());
    }
}

#[test]
fn a_first_answer_that_never_comes_is_put_down_to_its_true_cause() {
    let check = |program: &str, words: &str| {
        let (found, _) = report(&mut arena(program, "-n 1 --move-timeout 100ms"));
        let message = found["failures"][0]["message"].as_str().unwrap();
        assert!(message.contains(words), "{message}");
        for cause in ["flush", "buffers its input"] {
            assert_eq!(message.contains(cause), words.contains("flush"));
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| check("sleep 100", "still starting"));
        scope.spawn(|| check("sh -c 'cat > /dev/null; echo l'", "must flush"));
        scope.spawn(|| check(&bot("printf left"), "did not end the line"));
    });
}
