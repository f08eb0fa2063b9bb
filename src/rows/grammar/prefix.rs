//! Judging the code or the name that comes before a row, which the reader passes over.
//!
//! Names, types and lists' constructors are harmless. An operator or an index makes the numbers
//! something other than a row. Anything else that could change them is named in a note.

use super::row_start::is_constructor;
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::number::excerpt;
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// Calls that make a list of just the array that they are given, besides the constructors.
const WRAPPERS: [&str; 7] = [
    "ArrayList",
    "LinkedList",
    "vector",
    "from",
    "tensor",
    "Series",
    "vec!",
];

/// The words that may touch an array's square bracket, as in Julia, Ruby and SQL, in lower case and
/// without a size. After any other, the bracket holds an index.
const ARRAY_WORDS: [&str; 8] = ["int", "uint", "any", "array", "list", "return", "in", "%w"];

/// What the text before a row does to it.
pub(super) enum Effect {
    Harmless,
    /// This could change the row, and is ignored.
    Ignored(String),
    /// The numbers are not a row.
    NotARow,
}

/// Judges the first `length` bytes of a line.
pub(super) fn judge(mut line: LineCursor<'_>, length: usize) -> Effect {
    // For each round bracket that is open, the call that it belongs to if that is not harmless.
    let mut calls: Vec<Option<String>> = Vec::new();
    let mut has_equals = false;
    let mut is_updated = false;
    let mut has_operator = false;
    let mut numbers = 0;
    let mut last: Option<TextToken<'_>> = None;
    while line.offset() < length {
        let token = line.bump();
        match token.kind {
            Kind::Open(Bracket::Round) => {
                let name = last.filter(|it| it.kind == Kind::Word).map(TextToken::text);
                let call = name.filter(|name| !is_harmless_call(name));
                // An operator before such a call applies to its result, and not to the row.
                has_operator &= call.is_none();
                calls.push(call.map(Into::into));
            }
            Kind::Close(Bracket::Round) => drop(calls.pop()),
            Kind::Assign => {
                is_updated |= token.is("=") && last.is_some_and(ends_with_operator);
                has_equals |= token.is("=");
                // `std::array` has colons too.
                has_operator &= token.is(":");
                // One number may be part of a name, as in `row 1:`, or another variable's value.
                numbers = if numbers > 1 { numbers } else { 0 };
            }
            // A number that ends at a bracket is a size, as in `int a[3]`.
            Kind::Number(_) if line.kind().is_gap() || line.kind() == Kind::Assign => numbers += 1,
            Kind::Word => has_operator |= is_operator(token, has_equals, line.kind()),
            _ => {}
        }
        last = Some(token);
    }
    let is_indexed = line.kind() == Kind::Open(Bracket::Square) && last.is_some_and(takes_index);
    if has_operator || is_indexed {
        Effect::NotARow
    } else if let Some(name) = calls.into_iter().flatten().next_back() {
        Effect::Ignored(format!("the call of {}", excerpt(&name)))
    } else if is_updated || numbers > 0 {
        Effect::Ignored(text_of(line))
    } else {
        Effect::Harmless
    }
}

/// All of the line up to the cursor, in quotes.
pub(super) fn text_of(cursor: LineCursor<'_>) -> String {
    excerpt(String::from_utf8_lossy(cursor.since(0)).trim())
}

fn is_harmless_call(name: &str) -> bool {
    let bare = name.split('<').next().and_then(|it| it.rsplit('.').next());
    is_constructor(name)
        || bare.is_some_and(|bare| WRAPPERS.contains(&bare))
        || !name.contains(char::is_alphabetic)
}

/// Whether a word is an arithmetic operator or has one, as `-`, `-np.array` and `2*np.array` do.
/// Before any `=`, most of those signs are Markdown or part of a type.
fn is_operator(word: TextToken<'_>, has_equals: bool, next: Kind) -> bool {
    let text = word
        .text()
        .replace("<-", "")
        .replace("->", "")
        .replace("%w", "");
    if has_equals {
        return text.contains(['-', '−', '+', '*', '/', '%', '^', '|', '~']);
    }
    text.starts_with(['-', '−', '~']) && matches!(next, Kind::Open(_))
}

/// Whether a word ends as the one before the `=` of `a += [1, 5]` does.
fn ends_with_operator(word: TextToken<'_>) -> bool {
    word.bytes
        .last()
        .is_some_and(|byte| b"+-*/%^|&".contains(byte))
}

/// Whether a square bracket straight after this token holds an index, as in `dp[1, 2]`.
fn takes_index(token: TextToken<'_>) -> bool {
    let text = token.text().to_ascii_lowercase();
    let is_name = text.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_');
    let word = text.trim_end_matches(|last: char| last.is_ascii_digit());
    matches!(token.kind, Kind::Close(_)) || is_name && !ARRAY_WORDS.contains(&word)
}
