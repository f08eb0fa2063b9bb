//! Plays greedily against the engine, with no server, and says what that cost:
//! `cargo run --example greedy`.

use std::error::Error;

use coinrow::{Deal, Position, PredictOptions, Session, Setup, Side, predict};

/// Picks an end of the numbers that remain, of which there are at least two.
fn choose(row: &[i64]) -> Side {
    if row.first() >= row.last() {
        Side::Left
    } else {
        Side::Right
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let row = Deal::new(10, 1..=100)?.row(7);
    let best = predict(&Position::new(row.clone()), PredictOptions::default())?;
    println!(
        "On {:?}, perfect play scores {}.",
        row.numbers(),
        best.final_scores.first
    );

    let (mut session, _) = Session::start(Setup::new(row))?;
    while session.position().outcome().is_none() {
        let side = match session.position().remaining() {
            [_] => Side::Left,
            row => choose(row),
        };
        let ours = session.play(side, None)?[0];
        if ours.points_lost > 0 {
            println!(
                "Taking {} at ply {} loses {}.",
                ours.number, ours.ply, ours.points_lost
            );
        }
    }
    println!("Greed scores {}.", session.summary().scores.first);
    Ok(())
}
