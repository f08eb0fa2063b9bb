//! A row as a JSON object: a PredictRequest or a game record. Other keys are left alone.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::entry::{Item, Shape};
use super::lines::{Lines, MAX_TEXT_BYTES};
use super::number;
use crate::game::letters;
use crate::id::Id;
use crate::proto::read_json;
use crate::record::{self, Caption};

/// An object's keys and values, with any that repeat. As in protobuf's JSON, a key that is null has
/// its default, so it is left out.
#[derive(Default)]
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((mut key, value)) = map.next_entry::<String, Option<&RawValue>>()? {
            key.make_ascii_lowercase();
            self.0.extend(value.map(|value| (key, value)));
        }
        Ok(self)
    }
}

impl<'a> Members<'a> {
    /// The value under any one of `keys`, which are in lower case.
    fn raw(&self, keys: &[&str]) -> Result<Option<&'a RawValue>> {
        let is_wanted = |(key, _): &&(String, _)| keys.contains(&key.as_str());
        let mut found = self.0.iter().filter(is_wanted);
        match (found.next(), found.next()) {
            (Some((one, _)), Some((other, _))) => bail!("it has both `{one}` and `{other}`"),
            (only, _) => Ok(only.map(|&(_, value)| value)),
        }
    }

    fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Result<Option<T>> {
        Ok(self.raw(keys)?.map(T::deserialize).transpose()?)
    }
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
        if value.as_f64().map(f64::abs) >= Some(number::FLOAT_LIMIT as f64) {
            return Err(format!("{value} is too large to be exact"));
        }
        let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
        number::parse(&text).map(Self)
    }
}

pub(super) enum Object {
    /// Its row, or what is wrong with it.
    Whole(Item),
    /// Its end was not found.
    CutShort { problem: String },
}

/// Reads an object whose `{` has been read, on `line`.
pub(super) fn read(lines: &mut Lines, line: u64, wraps: bool) -> Result<Object> {
    let (text, has_end) = take_text(lines, line, wraps)?;
    let mut item = Item::at(line);
    let members = serde_json::Deserializer::from_str(&text).deserialize_map(Members::default());
    let is_well_formed = members.is_ok();
    let members = members.map_err(anyhow::Error::from);
    if let Err(error) = members.and_then(|it| fill(&mut item, &it)) {
        // serde_json counts lines from the object's start, which is not the file's.
        let error = error.to_string();
        let cause = error.split(" at line ").next().unwrap_or_default();
        let problem = format!("bad JSON object: {cause}");
        ensure!(
            is_well_formed || lines.number == line,
            "line {line}: {problem}; reading stops here"
        );
        if !has_end {
            return Ok(Object::CutShort { problem });
        }
        item.fail(line, problem);
    }
    Ok(Object::Whole(item))
}

fn fill(item: &mut Item, members: &Members<'_>) -> Result<()> {
    let extras = &mut item.extras;
    extras.id = members.raw(&["id"])?.map(Id::from_json).transpose()?;
    extras.caption = record::read(|key| members.get(&[key]))?.map(Box::new);
    ensure!(
        members.raw(&["move"])?.is_none(),
        "`move` is not read; if it holds the moves so far, call it `moves`, and otherwise give it another name"
    );
    let nums = match members.raw(&["nums"])? {
        None => members.raw(&["piles", "coins", "arr"])?,
        nums => nums,
    };
    let nums = Vec::<JsonNumber>::deserialize(nums.context("missing field `nums`")?)?;
    item.numbers = nums.into_iter().map(|number| number.0).collect();
    let is_set = |keys: &[&str]| anyhow::Ok(members.get(keys)? == Some(true));
    extras.echoed_numbers = is_set(&["includenums"])?.then(|| item.numbers.clone());
    extras.include_line = is_set(&["includeline", "include_line"])?;
    extras.include_table = is_set(&["includetable", "include_table"])?;
    extras.method = members
        .raw(&["method"])?
        .map_or(Ok(None), read_json::method)?;
    extras.moves = match members.get(&["moves"])? {
        Some(Value::String(text)) => letters::read(&text)?,
        Some(list) => read_json::moves(list)?,
        None => Vec::new(),
    };
    Ok(())
}

/// An object with only the keys that `deal` and the arena write, spelled as they spell them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct KnownKeys<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    include_nums: Option<bool>,
    nums: Vec<i64>,
    moves: Option<&'a str>,
    version: Option<u32>,
    points_lost: Option<i64>,
    line: Option<Value>,
    seed: Option<Value>,
    seat: Option<Value>,
    player: Option<Value>,
    opponent: Option<Value>,
}

/// A [fast path](super::fast) for a line with one such object, which it parses in one pass.
pub(super) fn read_fast(line: &[u8], item: &mut Item) -> Option<()> {
    let line = str::from_utf8(line).ok()?;
    let object: KnownKeys<'_> = serde_json::from_str(line).ok()?;
    let extras = &mut item.extras;
    extras.caption = match object.version.zip(object.points_lost) {
        None => None,
        Some((record::VERSION, _)) => Some(Box::new(Caption {
            line: object.line,
            seed: object.seed,
            seat: object.seat,
            player: object.player,
            opponent: object.opponent,
        })),
        Some(_) => return None,
    };
    extras.id = object.id.map(Id::from_json).transpose().ok()?;
    extras.moves = letters::read(object.moves.unwrap_or_default()).ok()?;
    extras.echoed_numbers = (object.include_nums == Some(true)).then(|| object.nums.clone());
    (item.numbers, item.shape) = (object.nums, Shape::Bracketed);
    Some(())
}

/// Takes the object's text, up to its closing brace or a line break that shows it to be cut short.
/// It returns whether the brace came. serde_json checks everything else.
fn take_text(lines: &mut Lines, line: u64, mut wraps: bool) -> Result<(String, bool)> {
    let mut text = String::from("{");
    let (mut depth, mut is_in_string, mut is_escaped) = (1_usize, false, false);
    loop {
        let rest = lines.rest();
        let end = rest.bytes().position(|byte| {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = is_in_string,
                b'"' => is_in_string = !is_in_string,
                b'{' if !is_in_string => depth += 1,
                b'}' if !is_in_string => depth -= 1,
                _ => {}
            }
            depth == 0
        });
        let length = end.map_or(rest.len(), |end| end + 1);
        text += &rest[..length];
        lines.advance(length);
        ensure!(
            text.len() <= MAX_TEXT_BYTES,
            "line {line}: a JSON object may have up to 128 MiB; give a longer row as an array or as plain numbers"
        );
        if end.is_some() {
            return Ok((text, true));
        }
        if !lines.next_piece()? {
            wraps = wraps || text.trim_end().ends_with(['[', '{', ',', ':']);
            if !wraps || is_in_string || !lines.next_line()? {
                return Ok((text, false));
            }
            text.push('\n');
        }
    }
}
