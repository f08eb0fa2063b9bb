//! Bulk jobs do the same on any number of threads.

use std::fs::{self, File};

use fastrand::Rng;

use crate::support::process::coinrow;
use crate::support::rows;

/// About 1 MB of rows in one spelling. A few are bad or long, and a few lines need the general reader.
fn file(rng: &mut Rng, spelling: usize) -> String {
    let mut text = String::from(["", "id,nums\n", ""][spelling]);
    for count in 0..8000 {
        let length = if rng.u32(..4000) == 0 {
            30_000
        } else {
            rng.usize(2..30)
        };
        let row = format!("{:?}", rows::shaped("random", length, count));
        let cells = row.trim_matches(['[', ']']);
        text += &match (rng.u32(..1500), spelling) {
            (0, _) => "# a comment".into(),
            (1, _) => "1 x".into(),
            (2, _) => "5, 1.5".into(),
            (3, 0) => "[1,\n2]".into(),
            (_, 0) => cells.replace(',', ""),
            (_, 1) => format!("{count},\"{cells}\""),
            _ => format!(r#"{{"id":{count},"nums":{row}}}"#),
        };
        text.push('\n');
    }
    // Reading stops here, if it is there.
    let stop = text[..rng.usize(text.len() / 2..text.len())]
        .rfind('\n')
        .unwrap();
    text.insert_str(stop, ["", "\nid,n1,n2"][rng.usize(..2)]);
    text
}

#[test]
fn the_answers_the_errors_their_order_and_the_status_are_the_same() {
    let mut rng = Rng::with_seed(1);
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    for spelling in (0..3).cycle().take(6) {
        fs::write(path("in"), file(&mut rng, spelling)).unwrap();
        for command in [
            "predict",
            "predict --json --line",
            "review --json --moves LRL",
        ] {
            let [one, two, many] = [1, 2, 7].map(|threads| {
                let both = File::create(path("out")).unwrap();
                let mut job = coinrow();
                job.args(format!("{command} --file in --threads {threads}").split(' '));
                job.stdout(both.try_clone().unwrap()).stderr(both);
                let status = job.current_dir(&folder).status().unwrap();
                (status.code(), fs::read_to_string(path("out")).unwrap())
            });
            assert!(
                one.0 == Some(1) && one.1.lines().count() > 3000,
                "{command}"
            );
            assert!(one == two && one == many, "{command}");
        }
    }
}

/// The output is a socket, which can be broken for every process at once. Closing a pipe may not
/// break it yet, because a process that another test is starting holds a copy of its reading end.
#[tokio::test]
#[cfg(unix)]
async fn a_conversation_goes_on_and_a_broken_output_ends_it_once_threads_have_started() {
    use std::io::{BufRead, BufReader, Write};
    use std::net::Shutdown;
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::process::Stdio;
    use std::thread;

    use crate::support::process::{PATIENCE, eventually};

    let (reader, output) = UnixStream::pair().unwrap();
    reader.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut command = coinrow();
    command
        .args(["predict", "--json", "--threads=4"])
        .stdin(Stdio::piped())
        .stdout(OwnedFd::from(output.try_clone().unwrap()));
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut answers = BufReader::new(reader).lines().map(Result::unwrap);
    for (row, count) in [
        ("1 5 2\n", 50_000),
        ("3 9\n", 1),
        ("a = [1, 5]\n", 1),
        ("3 9\n", 1),
    ] {
        thread::scope(|scope| {
            scope.spawn(|| input.write_all(row.repeat(count).as_bytes()).unwrap());
            assert_eq!(answers.by_ref().take(count).count(), count);
        });
    }
    if cfg!(target_os = "linux") {
        let threads = fs::read_dir(format!("/proc/{}/task", child.id())).unwrap();
        assert!(threads.count() > 4);
    }
    output.shutdown(Shutdown::Write).unwrap();
    // The input stays open, so a thread is still waiting for more of it.
    input.write_all(b"3 9\n").unwrap();
    eventually(|| child.try_wait().unwrap().is_some()).await;
    assert!(child.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn threads_leave_the_address_space_to_a_long_row() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let rows = "1 5 2\n".repeat(200_000) + &"1 2 ".repeat(2_500_000);
    fs::write(&file, rows).unwrap();
    for limit in [250_000, 350_000] {
        let script =
            format!("ulimit -v {limit} && exec \"$0\" predict --json --threads 4 --file \"$1\"");
        let mut job = std::process::Command::new("sh");
        job.args(["-c", &script])
            .arg(coinrow().get_program())
            .arg(file.path());
        job.stdout(std::process::Stdio::null());
        assert!(job.status().unwrap().success());
    }
}

#[test]
fn the_flag_is_refused_where_it_would_do_nothing() {
    for command in [
        "predict 1 2",
        "predict --server 127.0.0.1:1",
        "review",
        "review --json --seed 1",
    ] {
        let output = coinrow()
            .args(command.split(' '))
            .arg("--threads=2")
            .output();
        assert_eq!(output.unwrap().status.code(), Some(2), "{command}");
    }
}
