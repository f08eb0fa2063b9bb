//! The engine's side of a match, in this process or on a server.

use anyhow::Result;

use crate::analysis::Move;
use crate::client::{Client, Match};
use crate::game::Side;
use crate::play::{Session, Setup};

pub(super) enum Opponent {
    Here(Box<Session>),
    Remote(Box<Match>),
}

impl Opponent {
    /// Starts or resumes a match. If it is the engine's turn, its move is returned too.
    pub(super) async fn start(
        client: Option<&Client>,
        setup: Setup,
    ) -> Result<(Self, Option<Move>)> {
        if let Some(client) = client {
            let (remote, opening) = client.start(setup).await?;
            return Ok((Self::Remote(Box::new(remote)), opening));
        }
        let (session, opening) = Session::start(setup)?;
        Ok((Self::Here(Box::new(session)), opening))
    }

    /// Plays the player's move, and returns it with the engine's reply.
    pub(super) async fn take(&mut self, side: Side) -> Result<Vec<Move>> {
        Ok(match self {
            Self::Remote(remote) => remote.take(side).await?,
            Self::Here(session) => session.play(side, None)?,
        })
    }
}
