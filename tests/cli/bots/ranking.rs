//! Several bots in one run.

use std::fs::{self, File};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{GREEDY, arena, bot, json_lines, report, send, sentences};
use crate::support::process::eventually;

#[test]
fn bots_are_ranked_by_their_own_reports_and_those_that_fail_come_last() {
    let (greedy, lefty) = (bot(GREEDY), bot("echo l"));
    let twin = bot(&format!(":; {GREEDY}"));
    // It repeats a move only after some of its matches have been recorded.
    let doubler = bot(r#"n=$((n + 1)); [ $n = 50 ] && printf "l\nl\n" || echo l"#);
    let given = ["false", &lefty, "./no-such-bot", &doubler, &greedy, &twin];
    let command = || {
        let mut command = arena(given[0], "-n 300");
        command.args(given[1..].iter().flat_map(|it| ["--bot", it]));
        command
    };
    let folder = TempDir::new().unwrap();
    let (found, status) = report(command().arg("--record=games").current_dir(&folder));
    let ranking = found["ranking"].as_array().unwrap();
    let players = Vec::from_iter(ranking.iter().map(|it| it["player"].as_str().unwrap()));
    assert_eq!(
        players,
        [&greedy, &twin, &lefty, "false", "./no-such-bot", &doubler]
    );
    assert_eq!(status, 1);
    for (key, alone) in report(&mut arena(&lefty, "-n 300")).0.as_object().unwrap() {
        assert_eq!(&ranking[2][key], alone);
    }
    let kinds = Vec::from_iter(ranking[3..].iter().map(|it| &it["failures"][0]["kind"]));
    assert_eq!(kinds, ["crash", "crash", "extraAnswer"]);
    let verdicts = found["gaps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["verdict"]);
    assert_eq!(Vec::from_iter(verdicts), ["undecided", "better"]);

    let ranks = Value::from_iter(ranking.iter().map(|it| it["rank"].clone()));
    assert_eq!(ranks, json!([1, 1, 3, null, null, null]));
    assert!(ranking[3..].iter().all(|it| it.get("pointsLost").is_none()));

    let records = json_lines(&folder.path().join("games"));
    assert!(records.len() == 900 && records.iter().all(|it| it["player"] != doubler));
    let text = sentences(&mut command());
    assert!(
        text.contains("share first place")
            && text.contains("false is not ranked: 6 matches failed"),
        "{text}"
    );
}

#[test]
fn a_ranking_in_which_every_bot_finishes_succeeds_and_takes_no_baseline() {
    let mut command = arena(&bot("echo l"), "-n 300");
    command.args(["--bot", &bot(GREEDY)]);
    assert!(sentences(&mut command).contains("is first, clearly ahead of"));
    assert_eq!(report(&mut command).1, 0);
    assert_eq!(
        command
            .args(["--baseline", "cat"])
            .output()
            .unwrap()
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn bots_with_equal_scores_share_a_rank_however_large_the_numbers() {
    let folder = TempDir::new().unwrap();
    // On this row, taking the left end wins one point more than the right, and the size hides that from a float.
    fs::write(
        folder.path().join("rows"),
        "500000000000000001 500000000000000000",
    )
    .unwrap();
    let mut command = arena(&bot("echo r"), "--file rows");
    for body in ["echo l", "echo right", "echo left", "echo L"] {
        command.args(["--bot", &bot(body)]);
    }
    let text = sentences(command.current_dir(&folder));
    assert!(text.starts_with("3 bots share first place."), "{text}");
    let (found, _) = report(&mut command);
    let ranks = found["ranking"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["rank"]);
    assert_eq!(Vec::from_iter(ranks), [1, 1, 1, 4, 4]);

    fs::write(
        folder.path().join("rows"),
        "[1000000000000000000, 1]\n[5, 1]",
    )
    .unwrap();
    let mut command = arena(&bot("echo r"), "--file rows");
    command.args([
        "--bot",
        &bot("[ $1 = 5 ] && echo r || echo l"),
        "--bot",
        &bot("echo l"),
    ]);
    let best = &report(command.current_dir(&folder)).0["ranking"][0];
    assert_eq!(best["player"], bot("echo l"));
}

#[tokio::test]
async fn an_interrupted_ranking_has_the_standings_on_the_rows_that_all_have_finished() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    let command = |flags: &str| {
        let mut command = arena(&bot("echo l"), flags);
        command.args(["--bot", "./typo", "--bot", &bot(GREEDY)]);
        command.current_dir(&folder);
        command
    };
    let mut endless = command("-n 4000000000 --record games --json");
    endless
        .stdout(Stdio::piped())
        .stderr(File::create(path("errors")).unwrap());
    let child = endless.spawn().unwrap();
    eventually(|| fs::metadata(path("games")).is_ok_and(|it| it.len() > 10_000)).await;
    assert!(
        fs::read_to_string(path("errors"))
            .unwrap()
            .contains("cannot start ./typo")
    );
    send("INT", &child);

    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    let finished = found["ranking"][0]["finished"].as_u64().unwrap();
    assert!(finished.is_multiple_of(2) && json_lines(&path("games")).len() as u64 == 2 * finished);
    let (whole, _) = report(&mut command(&format!("-n {finished}")));
    assert_eq!(found["gaps"], whole["gaps"]);
    for key in [
        "rank",
        "player",
        "finished",
        "first",
        "second",
        "pointsLost",
    ] {
        for place in 0..3 {
            assert_eq!(found["ranking"][place][key], whole["ranking"][place][key]);
        }
    }
}

#[test]
fn a_bot_is_not_blamed_for_the_opponents_faults() {
    let mut command = arena(&bot("echo l"), "-n 1 --opponent-bot false");
    let text = sentences(command.args(["--bot", &bot("echo r")]));
    assert_eq!(
        text.matches("the opponent failed 1 match against it")
            .count(),
        2,
        "{text}"
    );
}

#[test]
fn each_author_sees_a_time_a_mistake_and_the_figures_of_the_matches_that_finished() {
    let folder = TempDir::new().unwrap();
    let script = |name: &str, body: &str| {
        fs::write(folder.path().join(name), bot(body)).unwrap();
    };
    script("lefty", "echo l");
    script(
        "shaky",
        &format!("[ $# = 4 ] && [ $1 = 8 ] && exit 1; {GREEDY}"),
    );
    fs::write(folder.path().join("rows"), "1 5 233 7\n8 15 3 7\n1 9").unwrap();
    let mut command = arena("sh lefty", "--file rows");
    let text = sentences(command.args(["--bot", "sh shaky"]).current_dir(&folder));
    for words in [
        "a move  bot",
        "s  sh lefty",
        "not ranked",
        "s  sh shaky (on the 5 matches that it finished)",
        "sh lefty, on the row 3 7:   It played left (3), which loses 4 points. Better is right (7).",
        "sh shaky, on the row 1 5 233 7:   It played right (7), which loses 222 points.",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
}

#[test]
fn an_opponents_extra_answer_takes_every_record_and_is_blamed_on_no_bot() {
    let folder = TempDir::new().unwrap();
    let doubler = bot(r#"n=$((n + 1)); [ $n = 50 ] && printf "l\nl\n" || echo l"#);
    let mut command = arena(&bot("echo l"), "-n 100 --record games");
    command.args([
        "--bot",
        &bot("echo r"),
        "--bot",
        &bot(GREEDY),
        "--opponent-bot",
        &doubler,
    ]);
    let output = command.current_dir(&folder).output().unwrap();
    let [text, notes] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(
        text.replace('\n', " ")
            .contains("the opponent gave an extra answer")
    );
    assert!(!notes.contains("is out"), "{notes}");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn records_are_kept_whole_if_they_cannot_be_rewritten() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("out")).unwrap();
    let mover = "sh -c 'while read -r row; do echo l; done; mv out moved; echo l'";
    let mut command = arena(mover, "-n 10 --record out/games --json");
    command.args(["--bot", &bot(GREEDY)]).current_dir(&folder);
    let output = command.output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &found["ranking"][0]["rank"]),
        (Some(1), &json!(1))
    );
    assert!(
        str::from_utf8(&output.stderr)
            .unwrap()
            .contains("cannot rewrite out/games")
    );
    assert_eq!(json_lines(&folder.path().join("moved/games")).len(), 20);
}
