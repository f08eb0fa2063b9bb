//! Stored game records, and dealt rows. `tests/records` has a sample of every version of the format.

use coinrow::Deal;
use serde_json::{Value, json};

use crate::run;
use crate::support::rows;

const VERSION_1: &str = include_str!("../records/version-1.jsonl");
const NAMED_ROWS: &str = include_str!("../records/version-1-named.jsonl");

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
            game[game.find("Row: ").unwrap()..].trim_end(),
            run(&by_seed, "").out.trim_end()
        );
        let seat = record["seat"].as_str().unwrap();
        let caption = format!("seed 1; seat {seat}; player python3 examples/line_bot.py");
        assert!(
            game.contains(&caption) && game.contains("75  6  53  84  68  50"),
            "{game}"
        );
    }
}

#[test]
fn only_the_mistakes_are_shown_on_request() {
    let whole = run("review --file -", NAMED_ROWS).out;
    let brief = run("review --file - --mistakes", NAMED_ROWS).out;
    let mistakes = |text: &str| -> Vec<String> {
        let lines = text.lines().filter(|line| line.contains("mistake: loses"));
        lines.map(String::from).collect()
    };
    assert_eq!(
        (mistakes(&brief).len(), mistakes(&brief)),
        (2, mistakes(&whole))
    );
    assert!(brief.contains("row from line 2; seed 1") && brief.contains("id trap; seed 2"));
    assert!(
        !brief.contains("Game 2") && brief.lines().count() < 20,
        "{brief}"
    );
    assert!(brief.contains("What remained: 1  5  233  7"), "{brief}");
    assert!(whole.contains("A swing of 444 in the margin is 222 points lost"));

    let json = run("review --file - --mistakes --json", NAMED_ROWS).out;
    assert_eq!(json.lines().count(), 2 + 4);
    assert_eq!(
        run("review --file - --mistakes", VERSION_1).out,
        "No move lost a point.\n"
    );
}

#[test]
fn a_range_of_lengths_deals_each_of_them_with_the_numbers_of_a_single_length() {
    let mut counts = [0; 6];
    for (seed, line) in (1..).zip(run("deal -n 400 --length 2..5", "").out.lines()) {
        let dealt: Value = serde_json::from_str(line).unwrap();
        let length = dealt["nums"].as_array().unwrap().len();
        let row = Deal::new(length as u32, 1..=100).unwrap().row(seed);
        assert_eq!(dealt["nums"], json!(row.numbers()));
        counts[length] += 1;
    }
    assert!(
        counts[2..].iter().all(|count| (70..130).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_record_from_a_later_version_or_cut_short_fails_alone() {
    let later = VERSION_1.replacen("\"version\":1", "\"version\":2", 1);
    for (text, words) in [
        (
            &later[..],
            "line 1: bad JSON object: it is a game record of version 2",
        ),
        (
            &later.replacen("version", "Version", 1),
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

#[test]
fn an_id_keeps_all_its_digits() {
    let digits = "12345678901234567890123";
    for (written, id) in [
        (digits.to_owned(), digits.to_owned()),
        (format!("[\n  {digits}\n]"), format!("[{digits}]")),
        (r#""\u00e9""#.into(), r#""é""#.into()),
    ] {
        let input = format!(r#"{{"id": {written}, "nums": [1, 5, 233, 7]}}"#);
        let answer = run("predict --json", &input).out;
        assert!(answer.starts_with(&format!(r#"{{"id":{id},"#)), "{answer}");

        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("games.jsonl");
        let ran = run(
            &format!("arena --file - --record {}", path.display()),
            &input,
        );
        assert!(
            run("arena --file - --json", &input)
                .out
                .contains(&format!(r#""id":{id},"#))
        );
        let records = std::fs::read_to_string(path).unwrap();
        assert!(ran.is_ok && records.contains(&format!(r#""id":{id},"#)));
    }
}

#[test]
fn a_review_in_json_says_which_game_each_line_is_about() {
    let reviewed = run("review --file - --json", NAMED_ROWS).out;
    let mut lines = reviewed
        .lines()
        .map(|it| serde_json::from_str::<Value>(it).unwrap());
    for record in NAMED_ROWS.lines() {
        let record: Value = serde_json::from_str(record).unwrap();
        for line in lines.by_ref().take(record["moves"].as_str().unwrap().len()) {
            assert!(line.get("id") == record.get("id") && line.get("seed").is_none());
        }
        let summary = lines.next().unwrap();
        assert!(summary["summary"].is_object());
        for key in ["id", "seed", "seat", "player"] {
            assert_eq!(summary.get(key), record.get(key));
        }
    }
}
