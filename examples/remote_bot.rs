//! Plays greedily on a server: `cargo run --example remote_bot -- http://127.0.0.1:50051`.

use std::env;
use std::error::Error;

use coinrow::client::Client;
use coinrow::{Deal, Setup, Side};

/// Picks an end of the numbers that remain, of which there are at least two.
fn choose(row: &[i64]) -> Side {
    if row.first() >= row.last() {
        Side::Left
    } else {
        Side::Right
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let client = Client::connect(&address).await?;
    for seed in 1..=3 {
        let row = Deal::new(20, 1..=100)?.row(seed);
        let (mut game, _) = client.start(Setup::new(row)).await?;
        while game.position().outcome().is_none() {
            let side = match game.position().remaining() {
                [_] => Side::Left,
                row => choose(row),
            };
            game.take(side).await?;
        }
        if let Some(summary) = game.summary() {
            let lost = summary.accuracy.first.points_lost;
            println!("seed {seed} as first: lost {lost} points");
        }
    }
    Ok(())
}
