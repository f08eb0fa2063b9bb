//! Settings that keep the server from starting.

use crate::support::process::{Server, serve};

#[test]
fn a_failure_to_start_is_one_clear_line() {
    let server = Server::start(&[]);
    for (flags, words) in [
        (
            &["--listen", &server.address][..],
            format!("cannot listen on {}: ", server.address),
        ),
        (
            &["--metrics-listen", &server.address],
            format!("cannot listen on {}: ", server.address),
        ),
        (
            &["--tls-cert=Cargo.toml", "--tls-key=missing.pem"],
            "cannot read missing.pem: ".into(),
        ),
        (
            &["--tls-cert=Cargo.toml", "--tls-key=Cargo.toml"],
            "cannot use the TLS certificate: ".into(),
        ),
        (
            &["--token-file=Cargo.toml"],
            "Cargo.toml: a token must be one word".into(),
        ),
        (
            &["--clients-file=Cargo.toml"],
            "Cargo.toml: line 1: write a name and a token".into(),
        ),
        (&["--idle-timeout=0s"], "idle timeout".into()),
        (&["--idle-timeout=500000000000years"], "idle timeout".into()),
        (&["--memory-budget=64"], "memory budget".into()),
        (&["--max-row-length=0"], "row length".into()),
    ] {
        let output = serve(flags).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.lines().count() == 1 && error.contains(&words),
            "{error}"
        );
    }
}

#[test]
fn an_empty_or_wrong_variable_is_an_error_that_names_it() {
    let empty = "LISTEN METRICS_LISTEN TLS_CERT TLS_KEY TLS_CLIENT_CA TOKEN TOKEN_FILE CLIENTS_FILE \
                 MAX_ROW_LENGTH MEMORY_BUDGET IDLE_TIMEOUT SHUTDOWN_GRACE LOG_FORMAT";
    let empty = empty.split_whitespace().map(|name| (name, ""));
    for (name, value) in empty.chain([("IDLE_TIMEOUT", "soon"), ("LOG_LEVEL", "loud")]) {
        let variable = format!("COINROW_{name}");
        let output = serve(&[]).env(&variable, value).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.starts_with(&format!("error: {variable}")),
            "{error}"
        );
    }
}

#[test]
fn the_memory_budget_is_logged_at_the_start() {
    let server = crate::support::process::Server::start(&["--memory-budget=64MiB"]);
    assert!(server.log().contains("memory budget budget=64.0 MiB"));
    if cfg!(target_os = "linux") {
        let server = crate::support::process::Server::start(&["--memory-budget=1PiB"]);
        assert!(server.log().contains("does not fit"));
    }
}
