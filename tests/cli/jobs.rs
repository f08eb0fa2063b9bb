//! With a server, `predict` and `review` print what they print without one, whatever it goes through.

use std::io::{BufRead, BufReader, Seek, Write};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::run;
use crate::support::client::{Match, connect, start_request};
use crate::support::process::{Server, coinrow, serve};

/// Games of 2 to 40 numbers, of which a few are bad.
fn games(count: usize, rng: &mut fastrand::Rng) -> String {
    let game = |id| {
        let nums: Vec<i64> = (0..rng.usize(2..=40)).map(|_| rng.i64(-99..=99)).collect();
        let moves = if rng.u32(..500) == 0 { "X" } else { "LR" };
        format!("{}\n", json!({"id": id, "nums": nums, "moves": moves}))
    };
    (0..count).map(game).collect()
}

fn start(command: &str, server: &Server, input: &str, errors: impl Into<Stdio>) -> Child {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    let mut job = coinrow();
    job.args(command.split(' '))
        .args(["--server", &server.url()]);
    job.stdin(file)
        .stdout(Stdio::piped())
        .stderr(errors)
        .spawn()
        .unwrap()
}

#[cfg(unix)]
#[tokio::test]
async fn a_job_outlasts_sigterm_and_sigkill_at_random_points() {
    use std::io::Read;

    let mut rng = fastrand::Rng::with_seed(1);
    for (command, count) in [("predict --json --line", 20_000), ("review --json", 2000)] {
        let input = games(count, &mut rng);
        let local = run(command, &input);
        let mut server = Server::start(&["--shutdown-grace=0s"]);
        let errors = tempfile::NamedTempFile::new().unwrap();
        let mut job = start(command, &server, &input, errors.reopen().unwrap());
        // The job waits for its output to be read, so each signal comes while it has rows left.
        let (mut pipe, mut out) = (job.stdout.take().unwrap(), Vec::new());
        for signal in ["KILL", "TERM", "KILL", "TERM"] {
            let bytes = rng.usize(local.out.len() / 8..local.out.len() / 6) as u64;
            pipe.by_ref().take(bytes).read_to_end(&mut out).unwrap();
            server.signal(signal);
            server.exit().await;
            server = Server::start(&["--shutdown-grace=0s", "--listen", &server.address]);
        }
        pipe.read_to_end(&mut out).unwrap();
        assert_eq!(job.wait().unwrap().success(), local.is_ok);
        assert!(out == local.out.as_bytes(), "{command}");
        let errors = std::fs::read_to_string(errors).unwrap();
        let (notes, rest): (Vec<_>, Vec<_>) = errors
            .lines()
            .partition(|line| line.starts_with("note: waiting"));
        assert!(notes.len() <= 1 && local.err.lines().eq(rest), "{errors}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_job_waits_while_the_budget_is_full() {
    let input = games(96, &mut fastrand::Rng::with_seed(2));
    for command in ["predict --json", "review --json"] {
        let server = Server::start(&["--memory-budget=256KiB"]);
        let client = connect(&server).await;
        let mut matches = Vec::new();
        while let Ok(started) = Match::start(&client, start_request(vec![1, 2])).await {
            matches.push(started);
        }
        let mut job = start(command, &server, &input, Stdio::piped());
        let mut errors = BufReader::new(job.stderr.take().unwrap()).lines();
        let note = errors.next().unwrap().unwrap();
        assert!(
            note.starts_with("note: waiting for the server: memory"),
            "{note}"
        );
        drop(matches);
        let output = job.wait_with_output().unwrap();
        assert!(output.stdout == run(command, &input).out.as_bytes());
        assert!(output.status.success() && errors.next().is_none());
    }
}

#[test]
fn short_rows_work_on_the_smallest_budgets_and_a_row_that_never_fits_fails_alone() {
    let short = "1 5 2\n3 9\n8 15 3 7\n";
    let mixed = format!("{short}{}\n{short}", "7 ".repeat(100_000));
    for budget in ["16KiB", "128KiB", "400KiB", "1MiB"] {
        let server = Server::start(&["--memory-budget", budget]);
        for command in ["predict --format rows", "review --format rows --moves L"] {
            let remote = format!("{command} --server {}", server.url());
            let (ran, local) = (run(&remote, short), run(command, short));
            assert!(ran.is_ok && ran.out == local.out, "{budget}: {ran:?}");
            let ran = run(&remote, &mixed);
            assert_eq!(
                ran.out.lines().filter(|it| !it.is_empty()).count(),
                2 * local.out.lines().filter(|it| !it.is_empty()).count()
            );
            assert!(
                ran.err.contains("line 4: memory") && !ran.err.contains("gave up"),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_bad_token_ends_a_job_once() {
    let server = Server::spawn(serve(&[]).env("COINROW_TOKEN", "s3cret"));
    let input = games(200, &mut fastrand::Rng::with_seed(2));
    for command in ["predict", "predict --json", "review"] {
        let ran = run(&format!("{command} --server {}", server.url()), &input);
        assert!(
            !ran.is_ok && ran.out.is_empty() && ran.err.lines().count() == 1,
            "{ran:?}"
        );
        assert!(ran.err.contains("--token-file"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn every_command_goes_on_with_the_token_that_replaces_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    let waiting = "sh -c 'while read -r row; do touch asked; until [ -e go ]; do sleep 0.01; done; echo l; done'";
    for (args, [before, after]) in [
        (&["predict", "--format=rows"][..], ["1 5 2\n", "3 9\n"]),
        (
            &["review", "--format=rows", "--moves=L"],
            ["1 5 2\n", "3 9\n"],
        ),
        (&["play", "1", "5", "233", "7"], ["", "l\nl\n"]),
        (
            &["arena", "-n8", "-j4", "--move-timeout=1h", "--bot", waiting],
            ["", ""],
        ),
    ] {
        write("token", "old");
        let server = Server::spawn(serve(&[]).env("COINROW_TOKEN", "old"));
        let mut command = coinrow();
        command
            .args(args)
            .args(["--token-file=token", "--server", &server.url()]);
        command
            .stdin(Stdio::piped())
            .stdout(std::fs::File::create(folder.path().join("out")).unwrap());
        let mut child = command
            .stderr(Stdio::piped())
            .current_dir(&folder)
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(before.as_bytes()).unwrap();
        let has_bytes = |name| std::fs::metadata(folder.path().join(name)).map(|it| it.len() > 0);
        crate::support::process::eventually(|| {
            has_bytes("out").unwrap() || has_bytes("asked").is_ok()
        })
        .await;

        let address = server.address.clone();
        drop(server);
        write("token", "new");
        let _server = Server::spawn(serve(&["--listen", &address]).env("COINROW_TOKEN", "new"));
        if args[0] == "arena" {
            write("go", "");
        }
        input.write_all(after.as_bytes()).unwrap();
        drop(input);
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{args:?}: {output:?}");
    }
}

/// Passes calls on to a server, with all their answers and without their statuses.
async fn hold_statuses(port: tokio::net::TcpListener, server: String) {
    while let Ok((socket, _)) = port.accept().await {
        let mut calls = h2::server::handshake(socket).await.unwrap();
        let socket = tokio::net::TcpStream::connect(&server).await.unwrap();
        let (mut upstream, connection) = h2::client::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        while let Some(Ok((request, mut respond))) = calls.accept().await {
            let is_unary = request.uri().path().ends_with("/Check");
            let (head, from_client) = request.into_parts();
            let request = http::Request::from_parts(head, ());
            let (response, mut to_server) = upstream.send_request(request, false).unwrap();
            tokio::spawn(async move {
                copy_data(from_client, &mut to_server).await;
                to_server.send_data(Default::default(), true).ok();
            });
            tokio::spawn(async move {
                let (head, from_server) = response.await.unwrap().into_parts();
                let head = http::Response::from_parts(head, ());
                let mut to_client = respond.send_response(head, false).unwrap();
                match copy_data(from_server, &mut to_client).await {
                    Some(status) if is_unary => to_client.send_trailers(status).unwrap(),
                    _ => std::future::pending().await,
                }
            });
        }
    }
}

/// Copies a stream's messages, and returns its trailers.
async fn copy_data(
    mut from: h2::RecvStream,
    to: &mut h2::SendStream<bytes::Bytes>,
) -> Option<http::HeaderMap> {
    while let Some(data) = from.data().await {
        let data = data.ok()?;
        from.flow_control().release_capacity(data.len()).ok()?;
        to.send_data(data, false).ok()?;
    }
    from.trailers().await.ok()?
}

#[tokio::test(flavor = "multi_thread")]
async fn no_command_waits_for_a_status_that_a_proxy_holds_back() {
    let server = Server::start(&[]);
    let port = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = port.local_addr().unwrap();
    tokio::spawn(hold_statuses(port, server.address.clone()));
    let games = games(50, &mut fastrand::Rng::with_seed(2));
    for (command, input) in [
        ("predict --json", &*games),
        ("predict 1 5 2", ""),
        ("review --json", &games),
        ("play 1 5 233 7 --seed 1", "l\nl\n"),
    ] {
        assert_eq!(
            run(&format!("{command} --server {address}"), input),
            run(command, input)
        );
    }
}
