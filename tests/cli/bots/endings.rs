//! What the end of a program shows, and how long the report waits for it.

use std::fs::{self, File};
use std::thread;

use serde_json::Value;
use tempfile::TempDir;

use super::{arena, bot, json_lines, report, send};
use crate::support::process::eventually;

/// The start of a loop that ends with its input, and of one that does not.
const LOOPS: [&str; 2] = ["while read -r row; do", "while :; do read -r row;"];

#[test]
fn a_bot_that_misses_the_end_of_its_input_is_rated_and_ended() {
    let (sound, _) = report(&mut arena(&bot("echo l"), "-n 2 --length 4"));
    for pause in ["", "sleep 0.3;"] {
        let program = format!("sh -c '{} {pause} echo l; done'", LOOPS[1]);
        let output = arena(&program, "-n 2 --length 4 --json").output().unwrap();
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.success() && found["pointsLost"] == sound["pointsLost"]);
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(
            notes.contains("kept writing moves") && !notes.contains("waiting"),
            "{notes}"
        );
    }
}

#[test]
fn such_a_bot_fails_only_the_match_in_which_it_has_a_fault() {
    let slip = "[ -e slipped ] && echo l || { touch slipped; echo junk; }";
    let folder = TempDir::new().unwrap();
    let mut command = arena(&format!("sh -c '{} {slip}; done'", LOOPS[1]), "-n 4");
    let (found, _) = report(command.current_dir(&folder));
    assert!(
        found["finished"] == 3 && found["failures"][0]["kind"] == "notAMove",
        "{found}"
    );
}

#[test]
fn a_bot_that_doubles_any_answer_has_no_rating_however_it_ends() {
    // The two matches have five questions. A slow bot's second move comes once the next is open.
    let fast = r#"[ $n = @ ] && printf "l\nl\n" || echo l"#;
    let slow = "sleep 0.25; echo l; [ $n = @ ] && sleep 0.05 && echo l";
    let check = |start: &str, body: &str| {
        for question in 1..=5 {
            let body = body.replace('@', &question.to_string());
            let program = format!("sh -c '{start} n=$((n + 1)); {body}; done'");
            let (found, status) = report(&mut arena(&program, "-n 2 --length 6"));
            assert_eq!(found["failures"][0]["kind"], "extraAnswer", "{program}");
            assert!(status == 1 && found.get("pointsLost").is_none());
        }
    };
    thread::scope(|scope| {
        for start in LOOPS {
            scope.spawn(move || check(start, fast));
            scope.spawn(move || check(start, slow));
        }
    });
}

#[tokio::test]
async fn the_report_does_not_wait_for_saving_and_a_move_after_it_is_still_an_error() {
    for (farewell, status) in [("touch saved", 0), ("echo l", 1)] {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let saving = format!("until [ -e go ]; do sleep 0.01; done; {farewell}");
        let program = format!("sh -c '{} echo l; done; {saving}'", LOOPS[0]);
        let mut command = arena(&program, "-n 2 --record games");
        command.stdout(File::create(path("report")).unwrap());
        command.stderr(File::create(path("notes")).unwrap());
        let mut child = command.current_dir(&folder).spawn().unwrap();
        let read = |name| fs::read_to_string(path(name)).unwrap();
        eventually(|| read("report").contains("2 finished")).await;
        fs::write(path("go"), "").unwrap();

        assert_eq!(child.wait().unwrap().code(), Some(status));
        assert_eq!(
            read("notes").contains("after the report was printed"),
            status == 1
        );
        assert_eq!(
            [path("saved").exists(), path("games").exists()],
            [status == 0; 2]
        );
    }
}

#[tokio::test]
async fn after_a_signal_a_stuck_bot_has_only_its_move_timeout_and_does_not_hold_the_report() {
    for timeout in ["3s", "1h"] {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let stuck = bot("n=$((n + 1)); [ $n = 30 ] && touch stuck && sleep 1000; echo l");
        let mut command = arena(&stuck, &format!("--move-timeout {timeout} --shrink"));
        command.stdout(File::create(path("report")).unwrap());
        command.stderr(File::create(path("notes")).unwrap());
        let mut child = command.current_dir(&folder).spawn().unwrap();
        eventually(|| path("stuck").exists()).await;
        send("TERM", &child);

        let read = |name| fs::read_to_string(path(name)).unwrap();
        eventually(|| read("report").contains("3 finished")).await;
        if timeout == "1h" {
            send("TERM", &child);
        }
        assert_eq!(child.wait().unwrap().code(), Some(143));
        let notes = read("notes");
        assert!(
            notes.contains("had not answered its last question") && !notes.contains("waiting"),
            "{notes}"
        );
    }
}

#[tokio::test]
async fn a_signal_while_a_slow_bot_is_checked_costs_it_neither_its_rating_nor_its_saving() {
    for (start, end) in [(LOOPS[0], "touch saved"), (LOOPS[1], ":")] {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let think = "n=$((n + 1)); [ $n = 2 ] && sleep 2; [ $n -gt 3 ] && sleep 0.4";
        let program = format!("sh -c '{start} {think}; echo l; done; {end}'");
        let mut command = arena(&program, "-n 2 --length 4 --record games");
        command.stdout(File::create(path("report")).unwrap());
        let mut child = command.current_dir(&folder).spawn().unwrap();
        eventually(|| json_lines(&path("games")).len() == 2).await;
        send("TERM", &child);
        child.wait().unwrap();
        assert!(
            fs::read_to_string(path("report"))
                .unwrap()
                .contains("2 finished")
        );
        assert_eq!(json_lines(&path("games")).len(), 2);
        assert_eq!(path("saved").exists(), start == LOOPS[0]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn records_that_cannot_be_written_do_not_cost_the_report() {
    let output = arena(&bot("echo l"), "--record /dev/full")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        str::from_utf8(&output.stdout)
            .unwrap()
            .contains("the report so far")
    );
    assert!(
        str::from_utf8(&output.stderr)
            .unwrap()
            .contains("cannot write /dev/full")
    );
}
