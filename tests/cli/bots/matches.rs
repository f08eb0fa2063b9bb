//! Which matches are played: the JSON protocol, a program as the opponent, and rows from a file.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use coinrow::{Position, Row, Side};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{GREEDY, arena, bot, json_lines, report};
use crate::run;
use crate::support::process::coinrow;

/// A bot that adds each of its questions to a file.
fn logging_bot(file: &str) -> String {
    format!(r#"sh -c 'while read -r line; do echo "$line" >> {file}; echo r; done'"#)
}

#[test]
fn each_json_question_follows_from_the_last_one_with_its_match_number() {
    let folder = TempDir::new().unwrap();
    let mut command = arena(
        &logging_bot("bot"),
        "-n 20 --length 1..9 --min -5 --protocol json",
    );
    command.args(["--opponent-bot", &logging_bot("opponent")]);
    command.args(["--baseline", &bot(GREEDY), "--baseline-protocol", "plain"]);
    assert_eq!(report(command.current_dir(&folder)).1, 0);

    for file in ["bot", "opponent"] {
        let mut last: HashMap<u64, Value> = HashMap::new();
        for question in json_lines(&folder.path().join(file)) {
            let letters = question["moves"].as_str().unwrap();
            let moves: Vec<Side> = letters
                .chars()
                .map(|it| it.to_string().parse().unwrap())
                .collect();
            let row = Row::new(serde_json::from_value(question["nums"].clone()).unwrap());
            let position = Position::after(row.unwrap(), &moves).unwrap();
            let expected = json!({
                "match": question["match"], "seat": position.to_move().unwrap().to_string(),
                "nums": question["nums"], "moves": letters, "remaining": position.remaining(),
                "scores": {"first": position.scores().first, "second": position.scores().second},
            });
            assert_eq!(question, expected);
            match last.insert(question["match"].as_u64().unwrap(), question.clone()) {
                None => assert!(moves.len() < 2),
                Some(before) => {
                    assert_eq!(before["nums"], question["nums"]);
                    assert_eq!(
                        before["moves"].as_str().unwrap().to_owned() + "R",
                        letters[..letters.len() - 1]
                    );
                }
            }
        }
        assert!(last.len() > 10);
    }
}

#[test]
fn each_process_plays_one_whole_match_at_a_time() {
    let folder = TempDir::new().unwrap();
    let mut command = arena(&logging_bot("bot$$"), "-n 40 -j 3 --protocol json");
    command.args(["--opponent-bot", &logging_bot("opponent$$")]);
    command.args(["--baseline", &logging_bot("baseline$$")]);
    assert_eq!(report(command.current_dir(&folder)).1, 0);
    let files: Vec<_> = fs::read_dir(&folder).unwrap().collect();
    assert!(files.len() >= 9);
    for file in files {
        let questions = json_lines(&file.unwrap().path());
        assert!(questions.is_sorted_by_key(|it| it["match"].as_u64()));
    }
}

#[test]
fn standard_error_is_labelled_only_if_several_programs_run() {
    let chatty = bot("echo hello >&2; echo l");
    for (flags, expected) in [
        (&[][..], &["hello"][..]),
        (
            &["--baseline", &chatty],
            &["[baseline] hello", "[bot] hello"],
        ),
        (&["-j2"], &["[bot 1] hello", "[bot 2] hello"]),
    ] {
        let output = arena(&chatty, "-n 4").args(flags).output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        assert_eq!(Vec::from_iter(BTreeSet::from_iter(text.lines())), expected);
    }
}

#[test]
fn a_program_as_the_opponent_plays_and_is_graded_like_the_same_strategy_built_in() {
    let lefty = bot("echo l");
    let (built_in, _) = report(&mut arena(&lefty, "-n 60 --opponent greedy"));
    let (found, status) = report(arena(&lefty, "-n 60").args(["--opponent-bot", &bot(GREEDY)]));
    let (mirror, _) = report(arena(&bot(GREEDY), "-n 60").args(["--opponent-bot", &lefty]));
    assert_eq!(status, 0);
    assert_eq!(found["pointsLost"], built_in["pointsLost"]);
    assert_eq!(found["first"]["score"], built_in["first"]["score"]);
    assert!(found["first"].get("bestScore").is_none());
    for key in ["player", "first", "second", "pointsLost", "mistakes"] {
        assert_eq!(found["opponent"][key], mirror[key]);
    }
}

#[test]
fn a_fault_is_blamed_on_the_program_that_made_it() {
    let faulty = bot(r#"if [ "$# $1 $2" = "20 6 29" ]; then exit 7; fi; echo l"#);
    let sound = bot("echo r");
    let play = |bot: &str, opponent: &str| {
        report(arena(bot, "-n 40 --seed 35").args(["--opponent-bot", opponent]))
    };
    let (ours, our_status) = play(&faulty, &sound);
    let (theirs, their_status) = play(&sound, &faulty);
    assert_eq!(
        (our_status, their_status, &ours["failed"], &theirs["failed"]),
        (1, 1, &json!(1), &json!(1))
    );
    assert_eq!(ours["failures"][0]["seed"], 42);
    assert_eq!(ours["failures"], theirs["opponent"]["failures"]);
    assert_eq!(
        (&theirs["failures"], &ours["opponent"]["failures"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn a_file_of_dealt_rows_is_played_as_the_seeds_are() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("rows"),
        run("deal -n 30 --length 2..20", "").out,
    )
    .unwrap();
    let play = |flags: &str| report(arena(&bot(GREEDY), flags).current_dir(&folder)).0;
    let dealt = play("--opponent random -n 60 --length 2..20");
    let mut listed = play("--opponent random --file rows");
    for worst in listed["worstDecisions"].as_array_mut().unwrap() {
        let id = worst.as_object_mut().unwrap().remove("id");
        assert_eq!(id.as_ref(), worst.get("seed"));
    }
    assert_eq!(listed, dealt);
}

#[test]
fn the_rows_of_a_file_are_named_by_id_or_line() {
    let folder = TempDir::new().unwrap();
    fs::write(
        folder.path().join("rows"),
        "# hard\n1 1 3 2\n{\"id\": \"trap\", \"nums\": [1, 5, 233, 7]}\n",
    )
    .unwrap();
    let mut command = coinrow();
    command
        .args(["arena", "--file", "rows", "--record", "games"])
        .current_dir(&folder);
    let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
    assert!(text.contains("ply 0 of row \"trap\" as first"), "{text}");
    let games = fs::read_to_string(folder.path().join("games")).unwrap();
    assert_eq!(games, include_str!("../../records/version-1-named.jsonl"));
}

#[test]
fn matches_are_interleaved_only_if_every_program_can_tell_them_apart() {
    let lefty = bot("echo l");
    for (flags, is_allowed) in [
        ("-c 3 -j 2", false),
        ("-c 3 -j 3", true),
        ("-c 3 --protocol json", true),
        ("-c 3 --protocol json --baseline-protocol plain", false),
        ("-c 3 --protocol json --opponent-protocol plain", false),
    ] {
        let mut command = arena(&lefty, flags);
        command.args(["-n6", "--baseline", &lefty, "--opponent-bot", &lefty]);
        let output = command.output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(if is_allowed { 0 } else { 2 }));
        assert!(is_allowed || error.contains("--jobs") && error.contains("--protocol json"));
    }
}
