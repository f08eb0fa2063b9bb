//! Plays greedily on a server: `cargo run --example remote_bot -- http://127.0.0.1:50051`.

use std::env;
use std::error::Error;

use coinrow::client::Client;
use coinrow::{Deal, Setup, Side};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1).unwrap_or("127.0.0.1:50051".into());
    let client = Client::connect(&address).await?;
    for seed in 1..=3 {
        let row = Deal::new(20, 1..=100)?.row(seed);
        let (mut game, _) = client.start(Setup::new(row)).await?;
        while let Some(ends) = game.position().ends() {
            let is_left = ends.left >= ends.right;
            game.take(if is_left { Side::Left } else { Side::Right })
                .await?;
        }
        if let Some(summary) = game.summary() {
            let lost = summary.accuracy.first.points_lost;
            println!("seed {seed} as first: lost {lost} points");
        }
    }
    Ok(())
}
