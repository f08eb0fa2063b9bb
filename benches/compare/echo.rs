//! A service that does no game work, on tonic's own server or on coinrow's transport.

use std::time::Duration;

use coinrow::pb;
use coinrow::pb::play_match_request::Action;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use serde_json::json;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, Streaming};

use crate::support::client::{CONNECTION_WINDOW, STREAM_WINDOW, message};
use stubs::game_service_server::{GameService, GameServiceServer};

/// The generated server, with the names it expects bound to plain prost messages.
#[allow(dead_code, clippy::all, reason = "generated code")]
mod stubs {
    tonic::include_proto!("server/game.v1");
}

pub mod codec {
    use std::marker::PhantomData;

    use prost::Message;
    use tonic::codec::{BufferSettings, Codec};
    use tonic_prost::{ProstDecoder, ProstEncoder};

    pub type Encoded<T> = T;

    /// tonic's usual codec, with coinrow's buffer sizes.
    #[derive(Default)]
    pub struct PassThrough<Out, In>(PhantomData<(Out, In)>);

    impl<Out: Message + 'static, In: Default + Message + 'static> Codec for PassThrough<Out, In> {
        type Encode = Out;
        type Decode = In;
        type Encoder = ProstEncoder<Out>;
        type Decoder = ProstDecoder<In>;

        fn encoder(&mut self) -> Self::Encoder {
            ProstEncoder::new(BufferSettings::new(256, 32 << 10))
        }

        fn decoder(&mut self) -> Self::Decoder {
            ProstDecoder::new(BufferSettings::new(256, 32 << 10))
        }
    }
}

/// Serves until it is killed. Predict echoes its row, and PlayMatch answers with a canned reply of
/// the usual size. In the mode "decode", Predict answers with only the row's length.
///
/// The mode "floor" uses coinrow's transport. Every other mode uses tonic's own server, with the
/// same windows and buffers as coinrow.
#[tokio::main]
pub async fn serve(mode: &str) {
    let service = GameServiceServer::new(Echo {
        returns_row: mode != "decode",
        canned: usual_reply(),
    });
    if mode == "floor" {
        let mut settings = coinrow::server::Settings::default();
        settings.listen.set_port(0);
        settings.memory_budget = 16 << 30;
        let server = coinrow::server::Server::bind(settings).await.unwrap();
        println!("listening on {}\n", server.address());
        return server.with_only(service).run(std::future::pending()).await;
    }
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())
        .unwrap()
        .with_nodelay(Some(true));
    println!("listening on {}\n", incoming.local_addr().unwrap());
    Server::builder()
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW)
        .http2_keepalive_interval(Some(Duration::from_secs(30)))
        .serve_with_incoming(service.max_decoding_message_size(usize::MAX), incoming)
        .await
        .unwrap();
}

struct Echo {
    returns_row: bool,
    canned: pb::PlayMatchResponse,
}

fn usual_reply() -> pb::PlayMatchResponse {
    let played = json!({"ply": 200, "player": 1, "side": 1, "number": 50_000, "pointsLost": 0, "margin": -900_000});
    let scores = json!({"first": 5_000_000, "second": 5_000_000});
    let state = json!({"ply": 202, "remaining": 298, "leftNumber": 50_000, "rightNumber": 50_000, "scores": scores});
    message(json!({"moves": [played, played], "state": state}))
}

type Responses<T> = BoxStream<'static, Result<T, Status>>;

#[tonic::async_trait]
impl GameService for Echo {
    type PlayMatchStream = Responses<pb::PlayMatchResponse>;
    type PredictBatchStream = Responses<pb::PredictBatchResponse>;
    type ReviewStream = Responses<pb::ReviewResponse>;

    async fn predict(
        &self,
        request: Request<pb::PredictRequest>,
    ) -> Result<Response<pb::PredictResponse>, Status> {
        let (nums, mut response) = (request.into_inner().nums, pb::PredictResponse::default());
        response.margin = Some(nums.len() as i64);
        if self.returns_row {
            response.table.push_mut(pb::TableRow::default()).leads = nums;
        }
        Ok(Response::new(response))
    }

    async fn play_match(
        &self,
        request: Request<Streaming<pb::PlayMatchRequest>>,
    ) -> Result<Response<Self::PlayMatchStream>, Status> {
        let canned = Box::new(self.canned.clone());
        let echo = move |request: Result<pb::PlayMatchRequest, Status>| {
            let mut response = (*canned).clone();
            if let Some(Action::Move(request)) = request?.action {
                response.moves[0].side = request.side;
            }
            Ok(response)
        };
        Ok(Response::new(request.into_inner().map(echo).boxed()))
    }

    async fn predict_batch(
        &self,
        _: Request<Streaming<pb::PredictBatchRequest>>,
    ) -> Result<Response<Self::PredictBatchStream>, Status> {
        Err(Status::unimplemented(
            "batches are compared with coinrow's own Predict",
        ))
    }

    async fn review(
        &self,
        _: Request<pb::ReviewRequest>,
    ) -> Result<Response<Self::ReviewStream>, Status> {
        Err(Status::unimplemented("reviews are not compared"))
    }
}
