//! What the code or the name before a row would do to it, since the reader passes over that text.
//!
//! Names, types and lists' constructors are harmless. An operator or an index makes the numbers
//! something other than a row. Anything else that could change them is named in a note.

use super::row_start::is_constructor;
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::number::excerpt;
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// The ends of the names of calls that only turn an array into a list. Constructors are separate.
const WRAPPERS: [&str; 11] = [
    "ArrayList",
    "LinkedList",
    "vector",
    "Vec::from",
    "VecDeque::from",
    "Array.from",
    "List.from",
    "tensor",
    "Series",
    "vec!",
    "return",
];

/// The words that may come straight before an array's `[`, as in Julia, Ruby, SQL and NumPy. They
/// may end in a bit width, as `Int64` does. After any other word, the bracket holds an index.
const ARRAY_WORDS: [&str; 13] = [
    "Int", "UInt", "BigInt", "Integer", "Float", "Any", "Array", "ARRAY", "List", "np.r_", "%w",
    "return", "in",
];

/// What the text before a row does to it.
pub(super) enum Effect {
    Harmless,
    /// This could change the row, and is ignored.
    Ignored(String),
    /// The numbers are not a row.
    NotARow,
}

/// The effect of the first `length` bytes of a line.
pub(super) fn effect_of(mut line: LineCursor<'_>, length: usize) -> Effect {
    let mut prefix = PrefixEffects::default();
    while line.offset() < length {
        let token = line.bump();
        prefix.push(token, line);
    }
    let is_square = line.kind() == Kind::Open(Bracket::Square);
    if prefix.has_operator || is_square && prefix.last.is_some_and(takes_index) {
        Effect::NotARow
    } else if let Some((_, name)) = prefix.call {
        Effect::Ignored(format!("the call of {}", excerpt(&name.text())))
    } else if prefix.is_update || prefix.numbers > 0 || prefix.ends_with_sign() {
        Effect::Ignored(text_of(line))
    } else {
        Effect::Harmless
    }
}

/// What has been seen of the text before a row.
#[derive(Default)]
struct PrefixEffects<'a> {
    last: Option<TextToken<'a>>,
    /// The last two tokens that were not blank, with the nearest first.
    non_blank: [Option<TextToken<'a>>; 2],
    /// How many round brackets are open.
    depth: usize,
    /// The outermost open call that is not harmless, with its depth.
    call: Option<(usize, TextToken<'a>)>,
    has_equals: bool,
    /// Whether it has an assignment such as `+=`.
    is_update: bool,
    /// Whether an arithmetic operator applies to the row.
    has_operator: bool,
    /// How many numbers it has that are not part of a name.
    numbers: usize,
}

impl<'a> PrefixEffects<'a> {
    /// Adds a token. `rest` is the line after it.
    fn push(&mut self, token: TextToken<'a>, rest: LineCursor<'a>) {
        let is_colon = |token: TextToken<'_>| token.is(":");
        match token.kind {
            Kind::Open(Bracket::Round) => self.open_bracket(rest),
            Kind::Close(Bracket::Round) => {
                self.call.take_if(|(depth, _)| *depth == self.depth);
                self.depth = self.depth.saturating_sub(1);
            }
            // The colons of `std::array` do not end a name.
            Kind::Assign
                if is_colon(token)
                    && (is_colon(rest.first()) || self.last.is_some_and(is_colon)) => {}
            Kind::Assign => {
                self.is_update |= token.is("=") && self.last.is_some_and(ends_with_operator);
                self.has_equals |= token.is("=");
                self.has_operator = false;
                // One number may be part of a name, as in `row 1:`, or another variable's value.
                self.numbers = if self.numbers > 1 { self.numbers } else { 0 };
            }
            Kind::Semicolon if self.has_equals => (self.has_operator, self.numbers) = (false, 0),
            // A number that ends at a bracket is a size, as in `int a[3]`.
            Kind::Number(_) if rest.kind().is_gap() || rest.kind() == Kind::Assign => {
                self.numbers += 1
            }
            Kind::Word => self.has_operator |= is_operator(token, self.has_equals, rest.kind()),
            _ => {}
        }
        self.last = Some(token);
        if !token.kind.is_blank() {
            self.non_blank = [Some(token), self.non_blank[0]];
        }
    }

    fn open_bracket(&mut self, rest: LineCursor<'_>) {
        self.depth += 1;
        let name = self.non_blank[0].filter(|it| it.kind == Kind::Word);
        if let Some(name) = name.filter(|name| !is_harmless_call(&name.text(), rest.since(0))) {
            // An operator before such a call applies to its result, and not to the row.
            self.has_operator = false;
            self.call.get_or_insert((self.depth, name));
        }
    }

    /// Whether the text after `=` ends with a symbol that may change the row, as `a = b <<` does. A
    /// reference, a macro and a type's `>` are harmless.
    fn ends_with_sign(&self) -> bool {
        let [Some(last), before] = self.non_blank else {
            return false;
        };
        let follows_word = before.is_some_and(|it| it.kind == Kind::Word);
        let is_harmless = match last.bytes {
            _ if !self.has_equals || last.kind != Kind::Word => true,
            b"&" | b"@" | b">" => !follows_word,
            [.., b'>', b'>'] => last.bytes.contains(&b'<'),
            [_, .., b'!' | b'>'] => true,
            bytes => bytes
                .last()
                .is_some_and(|byte| !byte.is_ascii_punctuation() || b"_`".contains(byte)),
        };
        !is_harmless
    }
}

/// All of the line up to the cursor, in quotes.
pub(super) fn text_of(cursor: LineCursor<'_>) -> String {
    excerpt(String::from_utf8_lossy(cursor.since(0)).trim())
}

/// Whether a call leaves its numbers unchanged. `code` is the line through the call's bracket.
fn is_harmless_call(name: &str, code: &[u8]) -> bool {
    let bare = name.split('<').next().unwrap_or_default();
    let is_wrapper = |wrapper: &&str| {
        bare.rsplit('.').next() == Some(wrapper)
            || code[..code.len() - 1].ends_with(wrapper.as_bytes())
    };
    is_constructor(name) || WRAPPERS.iter().any(is_wrapper) || !name.contains(char::is_alphabetic)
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
    let is_product = text.starts_with(|first: char| first.is_ascii_digit()) && text.contains('*');
    (text.starts_with(['-', '−', '~']) || is_product) && matches!(next, Kind::Open(_))
}

/// Whether a word ends with an operator, such as the `+` of `a += [1, 5]`.
fn ends_with_operator(word: TextToken<'_>) -> bool {
    word.bytes
        .last()
        .is_some_and(|byte| b"+-*/%^|&".contains(byte))
}

/// Whether a square bracket straight after this token holds an index, as in `dp[1, 2]`.
fn takes_index(token: TextToken<'_>) -> bool {
    let text = token.text();
    let is_name = text.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_');
    let word = text.trim_end_matches(|last: char| last.is_ascii_digit());
    matches!(token.kind, Kind::Close(_)) || is_name && !ARRAY_WORDS.contains(&word)
}
