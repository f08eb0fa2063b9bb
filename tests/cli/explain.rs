//! Why a move is best: the table, its working, and what each method costs.

use crate::run;
use crate::support::rows;

#[test]
fn both_moves_are_worked_out_from_the_table() {
    let out = run("predict 3 9 1 2 --table", "").out;
    let working = "  left:  3 - dp[1][3] = 3 - 8 = -5\n  right: 2 - dp[0][2] = 2 - (-5) = 7\n";
    assert!(out.contains(working), "{out}");
    assert!(out.contains("right is better by 12, and left loses half of that, 6 points"));
    assert!(
        run("predict 8 3 9 1 2 --moves L --table", "")
            .out
            .contains(working)
    );
    assert!(
        run("predict 8 15 3 7 4 12 --table", "")
            .out
            .contains("[-7] [19]")
    );
    assert!(
        run("predict 8 3 --moves L --table", "")
            .out
            .contains("dp[0][0] = 3.")
    );
}

#[test]
fn the_working_agrees_with_the_table_in_every_position() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let row: Vec<i64> = (0..rng.usize(2..12)).map(|_| rng.i64(-30..200)).collect();
        let taken = rng.usize(..row.len() - 1);
        let request = format!(r#"{{"nums": {row:?}, "moves": "{}"}}"#, "L".repeat(taken));
        let out = run("predict --table", request).out;
        let (rest, last) = (&row[taken..], row.len() - taken - 1);
        for (number, i, j) in [(rest[0], 1, last), (rest[last], 0, last - 1)] {
            let reply = rows::solve(&rows::position(&rest[i..=j])).margin;
            let sum = format!(
                "{number} - dp[{i}][{j}] = {number} - {reply} = {}\n",
                number - reply
            );
            assert!(out.replace(['(', ')'], "").contains(&sum), "{out}");
        }
        assert!(
            out.lines()
                .all(|line| !line.contains('│') || !line.contains("][")),
            "{out}"
        );
    }
}

#[test]
fn a_player_can_ask_why_on_any_row_and_for_the_table_when_it_fits() {
    let short = run("play 7 8 3 9 1 2 --moves LL", "why\ntable\n").out;
    let table = run("predict 3 9 1 2 --table", "").out;
    assert_eq!(
        short.matches("right: 2 - dp[0][2] = 2 - (-5) = 7").count(),
        2
    );
    assert!(
        short.contains(&table[table.find("Cell (i, j)").unwrap()..]),
        "{short}"
    );
    for length in [40, 100_000] {
        let long = run(&format!("play --length {length} --seed 1"), "why\ntable\n").out;
        assert!(
            long.contains(&format!(" - dp[1][{}] = ", length - 1)) && long.contains("too wide")
        );
    }
}

#[test]
fn each_method_says_what_it_cost_beside_the_other() {
    let said =
        |method: &str, length| run(&format!("predict --method {method}"), "5 ".repeat(length)).out;
    assert!(
        said("recursion", 20).contains("made 1048575 calls, where the table would fill 210 cells.")
    );
    assert!(said("table", 4).contains("filled 10 cells, where the recursion would make 15 calls."));
    assert!(
        said("table", 100).contains("5050 cells, where the recursion would make 2^100 - 1 calls.")
    );
    assert!(!said("linear", 4).contains("cells"));
}
