//! Stored game records, and dealt rows. `tests/records` has a sample of every version of the format.

use coinrow::Deal;
use serde_json::{Value, json};

use crate::run;
use crate::support::rows;

const VERSION_1: &str = include_str!("../records/version-1.jsonl");

#[test]
fn records_of_version_1_are_reviewed() {
    let ran = run("review --file -", VERSION_1);
    let games: Vec<&str> = ran.out.split("Game ").skip(1).collect();
    assert!(ran.is_ok && games.len() == 2, "{ran:?}");
    for (game, line) in games.iter().zip(VERSION_1.lines()) {
        let record: Value = serde_json::from_str(line).unwrap();
        let by_seed = format!(
            "review --seed 1 --length 6 --moves {}",
            record["moves"].as_str().unwrap()
        );
        assert_eq!(
            game.split_once('\n').unwrap().1.trim_end(),
            run(&by_seed, "").out.trim_end()
        );
    }
}

#[test]
fn a_record_from_a_later_version_or_cut_short_fails_alone() {
    let later = VERSION_1.replacen("\"version\":1", "\"version\":2", 1);
    for (text, words) in [
        (
            &later[..],
            "line 1: bad JSON object: it is a game record of version 2",
        ),
        (&VERSION_1[..VERSION_1.len() - 5], "line 2: "),
    ] {
        let ran = run("review --file - --json", text);
        assert!(
            !ran.is_ok && ran.err.contains(words) && ran.out.lines().count() == 7,
            "{ran:?}"
        );
    }
}

#[test]
fn dealt_rows_come_back_from_predict_with_their_answers() {
    for length in [1, 4] {
        let dealt = run(
            &format!("deal -n 5 --seed 9 --length {length} --min -3 --max 3"),
            "",
        )
        .out;
        let labelled = run("predict --json", dealt).out;
        assert_eq!(labelled.lines().count(), 5);
        for (seed, line) in (9..).zip(labelled.lines()) {
            let (answer, row): (Value, _) = (
                serde_json::from_str(line).unwrap(),
                Deal::new(length, -3..=3).unwrap().row(seed),
            );
            assert_eq!(
                (&answer["id"], &answer["nums"]),
                (&json!(seed), &json!(row.numbers()))
            );
            assert_eq!(
                answer["margin"],
                rows::solve(&rows::position(row.numbers()))
                    .margin
                    .to_string()
            );
        }
    }
}
