//! The generated client, with requests written as JSON.

use coinrow::pb::game_service_client::GameServiceClient;
use coinrow::pb::play_match_request::Action;
use coinrow::{Side, pb};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Status, Streaming};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::process::Server;

/// The server's HTTP/2 windows, which clients and the echo baseline use too.
pub const CONNECTION_WINDOW: u32 = 32 << 20;
pub const STREAM_WINDOW: u32 = 256 << 10;

pub type Client = GameServiceClient<Channel>;

pub async fn channel(server: &Server) -> Channel {
    let endpoint = Endpoint::from_shared(server.url()).unwrap();
    let endpoint = endpoint
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW);
    endpoint.connect().await.unwrap()
}

pub async fn connect(server: &Server) -> Client {
    Client::new(channel(server).await)
}

/// A message from its JSON form.
pub fn message<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

pub fn predict_request(nums: Vec<i64>) -> pb::PredictRequest {
    let mut request = pb::PredictRequest::default();
    request.nums = nums;
    request
}

pub fn start_request(nums: Vec<i64>) -> pb::StartMatch {
    let mut start = pb::StartMatch::default();
    start.nums = nums;
    start
}

pub fn match_request(action: Action) -> pb::PlayMatchRequest {
    let mut request = pb::PlayMatchRequest::default();
    request.action = Some(action);
    request
}

pub fn move_request(side: Side) -> pb::PlayMatchRequest {
    let mut request = pb::MakeMove::default();
    request.set_side(side.into());
    match_request(Action::Move(request))
}

/// A bidirectional stream. Dropping `requests` half-closes it.
pub struct Duplex<Request, Response> {
    pub requests: mpsc::UnboundedSender<Request>,
    pub responses: Streaming<Response>,
}

pub type Match = Duplex<pb::PlayMatchRequest, pb::PlayMatchResponse>;
pub type Batch = Duplex<pb::PredictBatchRequest, pb::PredictBatchResponse>;

impl<Request, Response> Duplex<Request, Response> {
    async fn open_with(
        call: impl AsyncFnOnce(
            UnboundedReceiverStream<Request>,
        ) -> Result<tonic::Response<Streaming<Response>>, Status>,
    ) -> Result<Self, Status> {
        let (requests, queue) = mpsc::unbounded_channel();
        let responses = call(queue.into()).await?.into_inner();
        Ok(Self {
            requests,
            responses,
        })
    }

    pub async fn exchange(&mut self, request: Request) -> Result<Response, Status> {
        self.requests.send(request).ok();
        Ok(self.responses.message().await?.expect("a response"))
    }
}

impl Match {
    /// Opens a stream and waits for its headers.
    pub async fn open(client: &Client) -> Result<Self, Status> {
        Self::open_with(async |queue| client.clone().play_match(queue).await).await
    }

    pub async fn start(
        client: &Client,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Status> {
        let mut stream = Self::open(client).await?;
        let first = stream.exchange(match_request(Action::Start(start))).await?;
        Ok((stream, first))
    }

    pub async fn play(&mut self, side: Side) -> pb::PlayMatchResponse {
        self.exchange(move_request(side)).await.unwrap()
    }
}

impl Batch {
    pub async fn open(client: &Client) -> Result<Self, Status> {
        Self::open_with(async |queue| client.clone().predict_batch(queue).await).await
    }
}

/// A Predict request for the recursion, whose time doubles with each number.
pub fn recursion_request(length: usize) -> pb::PredictRequest {
    let mut request = predict_request(vec![1; length]);
    request.set_method(pb::Method::Recursion);
    request
}

/// Asks for the server's health, and fails unless it is serving.
pub async fn check_health(channel: Channel) -> Result<(), Status> {
    let answer = HealthClient::new(channel)
        .check(HealthCheckRequest::default())
        .await?;
    assert_eq!(answer.get_ref().status(), ServingStatus::Serving);
    Ok(())
}
