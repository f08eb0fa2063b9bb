//! The figures, the smallest mistake and the verdict.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{GREEDY, arena, bot, decisions, json_lines, report, sentences};
use crate::run;
use crate::support::process::{Server, coinrow};
use crate::support::rows;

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
        "-j 3".into(),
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
        let flags = format!("--shrink -n 2 --length 40 --max 1000000 --seed {seed}");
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
fn without_a_search_the_smallest_mistake_is_the_real_one_on_the_fewest_numbers() {
    let folder = TempDir::new().unwrap();
    let mut command = arena(&bot(GREEDY), "-n 10 --length 30");
    assert!(sentences(&mut command).contains("--shrink"));
    let (found, _) = report(command.arg("--record=games").current_dir(&folder));
    let is_mistake = |(row, letter): &(Vec<i64>, char)| {
        let values = rows::solve(&rows::position(row)).advice.unwrap().values;
        let played = if *letter == 'L' {
            values.left
        } else {
            values.right
        };
        played.points_lost > 0
    };
    let records = json_lines(&folder.path().join("games"));
    let mistakes = records.iter().flat_map(decisions).filter(is_mistake);
    let (shortest, _) = mistakes.min_by_key(|(row, _)| row.len()).unwrap();
    assert_eq!(found["smallestMistake"]["nums"], json!(shortest));
}

#[test]
fn a_search_that_finds_nothing_says_why_and_keeps_the_real_mistake() {
    // It is right about two numbers the first time, and then always gives that same answer.
    let cached = bot("[ $m ] || { [ $1 -ge $last ] && m=l || m=r; }; echo $m");
    // It opens a match to the left, and goes on to the right.
    let planner = bot(r#"case $row in *moves\":\"\"*) echo l;; *) echo r;; esac"#);
    let picky = bot(&format!("[ $1 -le 3 ] && echo l; {GREEDY}"));
    for (program, flags, words) in [
        (&cached, "--length 2", "depend on earlier questions"),
        (
            &planner,
            "--protocol json --length 3 --seed 2 -n 2",
            "depend on earlier questions",
        ),
        (&bot("echo l"), "--length 2 --max 2", "found no smaller one"),
        (&picky, "--min 10", "a fault on a row that it made up"),
    ] {
        let (plain, _) = report(&mut arena(program, flags));
        let mut command = arena(program, flags);
        let text = sentences(command.arg("--shrink"));
        let (found, status) = report(&mut command);
        assert!(status == 0 && text.contains(words), "{text}");
        assert!(found["notShrunk"].as_str().unwrap().contains(words));
        assert!(found["smallestMistake"].is_object());
        assert_eq!(found["smallestMistake"], plain["smallestMistake"]);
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
        let [(found, status), (again, _)] = ["-j 1", "-j 9"]
            .map(|flag| report(arena(new, flag).args(["-n", "200", "--baseline", old])));
        assert_eq!((&found["verdict"], status), (&json!(verdict), exit));
        assert_eq!(found["finished"] == 200, verdict == "undecided");
        assert_eq!(found["scoreDifference"], again["scoreDifference"]);
        // Against perfect play, a point that is lost is a point less of score.
        let [gain, ours, theirs] = [
            &found["scoreDifference"],
            &found["pointsLost"],
            &found["baseline"]["pointsLost"],
        ]
        .map(|figure| figure["mean"].as_f64().unwrap());
        assert!((gain - (theirs - ours)).abs() < 1e-9);
    }
}

#[test]
fn a_bot_cannot_get_ahead_by_failing_the_matches_that_it_would_lose() {
    let picky = bot("if [ $(($last - $1)) -gt 30 ]; then echo no; else echo l; fi");
    let (found, status) =
        report(arena(&picky, "-n 400 --length 2").args(["--baseline", &bot("echo r")]));
    assert!(found["scoreDifference"]["low"].as_f64() > Some(0.0));
    assert_eq!((&found["verdict"], status), (&json!("undecided"), 1));
}

#[test]
fn the_verdict_goes_by_the_score_and_not_by_the_points_lost() {
    // Against greedy, always taking the right end scores more on this row than perfect play does.
    let folder = TempDir::new().unwrap();
    let rows = folder.path().join("rows");
    // Adding the same amount to every number changes no move.
    let shifted = |by: i64| format!("{:?}\n", [3, 1, 9, 5, 5, 4, 2].map(|number| number + by));
    fs::write(&rows, (0..100).map(shifted).collect::<String>()).unwrap();
    let flags = format!(
        "arena --strategy optimal --opponent greedy --file {}",
        rows.display()
    );
    let (found, status) = report(
        coinrow()
            .args(flags.split(' '))
            .args(["--baseline", &bot("echo r")]),
    );
    assert_eq!((&found["verdict"], status), (&json!("worse"), 3));
    assert!(
        found["pointsLost"]["mean"].as_f64() < found["baseline"]["pointsLost"]["mean"].as_f64()
    );
    assert!(found["scoreDifference"]["mean"].as_f64() < Some(0.0));
    assert_eq!(found["finished"], 200);
}

#[test]
fn a_row_is_evidence_once_however_often_a_file_has_it() {
    let folder = TempDir::new().unwrap();
    let dealt = run("deal -n 30", "").out;
    let [once, often] = [1, 8].map(|copies| {
        fs::write(folder.path().join("rows"), dealt.repeat(copies)).unwrap();
        let mut command = arena(&bot(GREEDY), "--file rows");
        command.args(["--baseline", &bot("echo l")]);
        report(command.current_dir(&folder)).0
    });
    assert_eq!(
        (&once["finished"], &often["finished"]),
        (&json!(60), &json!(480))
    );
    assert_eq!(once["verdict"], often["verdict"]);
    assert_eq!(once["scoreDifference"], often["scoreDifference"]);
    for key in ["mean", "low", "high"] {
        let [once, often] = [&once, &often].map(|it| it["pointsLost"][key].as_f64().unwrap());
        assert!((once - often).abs() < 1e-9, "{key}");
    }
}

#[test]
fn a_small_but_steady_loss_on_a_file_is_not_hidden_by_a_row_of_large_numbers() {
    let folder = TempDir::new().unwrap();
    let small = (1..=48).map(|number| format!("[{}, {number}]\n", number + 1));
    let rows = String::from_iter(small) + "[1, 1000000000000, 1]\n";
    fs::write(folder.path().join("rows"), rows).unwrap();
    let (lefty, righty) = (bot("echo l"), bot("echo r"));
    let play = |flag: &str| {
        report(
            arena(&righty, "--file rows")
                .args([flag, &lefty])
                .current_dir(&folder),
        )
    };
    let (found, status) = play("--baseline");
    assert_eq!((&found["verdict"], status), (&json!("worse"), 3));
    assert_eq!(found["rows"], json!({"better": 0, "worse": 49, "same": 0}));
    assert_eq!(
        found["scoreDifference"],
        json!({"mean": -(48.0 + 999_999_999_999.0) / 98.0})
    );
    assert_eq!(play("--bot").0["gaps"][0]["verdict"], "better");
    assert_eq!(play("--opponent-bot").0["headToHead"]["verdict"], "worse");
}

#[test]
fn the_report_starts_with_the_answer_and_fits_one_screen() {
    let (greedy, lefty) = (bot(GREEDY), bot("echo l"));
    for (flags, start) in [
        (&[][..], "The bot loses 28.10 points a match"),
        (&["--opponent", "random"], "The bot scores "),
        (
            &["--baseline", &lefty],
            "The bot is better than the baseline.\nIt scores ",
        ),
        (
            &["--baseline", &greedy],
            "It is undecided whether the bot or the baseline",
        ),
        (
            &["--opponent-bot", &lefty],
            "The bot beats the opponent.\nIt scores ",
        ),
    ] {
        let output = arena(&greedy, "-n 200").args(flags).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        assert!(
            text.starts_with(start) && text.lines().count() < 24,
            "{text}"
        );
        assert!(
            text.lines().all(|line| line.chars().count() <= 80),
            "{text}"
        );
    }
}

#[test]
fn an_undecided_comparison_counts_its_rows_and_says_what_would_decide_it() {
    let compare = |other: &str, matches: &str| {
        let mut command = arena(&bot(GREEDY), &format!("-n {matches}"));
        command.args(["--baseline", &bot(other)]);
        command
    };
    let alike = sentences(&mut compare(GREEDY, "20"));
    assert!(
        alike.contains("the same on 10. The two scored alike on every row."),
        "{alike}"
    );

    let text = sentences(&mut compare("echo l", "20"));
    let advised = text
        .split("about -n ")
        .nth(1)
        .and_then(|it| it.split(' ').next());
    let (found, _) = report(&mut compare("echo l", advised.unwrap()));
    let rows = ["better", "worse", "same"].map(|key| found["rows"][key].as_u64().unwrap());
    assert_eq!(found["verdict"], "better");
    assert!(rows[0] > rows[1] && found["finished"] == 2 * rows.iter().sum::<u64>());
}

#[test]
fn a_match_between_two_programs_says_who_won() {
    let (greedy, lefty) = (bot(GREEDY), bot("echo l"));
    for (ours, theirs, verdict) in [
        (&greedy, &lefty, "better"),
        (&lefty, &greedy, "worse"),
        (&greedy, &greedy, "undecided"),
    ] {
        let (found, status) = report(arena(ours, "-n 200").args(["--opponent-bot", theirs]));
        let result = &found["headToHead"];
        assert_eq!((&result["verdict"], status), (&json!(verdict), 0));
        let both = |it: &Value, key| {
            it["first"][key].as_f64().unwrap() + it["second"][key].as_f64().unwrap()
        };
        for key in ["wins", "draws", "losses"] {
            assert_eq!(result[key], both(&found, key));
        }
        let lead = (both(&found, "score") - both(&found["opponent"], "score")) / 2.0;
        assert!((result["lead"]["mean"].as_f64().unwrap() - lead).abs() < 1e-9);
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
        let named = format!(
            r#"{{"seed":{},"seat":{},"player":{},"summary""#,
            game["seed"], game["seat"], game["player"]
        );
        let expected = run(&by_seed, "").out.replace(r#"{"summary""#, &named);
        assert!(reviews.contains(&expected));
    }
}

#[test]
fn records_can_go_to_a_pipe() {
    let output = arena(&bot(GREEDY), "-n 6 --record /dev/stderr")
        .output()
        .unwrap();
    let games = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && games.matches("\"version\":1").count() == 6);
}

#[test]
fn a_bot_that_loses_more_than_the_limit_exits_3() {
    // It loses 28.1 points in a mean match.
    for (limit, expected) in [("0", 3), ("28.09", 3), ("28.1", 0), ("1000", 0)] {
        let flags = format!("-n 200 --max-points-lost {limit}");
        assert_eq!(report(&mut arena(&bot(GREEDY), &flags)).1, expected);
    }
    assert!(run("arena --strategy optimal --max-points-lost 0", "").is_ok);
    assert_eq!(report(&mut arena("false", "--max-points-lost 1000")).1, 1);
}

#[test]
fn no_line_of_the_report_is_long() {
    let folder = TempDir::new().unwrap();
    let long = "x".repeat(2000);
    let row = run("deal -n 1 --length 2000", "").out;
    fs::write(folder.path().join("long"), &row).unwrap();
    fs::write(
        folder.path().join("named"),
        json!({"id": long, "nums": [1, 2]}).to_string(),
    )
    .unwrap();
    let (lefty, noisy) = (bot("echo l"), bot(&format!("echo {long} >&2; exit")));
    for (program, flags, words) in [
        (&lefty, &["--file=long"][..], "of row 1 as first, in long."),
        (&lefty, &["--length=2000", "-n2"], "--record"),
        (&lefty, &["--file=named"], "x…x"),
        (&noisy, &["--bot", &noisy], "x…x"),
    ] {
        let output = arena(program, "").args(flags).current_dir(&folder).output();
        let text = String::from_utf8(output.unwrap().stdout).unwrap();
        assert!(text.lines().all(|line| line.chars().count() <= 300));
        assert!(text.replace('\n', " ").contains(words), "{text}");
    }
}

#[test]
fn without_a_count_a_comparison_goes_on_until_its_verdict() {
    // The baseline is perfect on these rows, except that it seldom takes the smaller of two numbers.
    let careful = "if [ $1 -ge $last ]; then echo l; else echo r; fi";
    let careless =
        format!("if [ $(($1 % 50)) = 0 ] && [ $last -lt 90 ]; then echo r; else {careful}; fi");
    let mut command = arena(&bot(careful), "--length 2");
    let (found, status) = report(command.args(["--baseline", &bot(&careless)]));
    assert!(status == 0 && found["verdict"] == "better" && found["ending"] == "decided");
    assert!(
        (1001..20_000).contains(&found["finished"].as_u64().unwrap()),
        "{found}"
    );

    let mut twins = arena(&bot(careful), "--length 2");
    let (found, _) = report(twins.args(["--baseline", &bot(careful)]));
    assert!(found["finished"] == 20_000 && found["verdict"] == "undecided");
}
