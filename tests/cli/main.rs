//! The real binary's subcommands.

mod arena;
mod bots;
mod explain;
mod formats;
mod jobs;
mod play;
mod predict;
mod records;
mod refused;
#[cfg(unix)]
mod released;
mod rows;
#[path = "../support/mod.rs"]
mod support;
mod threads;

use std::io::{Seek, Write};

/// What a command printed, and whether it succeeded.
#[derive(Debug, PartialEq)]
struct Ran {
    out: String,
    err: String,
    is_ok: bool,
}

/// Runs `coinrow` with space-separated arguments, and `input` as its standard input.
fn run(args: &str, input: impl AsRef<[u8]>) -> Ran {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    let output = support::process::coinrow()
        .args(args.split_whitespace())
        .stdin(file)
        .output()
        .unwrap();
    let err = String::from_utf8(output.stderr).unwrap();
    assert!(!err.contains("panicked"), "{err}");
    Ran {
        out: String::from_utf8(output.stdout).unwrap(),
        err,
        is_ok: output.status.success(),
    }
}

#[test]
fn version_help_and_completions() {
    assert_eq!(
        run("--version", "").out,
        concat!("coinrow ", env!("CARGO_PKG_VERSION"), "\n")
    );
    for command in [
        "serve",
        "predict",
        "play",
        "review",
        "arena",
        "deal",
        "health",
        "completions",
    ] {
        assert!(
            run(&format!("{command} --help"), "")
                .out
                .contains(&format!("Usage: coinrow {command}"))
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            run(&format!("completions {shell}"), "")
                .out
                .contains("memory-budget")
        );
    }
}

#[test]
fn an_impossible_value_exits_2_in_every_subcommand() {
    let mut commands = Vec::new();
    for command in ["arena", "deal", "play", "review --seed 1"] {
        for flags in ["--min 9 --max 2", "--length 0", "--max 4000000000000000000"] {
            commands.push(format!("{command} {flags}"));
        }
    }
    for command in ["arena", "play", "review 1 2", "predict 1 2", "health"] {
        for flags in [
            "--server ftp://x",
            "--server http://",
            "--server 127.0.0.1:99999",
        ] {
            commands.push(format!("{command} {flags}"));
        }
    }
    let others = [
        "arena --strategy optimal --mistake-rate 2",
        "arena --opponent greedy --opponent-mistake-rate 0.5",
        "arena --bot cat --move-timeout 0s",
        "arena --bot cat --length 10001",
        "arena --bot=",
        "arena --max-points-lost -1",
        "arena --max-points-lost NaN",
        "arena --bot cat --bot cat --max-points-lost 1",
        "play --mistake-rate NaN",
        "play 1 2 --min 1",
        "predict 1 2 --tls-ca ca.pem",
        "arena --opponent-bot cat --tls-ca ca.pem",
        "play --length 9 --moves RR",
        "review 1 2 --max 1",
        "health --timeout 0s",
        "serve --max-row-length 0",
        "serve --memory-budget 1",
        "serve --idle-timeout 0s",
    ];
    for command in commands.iter().map(String::as_str).chain(others) {
        let output = support::process::coinrow()
            .args(command.split(' '))
            .output();
        assert_eq!(output.unwrap().status.code(), Some(2), "{command}");
    }
}
