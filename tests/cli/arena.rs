//! `coinrow arena`.

use coinrow::{Deal, Player, Session, Setup, Side};

use crate::run;
use crate::support::process::Server;

#[test]
fn perfect_play_loses_no_points_and_no_even_row_from_the_first_seat() {
    let ran = run(
        "arena --strategy optimal --opponent random --matches 100",
        "",
    );
    assert!(
        ran.is_ok && ran.out.contains("Matches: 100 finished, 0 failed"),
        "{ran:?}"
    );
    assert!(ran.out.contains("no mistake in 950 decisions") && !ran.out.contains("worst"));
    assert!(
        ran.out
            .lines()
            .any(|line| line.starts_with("first") && line.split_whitespace().nth(3) == Some("0"))
    );
}

#[test]
fn advice_about_even_rows_is_given_only_on_them() {
    for (length, is_given) in [("20", true), ("21", false), ("2..20", false)] {
        let out = run(&format!("arena -n 20 --length {length}"), "").out;
        assert_eq!(out.contains("on an even row"), is_given);
    }
}

#[test]
fn the_command_for_the_worst_decision_shows_that_decision() {
    for (flags, rows) in [
        ("", ""),
        ("--length 3..30 --min -50 --max 7 --opponent random", ""),
        ("--file -", "-4 9 1 2 30 5\n-1 -5 233 7\n"),
    ] {
        let out = run(&format!("arena {flags}"), rows).out;
        let command = out.lines().find_map(|line| line.strip_prefix("  coinrow "));
        let review = run(command.unwrap(), "").out;
        let report = run(&format!("arena --json {flags}"), rows).out;
        let worst =
            &serde_json::from_str::<serde_json::Value>(&report).unwrap()["worstDecisions"][0];
        let last = review
            .lines()
            .rfind(|line| line.contains("mistake: loses"))
            .unwrap();
        assert!(
            last.trim().starts_with(&format!("{} ", worst["ply"])),
            "{review}"
        );
        assert!(
            last.contains(&format!("loses {} point", worst["pointsLost"])),
            "{review}"
        );
    }
}

#[test]
fn the_figures_are_those_of_the_seeded_matches_at_any_concurrency() {
    let greedy_loss = |seed, seat| {
        let mut setup = Setup::new(Deal::new(20, 1..=100).unwrap().row(seed));
        setup.client_seat = seat;
        let (mut session, _) = Session::start(setup).unwrap();
        while let Some(ends) = session.position().ends() {
            session
                .play(
                    if ends.left >= ends.right {
                        Side::Left
                    } else {
                        Side::Right
                    },
                    None,
                )
                .unwrap();
        }
        session.summary().accuracy[seat].points_lost
    };
    let losses: Vec<_> = (7..37)
        .flat_map(|seed| {
            [Player::First, Player::Second].map(|seat| (greedy_loss(seed, seat), seed, seat))
        })
        .collect();
    let pairs: Vec<f64> = losses
        .chunks(2)
        .map(|pair| (pair[0].0 + pair[1].0) as f64 / 2.0)
        .collect();
    let mean = pairs.iter().sum::<f64>() / 30.0;
    let deviation = (pairs.iter().map(|pair| (pair - mean).powi(2)).sum::<f64>() / 29.0).sqrt();
    // Student's t for 29 degrees of freedom. With frequent mistakes, the interval is near his.
    let margin = 2.04523 * deviation / 30_f64.sqrt();

    let server = Server::start(&[]);
    for flags in [
        "-c 1".into(),
        "-c 60".into(),
        format!("--server {}", server.url()),
    ] {
        let out = run(&format!("arena -n 60 --seed 7 --json {flags}"), "").out;
        let report: serde_json::Value = serde_json::from_str(&out).unwrap();
        let figure = |name: &str| report["pointsLost"][name].as_f64().unwrap();
        assert!((figure("mean") - mean).abs() < 1e-9);
        assert!(
            (0.8..1.0).contains(&((mean - figure("low")) / margin)),
            "{out}"
        );
        assert!(
            (1.0..1.7).contains(&((figure("high") - mean) / margin)),
            "{out}"
        );
    }
}

#[test]
fn matches_here_have_none_of_a_servers_limits() {
    let out = run("arena --length 512 -n 1200 -c 1200", "").out;
    assert!(out.contains("Matches: 1200 finished, 0 failed"), "{out}");
}

#[test]
fn failures_are_counted_apart() {
    let server = Server::start(&["--max-row-length=10"]);
    let ran = run(&format!("arena -n 6 --server {}", server.url()), "");
    assert!(
        !ran.is_ok && ran.out.contains("Matches: 0 finished, 6 failed"),
        "{ran:?}"
    );
    assert!(
        ran.out
            .contains("6 failed: refused by the server\n  nums: 20 numbers are too many")
            && !ran.out.contains("losses")
    );
    let json = run(&format!("arena -n 6 --json --server {}", server.url()), "").out;
    assert!(
        json.contains(r#""failed":6"#) && !json.contains("mean"),
        "{json}"
    );
}

#[test]
fn the_best_score_is_the_most_that_can_be_had_from_the_opponent() {
    let report = |flags: &str, rows: &str| {
        let ran = run(&format!("arena --json {flags}"), rows);
        serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()
    };
    // In the contest problem Two Ends, the best lead on this row is 7, which is 13 to 6.
    let two_ends = report("--opponent greedy --file -", "3 2 10 4");
    assert_eq!(two_ends["first"]["bestScore"], 13.0);
    let perfect = report("--strategy optimal -n 20", "");
    let greedy = report("-n 20", "");
    for seat in ["first", "second"] {
        assert_eq!(greedy[seat]["bestScore"], perfect[seat]["score"]);
    }
    for (length, is_known) in [(512, true), (513, false)] {
        let found = report(&format!("--opponent random -n 2 --length {length}"), "");
        assert_eq!(found["second"].get("bestScore").is_some(), is_known);
    }
}

#[test]
fn a_file_with_a_bad_row_is_refused_whole() {
    for (flags, rows, words) in [
        ("--file -", "7 5 2\n1 x\n", "line 2: \"x\" is not a number"),
        ("--file -", "", "no rows"),
        ("--file - -n 4", "7 5 2", "cannot be used with"),
        ("--format rows", "7 5 2", "--file"),
        ("--length 9..2", "", "shorter length first"),
        ("--length 0..2", "", "0 numbers cannot be dealt"),
    ] {
        let ran = run(&format!("arena {flags}"), rows);
        assert!(
            !ran.is_ok && ran.out.is_empty() && ran.err.contains(words),
            "{ran:?}"
        );
    }
}

#[test]
fn no_flag_for_a_server_is_ignored_beside_those_for_an_opponent_program() {
    let help = run("arena --help", "").out;
    let (_, section) = help.split_once("\nServer:").unwrap();
    let starts = section
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    let flags: Vec<&str> = starts.filter(|word| word.starts_with("--")).collect();
    assert!(flags.len() >= 6, "{flags:?}");
    for flag in flags {
        for other in ["--opponent-bot cat", "--opponent-protocol json"] {
            let value = if section.contains(&format!("{flag} <")) {
                "x"
            } else {
                ""
            };
            let ran = run(&format!("arena {other} {flag} {value}"), "");
            assert!(
                ran.err.contains("cannot be used with"),
                "{other} {flag}: {ran:?}"
            );
        }
    }
}
