//! The rule for waiting, on tokio's paused clock. The real server is behind a network that fails.

use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use futures_util::future::try_join_all;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, duplex, split};
use tokio::sync::mpsc;
use tokio::time::{Instant, advance, sleep};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;

use super::{Batch, Client, Error, Match, Settings};
use crate::game::History;
use crate::server::simulated::Simulated;
use crate::{Deal, Position, PredictOptions, Row, Session, Setup, Side, predict, review, server};

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Up,
    /// Connections are refused.
    Down,
    /// Connections are accepted, and nothing is ever read or written.
    Frozen,
    /// A proxy answers pings, and no call.
    Stuck,
    /// A proxy answers every call with this HTTP status and a page.
    Proxy(u16),
}

struct Network {
    /// The state, and what cuts the connections that were made in it.
    now: Mutex<(State, CancellationToken)>,
    /// How long each KiB takes, in either direction.
    time_per_kib: Duration,
    sockets: mpsc::UnboundedSender<(DuplexStream, SocketAddr)>,
}

impl Network {
    async fn start(time_per_kib: Duration) -> (Arc<Self>, Client) {
        let (sockets, accepted) = mpsc::unbounded_channel();
        let server = Simulated::new(server::Settings::usual(), 1, 1).unwrap();
        tokio::spawn(async move {
            server
                .serve(UnboundedReceiverStream::new(accepted), pending())
                .await
        });
        let now = Mutex::new((State::Up, CancellationToken::new()));
        let network = Arc::new(Self {
            now,
            time_per_kib,
            sockets,
        });
        let shared = Arc::clone(&network);
        let connect = move |_| std::future::ready(shared.connect().ok_or("refused".into()));
        let connected = Client::connect_by(connect, "127.0.0.1:1", Settings::default()).await;
        (network, connected.unwrap().0)
    }

    /// Cuts every connection, and goes on in `state`.
    fn set(&self, state: State) {
        let (_, cut) = std::mem::replace(&mut *self.now.lock(), (state, CancellationToken::new()));
        cut.cancel();
    }

    fn connect(&self) -> Option<TokioIo<DuplexStream>> {
        let (state, cut) = self.now.lock().clone();
        let ((near, far), (link, socket)) = (duplex(4096), duplex(4096));
        match state {
            State::Down => return None,
            State::Up => self
                .sockets
                .send((socket, ([127, 0, 0, 1], 9).into()))
                .unwrap(),
            State::Frozen | State::Stuck | State::Proxy(_) => {}
        }
        let time = self.time_per_kib;
        tokio::spawn(cut.run_until_cancelled_owned(async move {
            match state {
                State::Up => {
                    let ((from_client, to_client), (from_server, to_server)) =
                        (split(far), split(link));
                    tokio::join!(
                        carry(from_client, to_server, time),
                        carry(from_server, to_client, time)
                    );
                }
                State::Stuck => proxy(far, None).await,
                State::Proxy(status) => proxy(far, Some(status)).await,
                State::Frozen | State::Down => pending().await,
            }
        }));
        Some(TokioIo::new(near))
    }
}

async fn carry(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    time_per_kib: Duration,
) {
    let mut buffer = [0; 1024];
    while let Ok(count @ 1..) = from.read(&mut buffer).await {
        if !time_per_kib.is_zero() {
            sleep(time_per_kib * count as u32 / 1024).await;
        }
        if to.write_all(&buffer[..count]).await.is_err() {
            return;
        }
    }
}

async fn proxy(socket: DuplexStream, status: Option<u16>) {
    let Ok(mut connection) = h2::server::handshake(socket).await else {
        return;
    };
    let mut held = Vec::new();
    while let Some(Ok((request, mut respond))) = connection.accept().await {
        if let Some(status) = status {
            let head = http::Response::builder().status(status).body(()).unwrap();
            let page = respond.send_response(head, false);
            page.and_then(|mut it| it.send_data("<html>".into(), true))
                .ok();
        }
        held.push((request, respond));
    }
}

fn row(length: u32) -> Row {
    Deal::new(length, 1..=1 << 40).unwrap().row(1)
}

#[derive(Clone, Copy)]
enum Work {
    Predict,
    Review,
    /// Several matches that share the connection, and so its attempts to connect.
    Matches,
    Batch,
}

const WORK: [Work; 4] = [Work::Predict, Work::Review, Work::Matches, Work::Batch];

/// Does some work, and checks its answers. `midway` is called once it is under way.
async fn work(kind: Work, client: &Client, midway: impl FnOnce()) -> Result<(), Error> {
    let (row, options) = (row(6), PredictOptions::default());
    let expected = predict(&Position::new(row.clone()), options).unwrap();
    match kind {
        Work::Predict => {
            midway();
            assert_eq!(client.predict(&row, &[], options).await?, expected);
        }
        Work::Review => {
            midway();
            let graded = client.review(&row, &[Side::Right]).await?;
            assert_eq!(graded, review(row, &[Side::Right]).unwrap());
        }
        Work::Matches => {
            let setup = Setup::new(row);
            let games = try_join_all((0..5).map(|_| client.start(setup.clone()))).await?;
            midway();
            let play = async |(mut game, _): (Match, _)| {
                let (mut model, _) = Session::start(setup.clone()).unwrap();
                while let Ok(moves) = model.play(Side::Right, None) {
                    assert_eq!(game.take(Side::Right).await?, moves);
                }
                Ok::<(), Error>(())
            };
            try_join_all(games.into_iter().map(play)).await?;
        }
        Work::Batch => {
            let game = History::from(row);
            let questions = [(&game, options); 3];
            let mut batch = Batch::new(client, &questions);
            midway();
            for _ in questions {
                assert_eq!(batch.next().await?, expected);
            }
        }
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_call_outlasts_any_outage_of_under_a_minute_and_gives_up_on_a_long_one() {
    use State::{Down, Frozen, Proxy, Stuck};
    for seed in 0..600 {
        // The client draws its pauses from this thread's generator.
        fastrand::seed(seed);
        let mut rng = Rng::with_seed(seed);
        let (network, client) = Network::start(Duration::ZERO).await;
        let kinds = [
            Down,
            Down,
            Frozen,
            Stuck,
            Proxy(429),
            Proxy(502),
            Proxy(503),
            Proxy(504),
        ];
        let is_short = rng.u8(..4) > 0;
        let tenths = if is_short { rng.u32(500..595) } else { 3000 };
        // The process is suspended once in half of the runs, and the outage lasts through that.
        let suspended_at = rng.bool().then(|| rng.u32(..tenths.min(600)));
        let suspension = Duration::from_secs(rng.u64(30..600));
        let changes_at = rng.u32(..500);
        let [first, second] = [(); 2].map(|()| rng.choice(kinds).unwrap());
        let outage = async {
            for tenth in 0..tenths {
                sleep(Duration::from_millis(100)).await;
                if Some(tenth) == suspended_at {
                    advance(suspension).await;
                } else if tenth == changes_at {
                    network.set(second);
                }
            }
            network.set(State::Up);
            pending().await
        };
        let start = Instant::now();
        let result = tokio::select! {
            biased;
            result = work(WORK[seed as usize % 4], &client, || network.set(first)) => result,
            () = outage => unreachable!(),
        };
        let awake = start.elapsed() - suspended_at.map_or(Duration::ZERO, |_| suspension);
        let context = format!("seed {seed}: {first:?}, {second:?}: {result:?} after {awake:?}");
        match result {
            Ok(()) => assert!(is_short, "{context}"),
            Err(Error::Lost(_)) => assert!(
                !is_short && (60..190).contains(&awake.as_secs()),
                "{context}"
            ),
            Err(_) => panic!("{context}"),
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_attempt_that_is_moving_is_not_cut_off() {
    // The review comes down slowly, and the row of the prediction goes up slowly.
    let (row, long) = (row(60_000), Row::new(vec![1 << 40; 400_000]).unwrap());
    let moves = vec![Side::Left; 60_000];
    for is_upload in [false, true] {
        let (network, client) = Network::start(Duration::from_millis(35)).await;
        let start = Instant::now();
        let call = async {
            match is_upload {
                true => client
                    .predict(&long, &[], PredictOptions::default())
                    .await
                    .map(drop),
                false => client.review(&row, &moves).await.map(drop),
            }
        };
        let cut = async {
            sleep(Duration::from_secs(70)).await;
            network.set(State::Down);
            sleep(Duration::from_secs(30)).await;
            network.set(State::Up);
        };
        let (result, ()) = tokio::join!(call, cut);
        assert!(
            result.is_ok() && start.elapsed().as_secs() > 170,
            "{result:?} {:?}",
            start.elapsed()
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_that_is_always_cut_at_the_same_point_is_given_up() {
    let (network, client) = Network::start(Duration::from_millis(35)).await;
    let (row, moves) = (row(60_000), vec![Side::Left; 60_000]);
    let cuts = async {
        for _ in 0..50 {
            sleep(Duration::from_secs(40)).await;
            network.set(State::Up);
        }
    };
    tokio::select! {
        result = client.review(&row, &moves) => assert!(matches!(result, Err(Error::Lost(_)))),
        () = cuts => panic!("it never gave up"),
    }
}

#[tokio::test(start_paused = true)]
async fn a_proxys_refusal_ends_a_call_at_once_and_is_named() {
    for (status, words) in [
        (200, "check the address"),
        (401, "does not let"),
        (403, "does not let"),
        (404, "no route"),
        (413, "client_max_body_size"),
    ] {
        for kind in WORK {
            let (network, client) = Network::start(Duration::ZERO).await;
            let start = Instant::now();
            let error = work(kind, &client, || network.set(State::Proxy(status)))
                .await
                .unwrap_err();
            let said = error.to_string();
            assert!(
                matches!(error, Error::Refused(_)) && start.elapsed().as_secs() == 0,
                "{said}"
            );
            assert!(said.contains(&format!("other than coinrow answered with HTTP {status}")));
            assert!(said.contains(words), "{said}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_first_connection_that_failed_across_a_suspension_is_made_again() {
    for (suspension, attempts) in [(0, 1), (20, 2)] {
        let count = Mutex::new(0);
        let connect = || async {
            *count.lock() += 1;
            sleep(Duration::from_secs(10)).await;
            Err::<(), ()>(())
        };
        let suspend = advance(Duration::from_secs(suspension));
        let (result, ()) = tokio::join!(super::wait::despite_suspension(connect), suspend);
        assert_eq!((result, *count.lock()), (Err(()), attempts));
    }
}
