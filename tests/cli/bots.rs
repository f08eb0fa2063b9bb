//! `coinrow arena` with users' programs, which here are shell scripts.
#![cfg(unix)]

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run;
use crate::support::process::{Server, coinrow, eventually};
use crate::support::rows;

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

#[test]
fn a_program_is_rated_alike_at_any_concurrency_here_or_on_a_server() {
    let (built_in, _) = report(coinrow().args(["arena", "-n", "101"]));
    let (first, status) = report(&mut arena(&bot(GREEDY), "-n 101"));
    assert_eq!(
        (status, &first["finished"], &first["decisions"]),
        (0, &json!(101), &json!(960))
    );
    for key in [
        "pointsLost",
        "mistakes",
        "worstDecisions",
        "first",
        "second",
    ] {
        assert_eq!(first[key], built_in[key]);
    }
    let server = Server::start(&[]);
    for flags in [
        "-c 1".into(),
        "-c 4000000000 -j 3".into(),
        format!("--server {}", server.url()),
    ] {
        assert_eq!(
            report(&mut arena(&bot(GREEDY), &format!("-n 101 {flags}"))).0,
            first
        );
    }
    assert_eq!(
        server.metric(r#"matches_ended_total{ending="finished"}"#),
        101
    );
}

#[test]
fn a_greedy_bots_smallest_mistake_is_four_numbers_under_ten() {
    for seed in 1..=25 {
        let flags = format!("-n 2 --length 40 --max 1000000 --seed {seed}");
        let smallest = &report(&mut arena(&bot(GREEDY), &flags)).0["smallestMistake"];
        let nums: Vec<i64> = serde_json::from_value(smallest["nums"].clone()).unwrap();
        assert!(
            nums.len() == 4 && nums.iter().all(|number| (1..10).contains(number)),
            "{nums:?}"
        );
        let values = rows::solve(&rows::position(&nums)).advice.unwrap().values;
        let greedy = if nums[0] >= nums[3] {
            values.left
        } else {
            values.right
        };
        assert!(greedy.points_lost > 0 && smallest["pointsLost"] == greedy.points_lost);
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
        "-n 80 -c 80 --length 2 --min 5 --max 5 --move-timeout 1s",
    ));
    assert_eq!((status, &found["finished"]), (0, &json!(80)));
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
            text.contains("Stopped early, because every match was failing"),
            "{text}"
        );
        assert!(output.status.code() == Some(1) && !text.contains('\u{1b}'));
    }
    for (command, flags, words) in [
        ("./no-such-bot", "", "--bot: cannot start ./no-such-bot"),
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
fn a_comparison_stops_when_it_is_clear_and_sets_the_exit_status() {
    let (greedy, lefty) = (bot(GREEDY), bot("echo l"));
    for (new, old, verdict, exit) in [
        (&greedy, &lefty, "better", 0),
        (&lefty, &greedy, "worse", 3),
        (&greedy, &greedy, "undecided", 0),
    ] {
        let [(found, status), (again, _)] = ["-c 1", "-c 50"]
            .map(|flag| report(arena(new, flag).args(["-n", "200", "--baseline", old])));
        assert_eq!((&found["verdict"], status), (&json!(verdict), exit));
        assert_eq!(found["finished"] == 200, verdict == "undecided");
        assert_eq!(found["difference"], again["difference"]);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn however_the_arena_ends_its_records_are_whole_and_no_bot_is_left() {
    for signal in ["INT", "TERM", "KILL"] {
        let folder = TempDir::new().unwrap();
        // The bot's own child ignores signals and never reads.
        let stubborn = r#"sh -c 'trap "" INT TERM HUP; sleep 1000 & echo $! $$ > pids; while read -r row; do echo l; done; wait'"#;
        let mut command = arena(stubborn, "-n 4000000000 --record games --move-timeout 1s");
        let child = command
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
        eventually(|| read("games").lines().count() > 10).await;
        let kill = format!("kill -s {signal} {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();

        let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let games = read("games");
        assert!(
            games
                .lines()
                .all(|line| serde_json::from_str::<Value>(line).is_ok())
        );
        if signal != "KILL" {
            assert!(text.starts_with(&format!("Matches: {} finished", games.lines().count())));
            assert!(text.contains("Interrupted") && text.contains("Points lost per match"));
        }
        for pid in read("pids").split_whitespace() {
            let status = || fs::read_to_string(format!("/proc/{pid}/status"));
            eventually(|| status().map_or(true, |it| it.contains("zombie"))).await;
        }
    }
}

#[test]
fn records_are_never_overwritten_and_review_agrees_with_them() {
    let folder = TempDir::new().unwrap();
    let record = || {
        arena(&bot(GREEDY), "-n 6 --record games")
            .current_dir(&folder)
            .output()
            .unwrap()
    };
    assert!(record().status.success());
    let games = fs::read_to_string(folder.path().join("games")).unwrap();
    assert!(
        String::from_utf8(record().stderr)
            .unwrap()
            .contains("games already exists")
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("games")).unwrap(),
        games
    );

    let reviews = run("review --file - --json", &games).out;
    assert_eq!(reviews.lines().count(), 6 * 21);
    for (game, summary) in games.lines().zip(reviews.lines().skip(20).step_by(21)) {
        let [game, summary]: [Value; 2] =
            [game, summary].map(|line| serde_json::from_str(line).unwrap());
        let seat = game["seat"].as_str().unwrap();
        assert_eq!(
            summary["summary"][seat]["pointsLost"],
            game["pointsLost"].to_string()
        );
        let by_seed = format!(
            "review --json --seed {} --length 20 --moves {}",
            game["seed"],
            game["moves"].as_str().unwrap()
        );
        assert!(reviews.contains(&run(&by_seed, "").out));
    }
}
