//! A row as a JSON object: a PredictRequest or a game record. Other keys are left alone.

use std::io::{self, Read, Write};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::item::Record;
use super::lexer::Source;
use super::number;
use crate::analysis::Method;
use crate::game::letters;
use crate::proto::json;

const MAX_OBJECT_BYTES: u64 = 128 << 20;

/// As in protobuf's JSON, a key that is null has its default.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Object<'a> {
    #[serde(borrow)]
    nums: Option<&'a RawValue>,
    #[serde(borrow, alias = "coins", alias = "arr")]
    piles: Option<&'a RawValue>,
    moves: Option<Value>,
    #[serde(default, deserialize_with = "json::read_method")]
    method: Option<Method>,
    #[serde(alias = "include_line")]
    include_line: Option<bool>,
    #[serde(alias = "include_table")]
    include_table: Option<bool>,
    include_nums: Option<bool>,
    id: Option<Box<Value>>,
    version: Option<Value>,
}

/// A number or, as protobuf's JSON has it, a string of one.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Number(i64);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match (value.as_i64(), value.as_str()) {
            (Some(number), _) => Ok(Self(number)),
            (_, Some(text)) => number::number(text).map(Self),
            // Past 2^53, a number with a point may already have lost digits.
            _ if value.as_f64().map(f64::abs) >= Some(2_f64.powi(53)) => {
                Err(format!("{value} is too large to be exact"))
            }
            _ => number::number(&value.to_string()).map(Self),
        }
    }
}

/// Reads an object whose `{` has been read. It returns whether the object's end was found.
pub(super) fn read(source: &mut Source, record: &mut Record, wraps: bool) -> Result<bool> {
    let mut text = Text {
        source,
        wraps,
        last: b'{',
    }
    .take(MAX_OBJECT_BYTES);
    let object =
        Box::<RawValue>::deserialize(&mut Deserializer::from_reader(b"{".chain(&mut text)));
    let (line, is_whole) = (record.line, object.is_ok());
    ensure!(
        text.limit() > 0,
        "line {line}: a JSON object may have up to 128 MiB; give a longer row as an array or as plain numbers"
    );
    if let Err(error) = object
        .map_err(Into::into)
        .and_then(|it| fill(record, it.get()))
    {
        // serde_json counts lines from the object's start, which is not the file's.
        let error = error.to_string();
        let problem = format!(
            "bad JSON object: {}",
            error.rsplit_once(" at line ").map_or(&*error, |it| it.0)
        );
        let is_one_line = text.get_ref().source.line == line;
        ensure!(
            is_whole || is_one_line,
            "line {line}: {problem}; reading stops here"
        );
        record.fail(line, problem);
    }
    Ok(is_whole)
}

fn fill(record: &mut Record, text: &str) -> Result<()> {
    let object: Object = serde_json::from_str(text)?;
    if object.version.is_some() {
        crate::record::check(text.as_bytes())?;
    }
    record.extras.id = object.id;
    let Some(nums) = object.nums.or(object.piles) else {
        bail!("missing field `nums`");
    };
    let nums: Vec<Number> = serde_json::from_str(nums.get())?;
    record.nums = nums.into_iter().map(|number| number.0).collect();
    record.extras.moves = match object.moves {
        Some(Value::String(text)) => letters::read(&text)?,
        Some(list) => json::read_moves(list)?,
        None => Vec::new(),
    };
    record.extras.echoed_numbers = (object.include_nums == Some(true)).then(|| record.nums.clone());
    record.extras.method = object.method;
    record.extras.include_line = object.include_line == Some(true);
    record.extras.include_table = object.include_table == Some(true);
    Ok(())
}

/// The input, up to a line break that shows the object to have been cut short.
struct Text<'a> {
    source: &'a mut Source,
    wraps: bool,
    /// The last byte that was not white space.
    last: u8,
}

impl Read for Text<'_> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        match self.source.rest()?.first().copied() {
            Some(b'\n') if !self.wraps && !b"[{,:".contains(&self.last) => Ok(0),
            Some(byte) if !buffer.is_empty() => {
                self.wraps |= byte == b'\n';
                self.last = if byte.is_ascii_whitespace() {
                    self.last
                } else {
                    byte
                };
                self.source.advance(1);
                buffer.write(&[byte])
            }
            _ => Ok(0),
        }
    }
}
