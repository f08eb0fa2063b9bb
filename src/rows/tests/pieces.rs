//! Noise causes no panic, however it is cut into pieces as it arrives.

use std::io::{self, Read};

use fastrand::Rng;

use crate::rows::{Entry, Format, Options, read};

/// Hands out bytes in pieces of up to `most`.
struct InPieces {
    bytes: io::Cursor<Vec<u8>>,
    most: usize,
    rng: Rng,
}

impl Read for InPieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let size = self.rng.usize(1..=self.most).min(buffer.len());
        self.bytes.read(&mut buffer[..size])
    }
}

/// All that reading gives: the entries, and then the error that stopped it.
fn read_all(
    text: &str,
    most: usize,
    format: Option<Format>,
    columns: Option<&str>,
) -> (Vec<Entry>, Option<String>) {
    let (bytes, rng) = (io::Cursor::new(text.into()), Rng::with_seed(1));
    let (columns, note) = (columns.map(|it| it.parse().unwrap()), |_: &str| {});
    let mut found = Vec::new();
    let entries = read(
        Box::new(InPieces { bytes, most, rng }),
        Options {
            format,
            columns,
            note,
        },
    );
    let reading = entries.and_then(|mut it| it.try_for_each(|it| it.map(|it| found.push(it))));
    (found, reading.err().map(|error| error.to_string()))
}

#[test]
fn no_input_panics_and_no_result_depends_on_the_pieces_that_it_arrives_in() {
    let fragments = "1|-20|000|300|5L|1.5|x|é|,|;| |  |\t|\u{a0}|\u{202f}|\n|\n|\r|\"|[|]|{|}|(|)|=|# |//|id|a,b|nums|vec!|listOf|Input:|Output:|{\"nums\":[|\\";
    let fragments = Vec::from_iter(
        fragments
            .split('|')
            .chain(["|", "NA", "0,1", "2.", "e+01", ":", "---"]),
    );
    let formats = [None, Some(Format::Judge), Some(Format::Single)];
    let mut rng = Rng::with_seed(1);
    for format in formats.into_iter().cycle().take(12_000) {
        let length = rng.usize(..40);
        let text = String::from_iter((0..length).map(|_| fragments[rng.usize(..fragments.len())]));
        let columns = super::pick(
            &mut rng,
            &[None, None, Some("2.."), Some("a..b"), Some("1")],
        );
        assert_eq!(
            read_all(&text, 3, format, columns),
            read_all(&text, usize::MAX, format, columns)
        );
    }
}
