//! The programs that a user would write in place of `coinrow predict` and `coinrow review`.
//!
//! Each runs in a process of its own, reads its file with `csv`, `serde_json` or `split`, and buffers
//! its output. All but the plain loop print exactly what coinrow prints.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

use serde::{Deserialize, Serialize, Serializer};

use crate::baselines::stack_loop;

const PLAYERS: [&str; 2] = ["PLAYER_FIRST", "PLAYER_SECOND"];
const SIDES: [&str; 2] = ["SIDE_LEFT", "SIDE_RIGHT"];

pub fn run(script: &str, path: &str) {
    let input = BufReader::new(File::open(path).unwrap());
    let out = &mut BufWriter::new(io::stdout().lock());
    match script {
        "rows" | "single" => plain_loop(input, out, script == "single"),
        "text" => text(input, out),
        "csv" => table(input, out),
        "dealt" => dealt(input, out),
        "records" => records(input, out),
        _ => panic!("no script is called {script}"),
    }
}

fn for_each_line(mut input: impl BufRead, mut visit: impl FnMut(&str)) {
    let mut line = String::new();
    while input.read_line(&mut line).unwrap() > 0 {
        visit(&line);
        line.clear();
    }
}

fn numbers(line: &str) -> impl Iterator<Item = i64> {
    line.split_ascii_whitespace()
        .map(|cell| cell.parse().unwrap())
}

/// Prints only each row's margin.
fn plain_loop(input: impl BufRead, out: &mut impl Write, is_one_row: bool) {
    let mut row = Vec::new();
    for_each_line(input, |line| {
        row.extend(numbers(line));
        if !is_one_row {
            writeln!(out, "{}", stack_loop(&row)).unwrap();
            row.clear();
        }
    });
    if is_one_row {
        writeln!(out, "{}", stack_loop(&row)).unwrap();
    }
}

fn text(input: impl BufRead, out: &mut impl Write) {
    let (mut row, mut count) = (Vec::new(), 0);
    for_each_line(input, |line| {
        row.clear();
        row.extend(numbers(line));
        count += 1;
        let solved = Solved::new(&row);
        let [first, second] = solved.scores;
        let (verdict, high, low) = match first.cmp(&second) {
            Ordering::Greater => ("First player wins", first, second),
            Ordering::Less => ("Second player wins", second, first),
            Ordering::Equal => ("A draw", first, second),
        };
        let aside = match first == second {
            true => " LeetCode 486 counts that as a win for the first player.",
            false => "",
        };
        let (sides, ends) = (["left", "right"], [row[0], row[row.len() - 1]]);
        let (best, other) = (solved.best, 1 - solved.best);
        write!(
            out,
            "line {count}: {verdict}, {high} to {low}.{aside} Best move for first: {} ({}); {} ({}) ",
            sides[best], ends[best], sides[other], ends[other]
        )
        .unwrap();
        match solved.lost(other) {
            0 => write!(out, "is as good."),
            1 => write!(out, "loses 1 point."),
            lost => write!(out, "loses {lost} points."),
        }
        .unwrap();
        let (side, lead) = (sides[usize::from(solved.parity < 0)], solved.parity.abs());
        writeln!(
            out,
            " Parity plan: taking every other number from the {side} leads by at least {lead}."
        )
        .unwrap();
    });
}

/// Reads a table whose first column is the id.
fn table(input: impl BufRead, out: &mut impl Write) {
    let mut reader = csv::Reader::from_reader(input);
    let (mut record, mut row) = (csv::StringRecord::new(), Vec::new());
    while reader.read_record(&mut record).unwrap() {
        row.clear();
        row.extend(record.iter().skip(1).map(|it| it.parse::<i64>().unwrap()));
        json_line(out, &Answer::new(&record[0], None, &row));
    }
}

fn dealt(input: impl BufRead, out: &mut impl Write) {
    #[derive(Deserialize)]
    struct Dealt {
        id: u64,
        nums: Vec<i64>,
    }
    for_each_line(input, |line| {
        let Dealt { id, nums } = serde_json::from_str(line).unwrap();
        json_line(out, &Answer::new(id, Some(&nums), &nums));
    });
}

fn records(input: impl BufRead, out: &mut impl Write) {
    #[derive(Deserialize)]
    struct Record<'a> {
        seed: u64,
        seat: &'a str,
        player: &'a str,
        nums: Vec<i64>,
        moves: &'a str,
    }
    let mut leads = Vec::new();
    for_each_line(input, |line| {
        let Record {
            seed,
            seat,
            player,
            nums,
            moves,
        } = serde_json::from_str(line).unwrap();
        // The lead on `nums[i..j]` is at `i * width + j`.
        let width = nums.len() + 1;
        leads.clear();
        leads.resize(width * width, 0);
        for i in (0..nums.len()).rev() {
            for j in i + 1..width {
                let left = nums[i] - leads[(i + 1) * width + j];
                leads[i * width + j] = left.max(nums[j - 1] - leads[i * width + j - 1]);
            }
        }
        let (mut i, mut j, mut scores) = (0, nums.len(), [0; 2]);
        let mut accuracy = [Accuracy::default(); 2];
        for (ply, letter) in moves.bytes().enumerate() {
            let (mover, side, best) = (ply % 2, usize::from(letter == b'R'), leads[i * width + j]);
            let number = [nums[i], nums[j - 1]][side];
            (i, j) = (i + 1 - side, j - side);
            let lead = number - leads[i * width + j];
            let lost = (best - lead) / 2;
            let played = Move {
                ply,
                player: PLAYERS[mover],
                side: SIDES[side],
                number: Text(number),
                points_lost: Text(lost),
                margin: Text(scores[0] - scores[1] + [lead, -lead][mover]),
            };
            json_line(out, &MoveLine { r#move: played });
            scores[mover] += number;
            accuracy[mover].moves += 1;
            accuracy[mover].mistakes += u32::from(lost > 0);
            accuracy[mover].points_lost.0 += lost;
        }
        let [first, second] = accuracy;
        let summary = Summary {
            outcome: outcome(scores),
            scores: scores.into(),
            first,
            second,
        };
        json_line(
            out,
            &SummaryLine {
                seed,
                seat,
                player,
                summary,
            },
        );
    });
}

fn json_line(out: &mut impl Write, value: &impl Serialize) {
    serde_json::to_writer(&mut *out, value).unwrap();
    out.write_all(b"\n").unwrap();
}

fn outcome([first, second]: [i64; 2]) -> &'static str {
    match first.cmp(&second) {
        Ordering::Greater => "OUTCOME_FIRST_WINS",
        Ordering::Less => "OUTCOME_SECOND_WINS",
        Ordering::Equal => "OUTCOME_DRAW",
    }
}

/// A row of even length, with both moves valued by the stack loop.
struct Solved {
    margins: [i64; 2],
    best: usize,
    scores: [i64; 2],
    parity: i64,
}

impl Solved {
    fn new(row: &[i64]) -> Self {
        let last = row.len() - 1;
        let margins = [
            row[0] - stack_loop(&row[1..]),
            row[last] - stack_loop(&row[..last]),
        ];
        let (best, total) = (
            usize::from(margins[1] > margins[0]),
            row.iter().sum::<i64>(),
        );
        Self {
            margins,
            best,
            scores: [(total + margins[best]) / 2, (total - margins[best]) / 2],
            parity: row.chunks(2).map(|pair| pair[0] - pair[1]).sum(),
        }
    }

    fn lost(&self, side: usize) -> i64 {
        (self.margins[self.best] - self.margins[side]) / 2
    }
}

/// A number that JSON has as a string.
#[derive(Clone, Copy, Default)]
struct Text(i64);

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Answer<'a, I> {
    id: I,
    #[serde(skip_serializing_if = "Option::is_none")]
    nums: Option<&'a [i64]>,
    first_player_wins: bool,
    outcome: &'static str,
    margin: Text,
    final_scores: Scores,
    to_move: &'static str,
    advice: Advice,
    parity: Parity,
}

impl<'a, I> Answer<'a, I> {
    fn new(id: I, nums: Option<&'a [i64]>, row: &[i64]) -> Self {
        let solved = Solved::new(row);
        let [left, right] = [0, 1].map(|side| MoveValue {
            margin: Text(solved.margins[side]),
            points_lost: Text(solved.lost(side)),
        });
        let margin = solved.margins[solved.best];
        Self {
            id,
            nums,
            first_player_wins: margin >= 0,
            outcome: outcome(solved.scores),
            margin: Text(margin),
            final_scores: solved.scores.into(),
            to_move: PLAYERS[0],
            advice: Advice {
                best_move: SIDES[solved.best],
                left,
                right,
            },
            parity: Parity {
                first_move: SIDES[usize::from(solved.parity < 0)],
                guaranteed_lead: Text(solved.parity.abs()),
            },
        }
    }
}

#[derive(Serialize)]
struct Scores {
    first: Text,
    second: Text,
}

impl From<[i64; 2]> for Scores {
    fn from(scores: [i64; 2]) -> Self {
        let [first, second] = scores.map(Text);
        Self { first, second }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Advice {
    best_move: &'static str,
    left: MoveValue,
    right: MoveValue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct MoveValue {
    margin: Text,
    points_lost: Text,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Parity {
    first_move: &'static str,
    guaranteed_lead: Text,
}

#[derive(Serialize)]
struct MoveLine {
    r#move: Move,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Move {
    ply: usize,
    player: &'static str,
    side: &'static str,
    number: Text,
    points_lost: Text,
    margin: Text,
}

#[derive(Serialize)]
struct SummaryLine<'a> {
    seed: u64,
    seat: &'a str,
    player: &'a str,
    summary: Summary,
}

#[derive(Serialize)]
struct Summary {
    outcome: &'static str,
    scores: Scores,
    first: Accuracy,
    second: Accuracy,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Accuracy {
    moves: u32,
    mistakes: u32,
    points_lost: Text,
}
