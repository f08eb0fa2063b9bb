//! The fast paths and blocks give exactly what the general path gives.

use std::cell::RefCell;
use std::io::{self, Read};

use fastrand::Rng;

use super::pick;
use crate::rows::{self, Entry, Format, Options};

/// Hands out one byte at a time. A fast path needs a whole line to have come, so none is taken.
struct ByteByByte(io::Cursor<String>);

impl Read for ByteByByte {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(&mut buffer[..1])
    }
}

thread_local! {
    static NOTES: RefCell<Vec<String>> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    General,
    Fast,
    InBlocks,
}

/// The entries, the error that stopped them, and how many of them came from blocks.
fn read(text: &str, options: Options, way: Way) -> (Vec<Entry>, Option<String>, usize) {
    let bytes = io::Cursor::new(text.to_owned());
    let input: Box<dyn Read + Send> = match way {
        Way::General => Box::new(ByteByByte(bytes)),
        Way::Fast | Way::InBlocks => Box::new(bytes),
    };
    let (mut found, mut from_blocks) = (Vec::new(), 0);
    let reading = rows::read(input, options).and_then(|mut entries| {
        loop {
            if way == Way::InBlocks
                && let Some(block) = entries.take_block()?
            {
                let notes = NOTES.with_borrow(Vec::len);
                for entry in block.entries() {
                    found.push(entry?);
                    from_blocks += 1;
                }
                assert_eq!(NOTES.with_borrow(Vec::len), notes, "{text:?}");
            } else if let Some(entry) = entries.next() {
                found.push(entry?);
            } else {
                return Ok(());
            }
        }
    });
    (found, reading.err().map(|it| it.to_string()), from_blocks)
}

/// A usual line of some kind, with a few slips in one of four.
fn line(rng: &mut Rng, kind: usize, between: &str) -> String {
    let mut number = || match rng.u8(..6) {
        0 => format!("{:03}", rng.u32(..1000)),
        1 => (rng.i64(..) >> rng.u32(..64)).to_string(),
        _ => rng.i32(-9..999).to_string(),
    };
    let cells = [number(), number(), number()];
    let (row, list) = (cells.join(between), cells.join(","));
    let id = pick(rng, &["7", "g-1", "Total", "", "a b", "1e3", "id"]);
    let mut line = match kind {
        0 => format!("{}{row}", pick(rng, &["", "", " "])),
        1 => format!("[{list}]"),
        2 => format!(
            r#"{{"id":{},"includeNums":true,"nums":[{list}]}}"#,
            pick(rng, &["1", "\"\\u0041\"", "null", "[ 1 ]"])
        ),
        3 => format!(
            r#"{{"version":{},"seed":1,"player":"a","pointsLost":0,"nums":[{list}],"moves":"LR"}}"#,
            pick(rng, &["1", "1", "2", "1.0", "null"])
        ),
        _ => [id, &row, pick(rng, &["hard", "5", "x1"])].join(between),
    };
    let slips = [
        "", " ", ",", "\"", "{", "}", "[", "]", "\\", "#", "// ", ".", "-", "\n", "\r", "é", "0",
        "NA", "|",
    ];
    for _ in 0..pick(rng, &[0, 0, 0, 2]) {
        let place = line.floor_char_boundary(rng.usize(..=line.len()));
        let end = line.ceil_char_boundary(place + rng.usize(..2));
        line.replace_range(place..end, pick(rng, &slips));
    }
    line
}

#[test]
fn every_way_of_reading_gives_the_same_entries() {
    let mut rng = Rng::with_seed(1);
    let mut from_blocks = 0;
    for _ in 0..12_000 {
        let (kind, between) = (rng.usize(..6), pick(&mut rng, &[" ", ",", ",", "\t", ";"]));
        let headings = pick(
            &mut rng,
            &[["id", "a", "b", "c", "note"], ["id", "0", "1", "2", "seed"]],
        );
        let mut lines = Vec::from_iter((kind >= 4).then(|| headings.join(between)));
        for _ in 0..rng.usize(1..12) {
            let own = if rng.u8(..8) == 0 {
                rng.usize(..5)
            } else {
                kind
            };
            lines.push(line(&mut rng, own, between));
        }
        if kind >= 4 && rng.bool() {
            lines.insert(rng.usize(1..=lines.len()), lines[0].clone());
        }
        let ending = pick(&mut rng, &["\n", "\r\n", "\r"]);
        let text = lines.join(ending) + pick(&mut rng, &["", ending]);
        let options = Options {
            format: pick(
                &mut rng,
                &[
                    None,
                    None,
                    Some(Format::Rows),
                    Some(Format::Rows),
                    Some(Format::Single),
                    Some(Format::Judge),
                    Some(Format::Cases),
                ],
            ),
            columns: (kind == 5).then(|| {
                pick(&mut rng, &["2..4", "1..2", "3,2", "2.."])
                    .parse()
                    .unwrap()
            }),
            note: |note| NOTES.with_borrow_mut(|it| it.push(note.to_string())),
        };
        let (entries, error, _) = read(&text, options.clone(), Way::General);
        let notes = NOTES.take();
        for way in [Way::Fast, Way::InBlocks] {
            let found = read(&text, options.clone(), way);
            assert_eq!((&found.0, &found.1), (&entries, &error), "{text:?}");
            assert_eq!(NOTES.take(), notes, "{text:?}");
            from_blocks += found.2;
        }
    }
    assert!(from_blocks > 10_000, "{from_blocks}");
}
