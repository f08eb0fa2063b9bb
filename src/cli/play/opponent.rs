//! The engine's side of a match, in this process or on a server.

use anyhow::Result;

use crate::client::{self, Client};
use crate::game::Side;
use crate::play::Session;
use crate::proto::{self, pb};

pub(super) enum Opponent {
    Here(Box<Session>),
    Remote(Box<client::Match>),
}

impl Opponent {
    pub(super) async fn start(
        client: Option<&Client>,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse)> {
        if let Some(client) = client {
            let (remote, first) = client.start_match(start).await?;
            return Ok((Self::Remote(Box::new(remote)), first));
        }
        let seed = start.seed();
        let (session, opening) = Session::start(proto::read_start(start, seed)?)?;
        let first = pb::PlayMatchResponse::new(&session, opening, false);
        Ok((Self::Here(Box::new(session)), first))
    }

    pub(super) async fn play(&mut self, side: Side) -> Result<pb::PlayMatchResponse> {
        Ok(match self {
            Self::Remote(remote) => remote.play(side).await?,
            Self::Here(session) => {
                let moves = session.play(side, None)?;
                pb::PlayMatchResponse::new(session, moves, false)
            }
        })
    }
}
