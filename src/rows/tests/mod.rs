//! On generated files, every row that is read is the right one, or else the file is refused.

mod fast;
mod pieces;
mod spellings;
mod tables;

use std::io::Cursor;

use clap::ValueEnum;
use fastrand::Rng;

use super::{Format, Options};

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Up to four rows, with two to `longest` numbers each.
fn rows(rng: &mut Rng, longest: usize) -> Vec<Vec<i64>> {
    let (least, most) = pick(rng, &[(-9, 9), (1, 100), (100, 999), (-1 << 44, 1 << 44)]);
    let row =
        |rng: &mut Rng| Vec::from_iter((0..rng.usize(2..=longest)).map(|_| rng.i64(least..=most)));
    (0..rng.usize(1..5)).map(|_| row(rng)).collect()
}

/// The text as an editor might save it.
fn save(rng: &mut Rng, text: &str) -> Vec<u8> {
    let text = if rng.bool() {
        text
    } else {
        text.trim_end_matches('\n')
    };
    let text = text.replace('\n', pick(rng, &["\n", "\r\n", "\r"]));
    let units = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    match rng.u8(..8) {
        0 => units.flat_map(u16::to_le_bytes).collect(),
        1 => units.flat_map(u16::to_be_bytes).collect(),
        2 => format!("\u{feff}{text}").into(),
        _ => text.into(),
    }
}

/// The rows that are read with the command line's `flags`, and the errors.
fn entries(bytes: Vec<u8>, flags: &str) -> (Vec<Vec<i64>>, Vec<String>) {
    let value = |flag| {
        flags
            .split("--")
            .find_map(|it| Some(it.strip_prefix(flag)?.trim()))
    };
    let options = Options {
        format: value("format").map(|it| Format::from_str(it, false).unwrap()),
        columns: value("columns").map(|it| it.parse().unwrap()),
        note: |_| {},
    };
    let (mut rows, mut errors) = (Vec::new(), Vec::new());
    let reading = super::read(Box::new(Cursor::new(bytes)), options).and_then(|entries| {
        for entry in entries {
            match entry?.row {
                Ok(row) => rows.push(row.numbers().to_vec()),
                Err(problem) => errors.push(problem),
            }
        }
        Ok(())
    });
    errors.extend(reading.err().map(|it| it.to_string()));
    (rows, errors)
}

/// Checks that `text` gives exactly `rows`, or gives no row at all. In that case it returns why.
fn read(rng: &mut Rng, flags: &str, text: &str, rows: &[Vec<i64>]) -> Result<(), String> {
    let (found, errors) = entries(save(rng, text), flags);
    let start = &text[..text.floor_char_boundary(400)];
    if found.is_empty() && !errors.is_empty() {
        return Err(format!("{start:?} {flags}: {errors:?}"));
    }
    assert!(
        errors.is_empty() && found == rows,
        "{start:?} {flags}: {found:?} {errors:?}"
    );
    Ok(())
}
