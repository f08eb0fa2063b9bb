//! The library's own client, and `coinrow health`.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use coinrow::client::{Client, Error, Settings};
use coinrow::{Deal, Method, Player, Position, PredictOptions, Session, Setup, Side, Strategy};
use futures_util::future::{join_all, try_join_all};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::transport::Certificate;

use crate::support::certificates;
use crate::support::process::{Server, coinrow, eventually, serve};
use crate::support::rows::random_side;

const TLS_FLAGS: [&str; 2] = ["--tls-cert=server.pem", "--tls-key=server.key"];

#[tokio::test]
async fn a_match_goes_on_unchanged_when_its_server_is_replaced_at_every_move() {
    let mut server = Server::start(&[]);
    let address = server.address.clone();
    let mut setup = Setup::new(Deal::new(9, -9..=9).unwrap().row(3));
    (setup.strategy, setup.client_seat, setup.seed) = (Strategy::Random, Player::Second, 3);
    let (mut model, _) = Session::start(setup.clone()).unwrap();
    let client = Client::connect(&server.url()).await.unwrap();
    let (mut game, _) = client.start_match(setup).await.unwrap();
    while let Ok(moves) = model.play(Side::Right, None) {
        drop(server);
        server = Server::start(&["--listen", &address]);
        let response = game.play(Side::Right).await.unwrap();
        assert!(
            response
                .moves
                .into_iter()
                .eq(moves.into_iter().map(Into::into))
        );
        assert_eq!(game.position(), model.position());
    }
    assert_eq!(game.result(), Some(model.summary().into()));
    assert!(matches!(
        game.play(Side::Left).await,
        Err(Error::Refused(_))
    ));
}

#[tokio::test]
async fn a_client_gives_what_the_engine_gives() {
    let server = Server::start(&[]);
    let client = Client::connect(&server.url()).await.unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for seed in 0..200 {
        let length = rng.u32(1..12);
        let row = Deal::new(length, -9..=9).unwrap().row(seed);
        let moves: Vec<Side> = (0..rng.u32(..=length))
            .map(|_| random_side(&mut rng))
            .collect();

        let mut options = PredictOptions::default();
        options.method = [Method::Recursion, Method::Table, Method::Linear][rng.usize(..3)];
        options.include_line = rng.bool();
        options.include_table = rng.bool();
        let position = Position::after(row.clone(), &moves).unwrap();
        assert_eq!(
            client.predict(&row, &moves, options).await.unwrap(),
            coinrow::predict(&position, options).unwrap()
        );
        assert_eq!(
            client.review(&row, &moves).await.unwrap(),
            coinrow::review(row.clone(), &moves).unwrap()
        );

        let mut setup = Setup::new(row);
        setup.moves = moves;
        let (mut model, expected) = Session::start(setup.clone()).unwrap();
        let (mut game, opening) = client.start(setup).await.unwrap();
        assert_eq!(opening, expected);
        while game.summary().is_none() {
            let side = random_side(&mut rng);
            assert_eq!(
                game.take(side).await.unwrap(),
                model.play(side, None).unwrap()
            );
        }
        assert_eq!(game.summary(), Some(model.summary()));
    }
}

#[tokio::test]
async fn a_closure_is_told_of_each_resume() {
    let server = Server::start(&[]);
    let resumes = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&resumes);
    let client = Client::connect(&server.url()).await.unwrap();
    let client = client.on_resume(move |_| _ = counter.fetch_add(1, Relaxed));
    let setup = Setup::new(Deal::new(6, 1..=9).unwrap().row(1));
    let (mut game, _) = client.start(setup).await.unwrap();
    game.take(Side::Left).await.unwrap();
    assert_eq!(resumes.load(Relaxed), 0);

    let address = server.address.clone();
    drop(server);
    let _server = Server::start(&["--listen", &address]);
    game.take(Side::Left).await.unwrap();
    assert_eq!(resumes.load(Relaxed), 1);
}

#[tokio::test]
async fn resuming_is_tried_for_a_bounded_time_and_a_refusal_is_not_retried() {
    let server = Server::start(&["--max-row-length=4"]);
    let mut settings = Settings::default();
    settings.resume_for = Duration::from_millis(200);
    let client = Client::connect_with(&server.url(), settings).await.unwrap();
    let setup = |length| Setup::new(Deal::new(length, 1..=9).unwrap().row(1));
    assert!(matches!(
        client.start_match(setup(5)).await,
        Err(Error::Refused(_))
    ));
    let (mut game, _) = client.start_match(setup(4)).await.unwrap();
    drop(server);
    assert!(matches!(game.play(Side::Left).await, Err(Error::Lost(_))));
    let row = setup(4).row;
    assert!(matches!(
        client.review(&row, &[]).await,
        Err(Error::Lost(_))
    ));
}

#[tokio::test]
async fn a_prediction_and_a_review_wait_for_a_server_that_restarts() {
    let server = Server::start(&[]);
    let client = Client::connect(&server.url()).await.unwrap();
    let address = server.address.clone();
    drop(server);
    let row = Deal::new(4, 1..=9).unwrap().row(1);
    let restart = async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        Server::start(&["--listen", &address])
    };
    let (prediction, review, _server) = tokio::join!(
        client.predict(&row, &[], PredictOptions::default()),
        client.review(&row, &[Side::Left]),
        restart
    );
    let position = Position::after(row.clone(), &[]).unwrap();
    assert_eq!(
        prediction.unwrap(),
        coinrow::predict(&position, PredictOptions::default()).unwrap()
    );
    assert_eq!(
        review.unwrap(),
        coinrow::review(row, &[Side::Left]).unwrap()
    );
}

#[test]
fn health_exits_0_only_while_the_server_is_serving() {
    let server = Server::spawn(serve(&[]).env("COINROW_TOKEN", "s3cret"));
    let url = server.url();
    let is_healthy = || {
        let health = ["health", "--timeout=1s", "--server", &url];
        coinrow().args(health).output().unwrap().status.success()
    };
    assert!(is_healthy());
    #[cfg(unix)]
    {
        server.signal("STOP");
        assert!(!is_healthy());
    }
    drop(server);
    assert!(!is_healthy());
}

#[test]
fn health_follows_the_variable_that_the_server_listens_by() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let mut command = serve(&TLS_FLAGS);
    let server = Server::spawn(command.current_dir(&folder));
    for listen in [
        server.address.clone(),
        server.address.replace("127.0.0.1", "0.0.0.0"),
    ] {
        let mut health = coinrow();
        health
            .args(["health", "--tls-ca=ca.pem"])
            .env("COINROW_LISTEN", listen);
        assert_eq!(
            health.current_dir(&folder).output().unwrap().stdout,
            b"SERVING\n"
        );
    }
}

#[tokio::test]
async fn hundreds_of_matches_make_one_series_of_attempts_to_connect() {
    let server = Server::start(&[]);
    let mut settings = Settings::default();
    settings.resume_for = Duration::from_millis(700);
    let client = Client::connect_with(&server.url(), settings).await.unwrap();
    let setup = Setup::new(Deal::new(4, 1..=9).unwrap().row(1));
    let starts = (0..300).map(|_| client.start_match(setup.clone()));
    let mut games = try_join_all(starts).await.unwrap();

    // In the server's place is a port that accepts, says that it is unavailable and hangs up.
    let address = server.address.clone();
    drop(server);
    let (port, start) = (TcpListener::bind(address).await.unwrap(), Instant::now());
    let mut attempts = 0;
    let counting = async {
        while let Ok((mut socket, _)) = port.accept().await {
            socket
                .write_all(b"HTTP/1.1 503 Unavailable\r\n\r\n")
                .await
                .ok();
            attempts += 1;
        }
    };
    tokio::select! {
        () = counting => unreachable!(),
        moves = join_all(games.iter_mut().map(|(game, _)| game.play(Side::Left))) => {
            for result in moves {
                assert!(matches!(result, Err(Error::Lost(_))), "{result:?}");
            }
        }
    }
    assert!(
        (1..=2 + start.elapsed().as_secs()).contains(&attempts),
        "{attempts}"
    );
}

/// Answers every connection in HTTP/1 after `delay`, and keeps it open.
async fn answer_in_http1(port: TcpListener, delay: Duration) {
    let mut open = Vec::new();
    while let Ok((mut socket, _)) = port.accept().await {
        tokio::time::sleep(delay).await;
        socket
            .write_all(b"HTTP/1.1 503 Unavailable\r\n\r\n")
            .await
            .ok();
        open.push(socket);
    }
}

#[tokio::test]
async fn a_match_outlasts_a_port_that_answers_in_http1_for_a_time() {
    let server = Server::start(&[]);
    let client = Client::connect(&server.url()).await.unwrap();
    let (mut game, _) = client
        .start(Setup::new(Deal::new(4, 1..=9).unwrap().row(1)))
        .await
        .unwrap();
    let address = server.address.clone();
    drop(server);
    let port = TcpListener::bind(&address).await.unwrap();
    let restart = async {
        tokio::time::timeout(
            Duration::from_millis(500),
            answer_in_http1(port, Duration::ZERO),
        )
        .await
        .ok();
        // A process that another test is starting holds a copy of the listener for a moment.
        eventually(|| std::net::TcpStream::connect(&address).is_err()).await;
        Server::spawn(coinrow().args(["serve", "--listen", &address]))
    };
    let (moves, _server) = tokio::join!(game.take(Side::Left), restart);
    assert_eq!(moves.unwrap().len(), 2);
}

#[tokio::test]
async fn a_port_that_answers_in_http1_is_refused_with_what_to_check() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let ca = Certificate::from_pem(fs::read(folder.path().join("ca.pem")).unwrap());
    for (tls_ca, millis, words) in [
        (None, 0, "check the port"),
        (Some(ca), 0, "use http://"),
        (None, 1100, "check the port"),
    ] {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = port.local_addr().unwrap().to_string();
        tokio::spawn(answer_in_http1(port, Duration::from_millis(millis)));
        let mut settings = Settings::default();
        settings.tls_ca = tls_ca;
        let error = Client::connect_with(&address, settings)
            .await
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_match_whose_answers_are_late_keeps_its_stream() {
    let server = Server::start(&[]);
    let client = Client::connect(&server.url()).await.unwrap();
    let client = client.on_resume(|error| panic!("{error}"));
    let setup = Setup::new(Deal::new(8, 1..=9).unwrap().row(1));
    let (mut model, _) = Session::start(setup.clone()).unwrap();
    // The client prompts a server that has not answered for 3 s.
    let pause = || {
        server.signal("STOP");
        async {
            tokio::time::sleep(Duration::from_millis(3300)).await;
            server.signal("CONT");
        }
    };
    let ((), started) = tokio::join!(pause(), client.start(setup));
    let (mut game, _) = started.unwrap();
    let ((), moves) = tokio::join!(pause(), game.take(Side::Right));
    assert_eq!(moves.unwrap(), model.play(Side::Right, None).unwrap());
    while let Ok(moves) = model.play(Side::Left, None) {
        assert_eq!(game.take(Side::Left).await.unwrap(), moves);
    }
    assert_eq!(
        server.metric(r#"matches_ended_total{ending="abandoned"}"#),
        0
    );
}

/// A server with TLS, and a client of it whose matches try to resume for 700 ms.
async fn connect_with_tls(folder: &Path) -> (Server, Client) {
    certificates::write(folder);
    let server = Server::spawn(serve(&TLS_FLAGS).current_dir(folder));
    let mut settings = Settings::default();
    settings.resume_for = Duration::from_millis(700);
    settings.tls_ca = Some(Certificate::from_pem(
        fs::read(folder.join("ca.pem")).unwrap(),
    ));
    let client = Client::connect_with(&server.address, settings).await;
    (server, client.unwrap())
}

#[tokio::test]
#[allow(deprecated, reason = "it uses ring, as the server does")]
async fn a_tls_handshake_alone_does_not_end_the_series_of_attempts() {
    let folder = tempfile::tempdir().unwrap();
    let (server, client) = connect_with_tls(folder.path()).await;
    let setup = Setup::new(Deal::new(4, 1..=9).unwrap().row(1));
    let starts = (0..200).map(|_| client.start(setup.clone()));
    let mut games = try_join_all(starts).await.unwrap();

    // In the server's place is a front end that finishes the handshake and hangs up.
    let chain = CertificateDer::from_pem_file(folder.path().join("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path().join("server.key")).unwrap();
    let config = ServerConfig::builder().with_no_client_auth();
    let mut config = config.with_single_cert(vec![chain], key).unwrap();
    config.alpn_protocols = vec![b"h2".into()];
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let address = server.address.clone();
    drop(server);
    let (port, start) = (TcpListener::bind(address).await.unwrap(), Instant::now());
    let mut handshakes = 0;
    let counting = async {
        while let Ok((socket, _)) = port.accept().await {
            handshakes += u64::from(acceptor.accept(socket).await.is_ok());
        }
    };
    tokio::select! {
        () = counting => unreachable!(),
        moves = join_all(games.iter_mut().map(|(game, _)| game.take(Side::Left))) => {
            assert!(moves.iter().all(|result| matches!(result, Err(Error::Lost(_)))));
        }
    }
    assert!(
        (1..=2 + start.elapsed().as_secs()).contains(&handshakes),
        "{handshakes}"
    );
}

#[tokio::test]
async fn an_answer_over_tls_ends_the_series_of_attempts() {
    let folder = tempfile::tempdir().unwrap();
    let (mut server, client) = connect_with_tls(folder.path()).await;
    let address = server.address.clone();
    let setup = Setup::new(Deal::new(12, 1..=9).unwrap().row(1));
    let (mut game, _) = client.start(setup).await.unwrap();
    // A series that went on would soon pause for longer than the match keeps trying.
    while game.summary().is_none() {
        drop(server);
        server = Server::spawn(
            serve(&TLS_FLAGS)
                .args(["--listen", &address])
                .current_dir(&folder),
        );
        game.take(Side::Left).await.unwrap();
    }
}
