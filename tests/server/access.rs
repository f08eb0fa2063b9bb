//! TLS, client certificates and the bearer token, from a library client and the command line.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ClientConfig, HandshakeKind, RootCertStore, version};
use tonic::{Code, Request};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::support::certificates;
use crate::support::client::{Match, channel, connect, predict_request};
use crate::support::process::{Server, coinrow, serve};

fn serve_in(folder: &Path, flags: &str) -> Server {
    Server::spawn(serve(&[]).current_dir(folder).args(flags.split(' ')))
}

/// Predicts through `server`, and returns the error if that fails.
fn refusal(folder: &Path, scheme: &str, server: &Server, flags: &str) -> Option<String> {
    let mut command = coinrow();
    command.current_dir(folder).args([
        "predict",
        "1",
        "--server",
        &format!("{scheme}://{}", server.address),
    ]);
    let output = command.args(flags.split_whitespace()).output().unwrap();
    assert_eq!(
        output.status.success(),
        output.stdout.starts_with(b"First player wins")
    );
    (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
}

#[test]
fn tls_refuses_plain_and_mistrustful_clients() {
    let folder = tempfile::tempdir().unwrap();
    let (here, other) = (folder.path(), folder.path().join("other"));
    fs::create_dir(&other).unwrap();
    certificates::write(here);
    certificates::write(&other);
    // As a Windows editor would save it.
    let key = fs::read_to_string(here.join("server.key")).unwrap();
    fs::write(
        here.join("server.key"),
        format!("\u{feff}{}", key.replace('\n', "\r\n")),
    )
    .unwrap();

    let server = serve_in(here, "--tls-cert=server.pem --tls-key=server.key");
    assert_eq!(refusal(here, "https", &server, "--tls-ca=ca.pem"), None);
    assert!(
        refusal(here, "https", &server, "--tls-ca=other/ca.pem")
            .unwrap()
            .contains("invalid peer certificate")
    );
    assert!(refusal(here, "https", &server, "").is_some());
    assert!(refusal(here, "http", &server, "").is_some());
    assert!(
        refusal(here, "http", &server, "--tls-ca=ca.pem")
            .unwrap()
            .contains("https://")
    );

    let server = serve_in(
        here,
        "--tls-cert=server.pem --tls-key=server.key --tls-client-ca=ca.pem",
    );
    let with = |flags: &str| refusal(here, "https", &server, &format!("--tls-ca=ca.pem {flags}"));
    assert_eq!(with("--tls-cert=client.pem --tls-key=client.key"), None);
    assert!(with("--tls-cert=other/client.pem --tls-key=other/client.key").is_some());
    assert!(with("").is_some());

    let mismatch = serve(&["--tls-cert=server.pem", "--tls-key=client.key"])
        .current_dir(here)
        .output();
    assert!(
        String::from_utf8(mismatch.unwrap().stderr)
            .unwrap()
            .contains("certificate with this key")
    );
}

#[tokio::test]
async fn the_token_guards_all_but_health_and_is_never_logged() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("token"), "\u{feff}s3cret\r\n").unwrap();
    let from_file = serve_in(folder.path(), "--token-file=token --log-level=trace");
    let from_variable = Server::spawn(serve(&[]).env("COINROW_TOKEN", "s3cret"));
    for server in [from_file, from_variable] {
        let mut client = connect(&server).await;
        for (header, code) in [
            ("Bearer s3cret", Code::Ok),
            ("bearer s3cret", Code::Ok),
            ("Bearer s3cre", Code::Unauthenticated),
            ("Bearer s3cret2", Code::Unauthenticated),
            ("Basic s3cret", Code::Unauthenticated),
            ("s3cret", Code::Unauthenticated),
        ] {
            let mut request = Request::new(predict_request(vec![1]));
            request
                .metadata_mut()
                .insert("authorization", header.parse().unwrap());
            assert_eq!(
                client
                    .predict(request)
                    .await
                    .map_or_else(|status| status.code(), |_| Code::Ok),
                code
            );
        }
        assert_eq!(
            Match::open(&client).await.err().unwrap().code(),
            Code::Unauthenticated
        );
        HealthClient::new(channel(&server).await)
            .check(HealthCheckRequest::default())
            .await
            .unwrap();

        assert_eq!(
            refusal(folder.path(), "http", &server, "--token-file=token"),
            None
        );
        std::fs::write(folder.path().join("stale"), "s3crem").unwrap();
        for (flags, words) in [
            ("", "no bearer token was sent"),
            ("--token-file=stale", "not one that this server accepts"),
        ] {
            let error = refusal(folder.path(), "http", &server, flags).unwrap();
            assert!(
                error.contains(words) && error.contains("--token-file"),
                "{error}"
            );
        }
        assert!(!server.log().contains("s3cre"));
    }
}

#[test]
fn an_open_port_beyond_loopback_draws_a_warning() {
    let warns = |listen: &str, token: &[(&str, &str)]| {
        let server = Server::spawn(serve(&["--listen", listen]).envs(token.to_vec()));
        server.log().contains(if token.is_empty() {
            "neither TLS nor a token"
        } else {
            "in the clear"
        })
    };
    assert!(warns("0.0.0.0:0", &[]));
    assert!(warns("0.0.0.0:0", &[("COINROW_TOKEN", "s3cret")]));
    assert!(!warns("127.0.0.1:0", &[("COINROW_TOKEN", "s3cret")]));
    assert!(!warns("127.0.0.1:0", &[]));
}

#[test]
fn an_expired_certificate_is_named_as_the_cause_on_both_sides() {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path();
    for (days, words) in [
        ([-1, 9], "other side's certificate has expired"),
        ([99, -1], "our certificate (--tls-cert) expired at"),
    ] {
        certificates::write_expiring(here, days);
        let server = serve_in(
            here,
            "--tls-cert=server.pem --tls-key=server.key --tls-client-ca=ca.pem",
        );
        // The client's first write races with the server's alert, so it is tried many times.
        for _ in 0..30 {
            let flags = "--tls-ca=ca.pem --tls-cert=client.pem --tls-key=client.key";
            let error = refusal(here, "https", &server, flags).unwrap();
            assert!(error.contains(words), "{error}");
        }
        assert!(server.log().contains("has expired"));
    }
}

/// Only a full handshake checks that the client's certificate is still in date.
#[tokio::test]
#[allow(deprecated, reason = "it uses ring, as the server does")]
async fn a_session_is_resumed_only_if_no_client_certificate_is_required() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let certificate = |name| CertificateDer::from_pem_file(folder.path().join(name)).unwrap();
    let key = PrivateKeyDer::from_pem_file(folder.path().join("client.key")).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate("ca.pem")).unwrap();
    for (flag, second_kind) in [
        ("", HandshakeKind::Resumed),
        (" --tls-client-ca=ca.pem", HandshakeKind::Full),
    ] {
        let flags = format!("--tls-cert=server.pem --tls-key=server.key{flag}");
        let server = serve_in(folder.path(), &flags);
        for version in [&version::TLS12, &version::TLS13] {
            let config = ClientConfig::builder_with_protocol_versions(&[version])
                .with_root_certificates(roots.clone())
                .with_client_auth_cert(vec![certificate("client.pem")], key.clone_key());
            let connector = TlsConnector::from(Arc::new(config.unwrap()));
            for kind in [HandshakeKind::Full, second_kind] {
                let socket = TcpStream::connect(&server.address).await.unwrap();
                let connecting = connector.connect("127.0.0.1".try_into().unwrap(), socket);
                let mut socket = connecting.await.unwrap();
                // Any ticket comes before the server's first frame.
                socket.read_u8().await.unwrap();
                assert_eq!(socket.get_ref().1.handshake_kind(), Some(kind));
            }
        }
    }
}

#[test]
fn a_certificate_can_be_checked_against_a_name_that_is_not_in_the_address() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let server = serve_in(folder.path(), "--tls-cert=server.pem --tls-key=server.key");
    // The certificate does not list localhost.
    let listen = server.address.replace("127.0.0.1", "localhost");
    for (flag, words) in [
        (Some("--tls-server-name=coinrow.internal"), "SERVING"),
        (Some("--tls-server-name=other.internal"), "does not list"),
        (Some("--tls-server-name=coinrow.internal:1"), "with no port"),
        (None, "--tls-server-name"),
    ] {
        let mut health = coinrow();
        health.args(["health", "--tls-ca=ca.pem"]).args(flag);
        let output = health
            .env("COINROW_LISTEN", &listen)
            .current_dir(&folder)
            .output()
            .unwrap();
        assert_eq!(output.status.success(), words == "SERVING");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains(words), "{text}");
    }
}
