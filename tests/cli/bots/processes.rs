//! Signals, the terminal, and the end of a program's life.

use std::fs;
use std::process::{Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use super::{arena, bot, report, send};
use crate::support::process::eventually;

#[cfg(target_os = "linux")]
#[tokio::test]
async fn however_the_arena_ends_its_records_are_whole_and_no_bot_is_left() {
    for (signal, status) in [("INT", Some(130)), ("TERM", Some(143)), ("KILL", None)] {
        let folder = TempDir::new().unwrap();
        // The bot's own child ignores signals and never reads.
        let stubborn = r#"sh -c 'trap "" INT TERM HUP; sleep 1000 & echo $! $$ > pids; while read -r row; do echo l; done; touch waiting; wait'"#;
        let mut command = arena(stubborn, "-n 4000000000 --record games");
        let child = command
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap_or_default();
        eventually(|| read("games").lines().count() > 10).await;
        send(signal, &child);
        if signal != "KILL" {
            eventually(|| folder.path().join("waiting").exists()).await;
            send(signal, &child);
        }

        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), status);
        let text = String::from_utf8(output.stdout).unwrap();
        let games = read("games");
        assert!(
            games
                .lines()
                .all(|line| serde_json::from_str::<serde_json::Value>(line).is_ok())
        );
        if signal != "KILL" {
            assert!(text.contains(&format!("Matches: {} finished", games.lines().count())));
            assert!(text.contains("was interrupted") && text.contains("points a match"));
        }
        for pid in read("pids").split_whitespace() {
            let status = || fs::read_to_string(format!("/proc/{pid}/status"));
            eventually(|| status().map_or(true, |it| it.contains("zombie"))).await;
        }
    }
}

#[tokio::test]
async fn time_for_which_the_arena_is_suspended_is_not_held_against_the_bot() {
    let folder = TempDir::new().unwrap();
    // Its second answer waits for the arena to go on.
    let program = bot(
        "n=$((n + 1)); [ $n = 2 ] && touch asked && until [ -e resumed ]; do sleep 0.01; done; echo l",
    );
    let mut command = arena(&program, "-n 2 --move-timeout 2s");
    let child = command
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    eventually(|| folder.path().join("asked").exists()).await;
    send("STOP", &child);
    tokio::time::sleep(Duration::from_millis(2500)).await;
    send("CONT", &child);
    tokio::time::sleep(Duration::from_millis(50)).await;
    fs::write(folder.path().join("resumed"), "").unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test]
async fn a_bot_may_take_long_to_save_its_state_until_ctrl_c_kills_it() {
    for (saving, is_interrupted) in [(7, false), (100, true)] {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let program =
            format!("sh -c 'while read -r row; do echo l; done; sleep {saving}; touch saved'");
        let mut command = arena(
            &program,
            if is_interrupted {
                "-n 2 --shrink"
            } else {
                "-n 2"
            },
        );
        command
            .stdout(Stdio::piped())
            .stderr(fs::File::create(path("notes")).unwrap());
        let child = command.current_dir(&folder).spawn().unwrap();
        let notes = || fs::read_to_string(path("notes")).unwrap();
        eventually(|| notes().contains("waiting up to a minute for the bot")).await;
        if is_interrupted {
            send("INT", &child);
        }
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            output.status.code(),
            Some(if is_interrupted { 130 } else { 0 })
        );
        assert!(
            str::from_utf8(&output.stdout)
                .unwrap()
                .contains("2 finished")
        );
        assert!(!notes().contains("search"));
        assert_eq!(path("saved").exists(), !is_interrupted);
        assert_eq!(notes().contains("the bot was killed"), is_interrupted);
    }
}

#[test]
fn a_launchers_child_has_that_time_too() {
    let folder = TempDir::new().unwrap();
    let launcher = "sh -c 'exec 3<&0; (sleep 0.3; while read -r row; do echo l; done; sleep 0.7; touch saved) <&3 &'";
    let (_, status) = report(arena(launcher, "-n 2").current_dir(&folder));
    assert!(status == 0 && folder.path().join("saved").exists());
}

#[test]
fn a_bot_that_is_stopped_for_using_the_terminal_fails_at_once() {
    // This is what the system sends to a background group, when one of its members reads the terminal.
    let (found, status) = report(&mut arena(
        &bot("kill -s TTIN 0; sleep 100"),
        "--move-timeout 1h",
    ));
    let message = found["failures"][0]["message"].as_str().unwrap();
    assert!(
        status == 1 && message.contains("use the terminal"),
        "{message}"
    );
}

#[test]
fn many_copies_fit_although_the_soft_limit_on_open_files_is_low() {
    let script = r#"ulimit -S -n 64; exec "$0" arena -j 32 -n 64 --bot "$1" --json"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_coinrow"), &bot("echo l")]);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn only_the_process_that_was_rated_saves_its_state_even_behind_a_launcher() {
    let folder = TempDir::new().unwrap();
    let launched = "sh -c '(while read -r row; do echo l; done; echo >> saves); :'";
    for _ in 0..10 {
        let (found, _) = report(arena(launched, "-n 4 --shrink").current_dir(&folder));
        assert!(found.get("smallestMistake").is_some());
    }
    assert_eq!(fs::read(folder.path().join("saves")).unwrap().len(), 10);
}

#[test]
fn no_program_inherits_the_token() {
    let curious = bot("echo token=$COINROW_TOKEN other=$OTHER >&2; echo l");
    let mut command = arena(&curious, "-n 2");
    command.args(["--baseline", &curious, "--opponent-bot", &curious]);
    command.env("COINROW_TOKEN", "s3cret").env("OTHER", "kept");
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(said.contains("token= other=kept") && !said.contains("s3cret"));
}

#[test]
fn every_kill_after_a_fault_is_reported() {
    let program = "sh -c 'read -r row; echo hm; sleep 100'";
    let notes = arena(program, "-n 2").output().unwrap().stderr;
    assert!(
        str::from_utf8(&notes)
            .unwrap()
            .contains("killed 2 times after a fault")
    );
}
