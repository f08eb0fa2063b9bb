//! Whatever one bot does, each other bot has the figures and the records that it would have alone,
//! and the user gets the report.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::thread;

use fastrand::Rng;
use serde_json::Value;
use tempfile::TempDir;

use super::{GREEDY, arena, bot, json_lines, report, send};
use crate::support::process::eventually;

const SOUND: [&str; 3] = [GREEDY, "echo l", "[ $(($1 % 3)) = 0 ] && echo l || echo r"];

/// What a bot does in place of one answer, and whether that is an extra answer.
const SLIPS: [(&str, bool); 8] = [
    ("exit 3", false),
    ("kill -s KILL 0", false),
    ("echo junk", false),
    ("exec >&-; sleep 100", false),
    ("yes 0123456789 | tr -d \"\\n\"", false),
    (
        "[ -e slept ] && echo l || { touch slept; sleep 100; }",
        false,
    ),
    (r#"printf "l\nl\n""#, true),
    (r#"yes left"#, true),
];

/// Whole programs that go wrong as they start or end.
const PROGRAMS: [&str; 5] = [
    "./no-such-bot",
    "false",
    "sh -c 'while :; do read -r row; echo l; done'",
    "sh -c 'while read -r row; do echo l; done; echo l'",
    "sh -c 'while read -r row; do echo l; done; sleep 2'",
];

fn faulty(rng: &mut Rng, kind: usize) -> String {
    match SLIPS.get(kind) {
        Some((slip, _)) => {
            let at = rng.usize(2..40);
            bot(&format!(
                "n=$((n + 1)); if [ $n = {at} ]; then {slip}; else echo l; fi"
            ))
        }
        None => PROGRAMS[kind - SLIPS.len()].into(),
    }
}

fn records_of(player: &str, path: &Path) -> Vec<Value> {
    let mut records = json_lines(path);
    records.retain(|it| it["player"] == player);
    records
}

#[tokio::main(flavor = "current_thread")]
async fn check(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let kinds = SLIPS.len() + PROGRAMS.len();
    let sound = rng.choose_multiple(SOUND.map(bot), 2);
    let mut bots = sound.clone();
    for kind in [seed as usize % kinds, rng.usize(..kinds)] {
        let faulty = faulty(&mut rng, kind);
        bots.insert(rng.usize(..=bots.len()), faulty);
    }
    let signal = (seed % 2 == 1).then(|| ["INT", "TERM"][rng.usize(..2)]);
    let rows = format!("--length 2..9 --seed {seed}000 --record games");
    let matches = if signal.is_some() {
        4_000_000_000_u32
    } else {
        40
    };
    let flags = format!(
        "{rows} -n {matches} -j {} --move-timeout 2s --json",
        rng.usize(1..=2)
    );

    let folder = TempDir::new().unwrap();
    let games = folder.path().join("games");
    let mut command = arena(&bots[0], &flags);
    command.args(bots[1..].iter().flat_map(|it| ["--bot", it]));
    command
        .current_dir(&folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let child = command.spawn().unwrap();
    if let Some(signal) = signal {
        let bytes = rng.u64(1..20_000);
        eventually(|| fs::metadata(&games).is_ok_and(|it| it.len() > bytes)).await;
        send(signal, &child);
    }
    let output = child.wait_with_output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();

    for entry in found["ranking"].as_array().unwrap() {
        let player = entry["player"].as_str().unwrap();
        let context = format!("seed {seed}: {command:?}: {entry}");
        // Two faulty bots may have the same command.
        if bots.iter().filter(|it| *it == player).count() == 1 {
            assert_eq!(
                entry["finished"],
                records_of(player, &games).len(),
                "{context}"
            );
        }
        let is_extra = SLIPS
            .iter()
            .any(|&(slip, is_extra)| is_extra && player.contains(slip));
        if is_extra && signal.is_none() || player == PROGRAMS[3] {
            assert_eq!(entry["failures"][0]["kind"], "extraAnswer", "{context}");
        }
        if !sound.iter().any(|it| it == player) {
            continue;
        }
        assert!(
            entry["rank"].is_u64() && (signal.is_some() || entry["finished"] == 40),
            "{context}"
        );
        let apart = TempDir::new().unwrap();
        let mut alone = arena(player, &format!("{rows} -n {}", entry["finished"]));
        let (alone, _) = report(alone.current_dir(&apart));
        for (key, value) in alone
            .as_object()
            .unwrap()
            .iter()
            .filter(|it| it.0 != "ending")
        {
            assert_eq!(&entry[key], value, "{context}");
        }
        assert_eq!(
            records_of(player, &games),
            json_lines(&apart.path().join("games")),
            "{context}"
        );
    }
}

#[test]
fn sound_bots_have_what_they_would_have_alone_among_faulty_ones() {
    // Each kind of fault comes with a signal and without. Most of the time goes on waiting.
    thread::scope(|scope| {
        for first in 0..4 {
            scope.spawn(move || (first..26).step_by(4).for_each(check));
        }
    });
}

#[test]
fn a_bot_that_never_answers_is_started_once_and_is_named_as_slow() {
    let folder = TempDir::new().unwrap();
    let silent = "sh -c 'echo >> starts; sleep 1000'";
    let mut command = arena(silent, "-n 4 --move-timeout 3s --json");
    for _ in 0..9 {
        command.args(["--bot", &bot("echo l")]);
    }
    let output = command.current_dir(&folder).output().unwrap();
    let found: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(found["ranking"][8]["finished"], 4);
    assert_eq!(found["ranking"][9]["failures"][0]["kind"], "timeout");
    assert_eq!(fs::read(folder.path().join("starts")).unwrap().len(), 1);
    let notes = String::from_utf8(output.stderr).unwrap();
    assert_eq!(notes.matches("is slowing the run").count(), 1, "{notes}");
    assert!(
        notes.contains(&format!("{silent} is slowing the run")),
        "{notes}"
    );
}

#[test]
fn every_program_is_asked_before_any_has_answered() {
    // Each waits until the last one has its first question.
    let waiter = bot("until [ -e asked ]; do sleep 0.01; done; echo l");
    let mut command = arena(&waiter, "-n 2");
    command.args([
        "--bot",
        &bot("touch asked; echo r"),
        "--opponent-bot",
        &bot(GREEDY),
    ]);
    let folder = TempDir::new().unwrap();
    assert_eq!(report(command.current_dir(&folder)).1, 0);
}

#[test]
fn a_bot_and_its_baseline_each_outlast_the_others_extra_answer() {
    let doubler = "sh -c 'while read -r row; do echo r; done; echo r'";
    let greedy = bot(GREEDY);
    let (alone, _) = report(&mut arena(&greedy, "-n 6"));
    for (first, second, path) in [(&*greedy, doubler, ""), (doubler, &greedy, "/baseline")] {
        let folder = TempDir::new().unwrap();
        let mut command = arena(first, "-n 6 --record games");
        let (found, status) = report(command.args(["--baseline", second]).current_dir(&folder));
        assert!(status == 1 && found.get("verdict").is_none(), "{found}");
        assert_eq!(
            found.pointer(path).unwrap()["pointsLost"],
            alone["pointsLost"]
        );
        let records = json_lines(&folder.path().join("games"));
        assert!(records.len() == 6 && records.iter().all(|it| it["player"] == greedy));
    }
}

#[test]
fn a_ranking_goes_on_without_a_bot_that_keeps_timing_out() {
    let hanging = bot("n=$((n + 1)); [ $n = 15 ] && sleep 100; echo l");
    let mut command = arena(&hanging, "-n 100 --move-timeout 2s");
    let (found, _) = report(command.args(["--bot", &bot(GREEDY)]));
    let [sound, hanging] = [0, 1].map(|place| &found["ranking"][place]);
    assert!(sound["finished"] == 100 && hanging["finished"] == 3 && hanging["failed"] == 3);
}
