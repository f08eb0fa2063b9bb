//! Replacing certificates and tokens with SIGHUP.

use std::fs;
use std::path::Path;

use coinrow::client::{Client, Settings, Token};
use coinrow::{Deal, Setup, Side};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Code;
use tonic::transport::{Certificate, Identity};

use crate::support::certificates;
use crate::support::client::predict_request;
use crate::support::process::{Server, coinrow, eventually, serve};

/// Connects with the certificates that are in the folder now.
async fn connect(server: &Server, folder: &Path, token: &str) -> Client {
    let read = |name| fs::read(folder.join(name)).unwrap();
    let mut settings = Settings::default();
    settings.tls_ca = Some(Certificate::from_pem(read("ca.pem")));
    settings.tls_identity = Some(Identity::from_pem(read("client.pem"), read("client.key")));
    settings.token = Some(Token::new(token).unwrap());
    Client::connect_with(&server.address, settings)
        .await
        .unwrap()
}

async fn predict(client: &Client) -> Result<(), Code> {
    let answer = client.rpcs().predict(predict_request(vec![1])).await;
    answer.map(drop).map_err(|status| status.code())
}

/// Starts a server that requires a client certificate, and red's token or the shared one.
fn start(folder: &Path) -> Server {
    certificates::write(folder);
    fs::write(folder.join("token"), "shared-1").unwrap();
    fs::write(folder.join("clients"), "red red-1").unwrap();
    let flags = "--tls-cert=server.pem --tls-key=server.key --tls-client-ca=ca.pem \
                 --token-file=token --clients-file=clients";
    Server::spawn(
        serve(&[])
            .args(flags.split_whitespace())
            .current_dir(folder),
    )
}

/// Sends SIGHUP, and waits for one more line with `words` in the log.
async fn reload(server: &Server, words: &str) {
    let before = server.log().matches(words).count();
    server.signal("HUP");
    eventually(|| server.log().matches(words).count() > before).await;
}

#[tokio::test]
async fn everything_is_replaced_while_a_match_goes_on() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    let old = connect(&server, folder, "red-1").await;
    let setup = Setup::new(Deal::new(8, 1..=9).unwrap().row(1));
    let (mut game, _) = old.start_match(setup).await.unwrap();
    let held = || server.metric(r#"client_memory_bytes{client="red"}"#);
    let before = held();

    fs::write(folder.join("token"), "shared-2").unwrap();
    fs::write(folder.join("clients"), "red red-2\nblue blue-1").unwrap();
    reload(&server, "reloaded").await;
    assert_eq!(predict(&old).await, Err(Code::Unauthenticated));
    assert!(before > 0 && held() == before);
    let old_certificate = connect(&server, folder, "shared-2").await;
    assert_eq!(predict(&old_certificate).await, Ok(()));

    certificates::write(folder);
    reload(&server, "reloaded").await;
    for (token, result) in [
        ("red-2", Ok(())),
        ("blue-1", Ok(())),
        ("shared-2", Ok(())),
        ("shared-1", Err(Code::Unauthenticated)),
    ] {
        assert_eq!(
            predict(&connect(&server, folder, token).await).await,
            result
        );
    }
    assert!(predict(&old_certificate).await.is_err());

    // The match could not resume with its old token, so it is still on its first stream.
    while game.position().ends().is_some() {
        game.play(Side::Left).await.unwrap();
    }
}

#[tokio::test]
async fn a_broken_file_is_logged_and_changes_nothing() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    let client = connect(&server, folder, "red-1").await;
    fs::write(folder.join("clients"), "red red-2").unwrap();
    for name in ["server.pem", "server.key", "ca.pem", "token", "clients"] {
        let path = folder.join(name);
        let sound = fs::read(&path).unwrap();
        fs::write(&path, if name == "clients" { "red" } else { "" }).unwrap();
        reload(&server, "cannot reload").await;
        fs::remove_file(&path).unwrap();
        reload(&server, &format!("cannot read {name}")).await;
        fs::write(&path, sound).unwrap();
        assert_eq!(predict(&client).await, Ok(()));
        assert_eq!(
            predict(&connect(&server, folder, "red-1").await).await,
            Ok(())
        );
    }

    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let authority = read("ca.pem");
    let damaged = authority.replace(authority.lines().nth(3).unwrap(), "");
    fs::write(folder.join("server.pem"), read("server.pem") + &damaged).unwrap();
    reload(&server, "has lost or gained some bytes").await;
}

#[tokio::test]
async fn a_certificate_near_or_past_its_end_draws_a_warning() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    assert!(!server.log().contains("certificate"));
    for (days, words) in [
        (13, "certificate expires soon"),
        (-1, "certificate has expired"),
    ] {
        certificates::write_expiring(folder, [days, 365]);
        reload(&server, words).await;
        let mut command = serve(&["--tls-cert=server.pem", "--tls-key=server.key"]);
        assert!(
            Server::spawn(command.current_dir(folder))
                .log()
                .contains(words)
        );
    }
}

#[tokio::test]
async fn only_the_calls_of_a_name_that_is_removed_end() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    fs::write(folder.join("clients"), "red red-1\nblue blue-1").unwrap();
    reload(&server, "reloaded").await;
    let mut batches = Vec::new();
    for token in ["red-1", "blue-1", "shared-1"] {
        let (rows, queue) = mpsc::unbounded_channel();
        let mut rpcs = connect(&server, folder, token).await.rpcs();
        let call = rpcs
            .predict_batch(UnboundedReceiverStream::new(queue))
            .await;
        batches.push((rows, call.unwrap().into_inner()));
    }
    for clients in ["blue blue-2", "blue blue-2\nred red-1"] {
        fs::write(folder.join("clients"), clients).unwrap();
        reload(&server, "reloaded").await;
        for ((rows, answers), has_ended) in batches.iter_mut().zip([true, false, false]) {
            rows.send(Default::default()).ok();
            let answer = answers.message().await;
            assert_eq!(!matches!(answer, Ok(Some(_))), has_ended);
        }
    }
    let refused = r#"calls_total{method="PredictBatch",status="UNAUTHENTICATED"}"#;
    assert_eq!(server.metric(refused), 1);
}

#[tokio::test]
async fn a_clients_file_with_no_entries_admits_nobody() {
    let folder = tempfile::tempdir().unwrap();
    let write = |text| fs::write(folder.path().join("clients"), text).unwrap();
    write("# nobody yet");
    let server = Server::spawn(serve(&["--clients-file=clients"]).current_dir(&folder));
    let mut settings = Settings::default();
    settings.token = Some(Token::new("red-1").unwrap());
    let red = Client::connect_with(&server.url(), settings).await.unwrap();
    let stranger = Client::connect(&server.url()).await.unwrap();
    assert_eq!(predict(&stranger).await, Err(Code::Unauthenticated));
    for (text, result) in [("red red-1", Ok(())), ("", Err(Code::Unauthenticated))] {
        write(text);
        reload(&server, "reloaded").await;
        assert_eq!(predict(&red).await, result);
        assert_eq!(predict(&stranger).await, Err(Code::Unauthenticated));
    }
}

#[tokio::test]
async fn a_shared_token_that_is_also_named_is_refused_at_a_reload_and_at_the_start() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    fs::write(folder.join("clients"), "blue shared-1").unwrap();
    reload(&server, "also the token of blue").await;
    assert_eq!(
        predict(&connect(&server, folder, "red-1").await).await,
        Ok(())
    );

    let mut command = serve(&["--clients-file=clients"]);
    let output = command
        .env("COINROW_TOKEN", "shared-1")
        .current_dir(folder)
        .output()
        .unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && said.contains("unset COINROW_TOKEN"));
    assert!(!(said + &server.log()).contains("shared-1"));
}

#[tokio::test]
async fn an_expired_ca_is_left_out_and_a_revocation_list_is_refused() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let sound = read("ca.pem");
    certificates::write_lasting(folder, [-9, 999, 999]);
    reload(&server, "every certificate in it has expired").await;
    fs::write(folder.join("ca.pem"), read("ca.pem") + &sound).unwrap();
    reload(&server, "reloaded").await;
    assert!(server.log().contains("a client CA has expired"));
    let mut health = coinrow();
    health.args([
        "health",
        "--tls-ca=ca.pem",
        "--tls-cert=client.pem",
        "--tls-key=client.key",
    ]);
    let output = health
        .args(["--server", &server.address])
        .current_dir(folder)
        .output();
    assert!(
        String::from_utf8(output.unwrap().stderr)
            .unwrap()
            .contains("rejected our certificate")
    );

    let list = "-----BEGIN X509 CRL-----\nMAA=\n-----END X509 CRL-----\n";
    fs::write(folder.join("ca.pem"), sound + list).unwrap();
    reload(&server, "revocation list, and none is supported").await;
}

#[tokio::test]
async fn the_dates_of_every_certificate_count_whatever_its_serial_number() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let server = start(folder);
    let leaf = fs::read_to_string(folder.join("server.pem")).unwrap();
    for (from, to, words) in [
        (2001, 2002, "has expired"),
        (2200, 2201, "is not valid yet"),
    ] {
        fs::write(
            folder.join("server.pem"),
            leaf.clone() + &certificates::authority(from, to),
        )
        .unwrap();
        reload(&server, &format!("certificate 2 of the TLS chain {words}")).await;
    }
    for (from, words) in [
        (2001, "every certificate in it has expired"),
        (1960, "would never expire"),
    ] {
        fs::write(folder.join("ca.pem"), certificates::authority(from, 2002)).unwrap();
        reload(&server, words).await;
    }
}
