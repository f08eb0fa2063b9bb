//! The name that a user has given to a row.

use std::fmt;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

/// A JSON value on one line. It is kept as text, so that a number of any length keeps its digits.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub(crate) struct Id(Box<RawValue>);

impl Id {
    pub(crate) fn from_text(text: &str) -> Self {
        Self(to_raw_value(text).expect("a string is always valid JSON"))
    }

    pub(crate) fn from_json(json: &RawValue) -> serde_json::Result<Self> {
        match json.get().as_bytes().first() {
            // An escape such as `\u00e9` is printed as its letter.
            Some(b'"') => Ok(Self::from_text(&serde_json::from_str::<String>(
                json.get(),
            )?)),
            Some(b'[' | b'{') => {
                RawValue::from_string(json.get().lines().map(str::trim).collect()).map(Self)
            }
            _ => Ok(Self(json.to_owned())),
        }
    }

    /// The id for people to read, which is a string without its quotes.
    pub(crate) fn to_text(&self) -> String {
        serde_json::from_str(self.0.get()).unwrap_or_else(|_| self.to_string())
    }
}

/// Writes it as JSON.
impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.get())
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}
