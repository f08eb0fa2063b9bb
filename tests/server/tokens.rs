//! Where a client sends its token.

use coinrow::client::{Client, Settings, Token};
use tokio::net::TcpListener;
use tokio::process::Command;

use crate::support::process::{Server, coinrow, serve};

/// The path of each call that a command makes, and whether it carries a token.
async fn calls_of(args: &str) -> Vec<(String, bool)> {
    let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut command = Command::from(coinrow());
    command.args(args.split(' ')).env("COINROW_TOKEN", "s3cret");
    command.arg(format!("--server={}", port.local_addr().unwrap()));
    let mut calls = Vec::new();
    let refuse_all = async {
        let (socket, _) = port.accept().await.unwrap();
        let mut connection = h2::server::handshake(socket).await.unwrap();
        while let Some(Ok((request, mut response))) = connection.accept().await {
            let has_token = request.headers().contains_key("authorization");
            calls.push((request.uri().path().to_owned(), has_token));
            let refusal = tonic::Status::unimplemented("").into_http();
            response.send_response(refusal, true).ok();
        }
    };
    let (_, ()) = tokio::join!(command.output(), refuse_all);
    calls
}

#[tokio::test]
async fn only_calls_of_the_game_carry_the_token() {
    for (args, count) in [
        ("health", 1),
        ("predict 1 2", 2),
        ("review 1 2 --moves=L", 2),
        ("play", 2),
        ("arena -n1", 2),
    ] {
        let calls = calls_of(args).await;
        assert_eq!(calls.len(), count, "{args}");
        for (path, has_token) in calls {
            assert_eq!(has_token, path.starts_with("/game."), "{args}: {path}");
        }
    }
}

/// `127.1` reaches loopback, but the client takes it for the name of another host.
#[tokio::test]
async fn a_token_goes_in_the_clear_only_to_loopback_or_over_a_trusted_network() {
    let server = Server::spawn(serve(&[]).env("COINROW_TOKEN", "s3cret"));
    let at = |host| server.url().replace("127.0.0.1", host);
    for args in ["predict 1 2", "review 1 2 --moves=L", "play", "arena -n1"] {
        for (host, flag, status) in [
            ("127.1", None, 2),
            ("127.1", Some("--trust-network"), 0),
            ("LocalHost", None, 0),
            ("127.0.0.1", None, 0),
        ] {
            let mut command = coinrow();
            command
                .args(args.split(' '))
                .args(flag)
                .args(["--server", &at(host)]);
            let output = command.env("COINROW_TOKEN", "s3cret").output().unwrap();
            let said = String::from_utf8(output.stderr).unwrap();
            assert_eq!(output.status.code(), Some(status), "{said}");
            assert_eq!(said.contains("--trust-network"), status == 2, "{said}");
        }
    }
    let mut settings = Settings::default();
    settings.token = Some(Token::new("s3cret").unwrap());
    let refused = Client::connect_with(&at("127.1"), settings.clone()).await;
    assert!(refused.unwrap_err().to_string().contains("trust_network"));
    settings.trust_network = true;
    let client = Client::connect_with(&at("127.1"), settings).await.unwrap();
    assert!(!format!("{client:?}").contains("s3cret"));
}
