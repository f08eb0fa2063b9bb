//! Several bots in one run.

use serde_json::json;
use tempfile::TempDir;

use super::{GREEDY, arena, bot, json_lines, report, sentences};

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

    let records = json_lines(&folder.path().join("games"));
    assert!(records.len() == 900 && records.iter().all(|it| it["player"] != json!(doubler)));
    let text = sentences(&mut command());
    assert!(
        text.contains("share first place") && text.contains("false failed 6 matches"),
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
