//! A row as a JSON object: a PredictRequest or a game record. Other keys are left alone.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::item::Item;
use crate::analysis::Method;
use crate::game::letters;
use crate::proto::json;
use crate::record;
use crate::rows::lexer::Lexer;
use crate::rows::lexer::number::{self, Number};

const MAX_OBJECT_BYTES: usize = 128 << 20;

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
struct JsonNumber(i64);

impl TryFrom<Value> for JsonNumber {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        if let Some(number) = value.as_i64() {
            return Ok(Self(number));
        }
        // Past 2^53, a number with a point may already have lost digits.
        if value.as_f64().map(f64::abs) >= Some(2_f64.powi(53)) {
            return Err(format!("{value} is too large to be exact"));
        }
        let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
        match number::parse(&text) {
            Some(Number::Plain(number)) => Ok(Self(number)),
            _ => Err(number::explain(&text)),
        }
    }
}

/// Reads an object whose `{` has been read, and returns whether it was well-formed JSON.
pub(super) fn read(lexer: &mut Lexer, item: &mut Item, wraps: bool) -> Result<bool> {
    let line = item.line;
    let text = take_text(lexer, line, wraps)?;
    let (error, is_well_formed) = match serde_json::from_slice(&text) {
        Ok(object) => match fill(item, object, &text) {
            Ok(()) => return Ok(true),
            Err(error) => (error, true),
        },
        Err(error) => match serde_json::from_slice::<&RawValue>(&text) {
            Ok(_) => (error.into(), true),
            Err(error) => (error.into(), false),
        },
    };
    // serde_json counts lines from the object's start, which is not the file's.
    let error = error.to_string();
    let cause = error
        .rsplit_once(" at line ")
        .map_or(&*error, |(cause, _)| cause);
    let problem = format!("bad JSON object: {cause}");
    ensure!(
        is_well_formed || lexer.line() == line,
        "line {line}: {problem}; reading stops here"
    );
    item.fail(line, problem);
    Ok(is_well_formed)
}

fn fill(item: &mut Item, object: Object<'_>, text: &[u8]) -> Result<()> {
    let extras = &mut item.extras;
    if object.version.is_some() {
        extras.caption = record::read(text)?.map(Box::new);
    }
    extras.id = object.id;
    let Some(nums) = object.nums.or(object.piles) else {
        bail!("missing field `nums`");
    };
    let nums: Vec<JsonNumber> = serde_json::from_str(nums.get())?;
    item.numbers = nums.into_iter().map(|number| number.0).collect();
    extras.echoed_numbers = (object.include_nums == Some(true)).then(|| item.numbers.clone());
    extras.moves = match object.moves {
        Some(Value::String(text)) => letters::read(&text)?,
        Some(list) => json::read_moves(list)?,
        None => Vec::new(),
    };
    extras.method = object.method;
    extras.include_line = object.include_line == Some(true);
    extras.include_table = object.include_table == Some(true);
    Ok(())
}

/// Takes the object's text, up to its closing brace or a line break that shows it to be cut short.
fn take_text(lexer: &mut Lexer, line: u64, wraps: bool) -> Result<Vec<u8>> {
    let mut text = b"{".to_vec();
    let mut nesting = Nesting {
        depth: 1,
        wraps,
        ..Nesting::default()
    };
    loop {
        let ready = lexer.text()?;
        let length = ready
            .iter()
            .take_while(|&&byte| nesting.takes(byte))
            .count();
        let has_ended = length < ready.len() || ready.is_empty();
        text.extend(&ready[..length]);
        lexer.advance(length);
        ensure!(
            text.len() <= MAX_OBJECT_BYTES,
            "line {line}: a JSON object may have up to 128 MiB; give a longer row as an array or as plain numbers"
        );
        if has_ended {
            return Ok(text);
        }
    }
}

/// How far into an object the bytes so far have gone. serde_json checks everything else.
#[derive(Default)]
struct Nesting {
    /// How many braces are open.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// Whether the last byte that was not blank allows the object's first line break.
    may_break: bool,
    wraps: bool,
}

impl Nesting {
    /// Whether the next byte is still part of the object.
    fn takes(&mut self, byte: u8) -> bool {
        if self.depth == 0 {
            return false;
        }
        match byte {
            b'\n' => {
                self.wraps |= self.may_break;
                return self.wraps && !self.is_in_string;
            }
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.is_in_string,
            b'"' => self.is_in_string = !self.is_in_string,
            b'{' if !self.is_in_string => self.depth += 1,
            b'}' if !self.is_in_string => self.depth -= 1,
            b' ' | b'\t' => return true,
            _ => {}
        }
        self.may_break = matches!(byte, b'[' | b'{' | b',' | b':');
        true
    }
}
