//! Where a line's row starts, after any code or name that comes before it.

use super::text_lines::cells;
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// How the names of lists' constructors end, such as `listOf`, `intArrayOf` and `Arrays.asList`.
const CONSTRUCTORS: [&str; 9] = [
    "listof",
    "arrayof",
    "sequenceof",
    "vectorof",
    "list.of",
    "array.of",
    "stream.of",
    "aslist",
    "newarraylist",
];

/// The constructors of R, Scala, PHP, NumPy and others. With only one number in their brackets,
/// that may be a length.
const SHORT_CONSTRUCTORS: [&str; 12] = [
    "c",
    "list",
    "List",
    "Seq",
    "Vector",
    "array",
    "Array",
    "ArrayBuffer",
    "asarray",
    "deque",
    "tuple",
    "@",
];

/// No code or name has this many consecutive numbers. Such a line is a row with a label or a typo,
/// and may be very long, so the search stops there.
const MAX_NUMBERS_IN_PREFIX: usize = 32;

/// A row that comes after something else, or that does not start as a plain one does.
#[derive(Clone, Copy)]
pub(super) struct RowStart<'a> {
    /// The row's opening bracket, or else its first cell.
    pub(super) cursor: LineCursor<'a>,
    pub(super) form: Form,
    /// Whether an `=` comes before it.
    pub(super) is_named: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Form {
    Cells,
    /// An array, an array of rows, or a JSON object.
    Bracketed,
    /// Numbers that are only part of an expression, as in `range(1, 10)` or `2*[1, 5]`.
    Expression,
}

impl RowStart<'_> {
    /// Whether it is an array, or cells with nothing but numbers to the end of the line.
    pub(super) fn is_whole_row(self) -> bool {
        match self.form {
            Form::Bracketed => true,
            Form::Cells => is_only_numbers(self.cursor),
            Form::Expression => false,
        }
    }
}

/// Whether a line starts as most data does: with a number, an array of numbers, or an object.
#[inline]
pub(super) fn is_plain(mut line: LineCursor<'_>) -> bool {
    match line.kind() {
        Kind::Open(Bracket::Square) => {
            line.bump();
            line.kind().is_number()
        }
        Kind::Open(Bracket::Curly) => {
            line.bump();
            line.kind() == Kind::Quote
        }
        _ => {
            line.eat_while(|kind| kind.is_blank() || kind == Kind::Quote);
            eat_number(&mut line)
        }
    }
}

/// Finds the row in a line that is not plain, such as `int[] a = {1, 5};` or `first: 1 5`.
pub(super) fn find(mut cursor: LineCursor<'_>) -> Option<RowStart<'_>> {
    let mut prefix = Prefix::default();
    while !cursor.is_at_line_end() && prefix.numbers_together < MAX_NUMBERS_IN_PREFIX {
        let form = match cursor.kind() {
            Kind::Open(Bracket::Round) => round_brackets(cursor, &prefix),
            Kind::Open(bracket) => opens_row(cursor, bracket, &prefix).then(|| {
                if prefix.ends_with_operator() {
                    Form::Expression
                } else {
                    Form::Bracketed
                }
            }),
            _ => (prefix.ends_with_name() && starts_cells(cursor)).then_some(Form::Cells),
        };
        if let Some(form) = form {
            let is_named = prefix.has_equals;
            return Some(RowStart {
                cursor,
                form,
                is_named,
            });
        }
        prefix.push(cursor.bump());
    }
    None
}

/// What comes before a place in a line.
#[derive(Default)]
struct Prefix<'a> {
    /// The last three tokens, with the nearest first.
    recent: [Option<TextToken<'a>>; 3],
    /// The last token that was not part of a gap.
    last_non_gap: Option<TextToken<'a>>,
    has_equals: bool,
    has_word: bool,
    /// Whether its last `=` came straight after a number that is not part of a name, as `row 1` is.
    has_stray_equals: bool,
    /// Whether a call's round bracket has opened and not yet closed.
    is_in_call: bool,
    /// How many numbers it ends with, not counting the gaps between them.
    numbers_together: usize,
}

impl<'a> Prefix<'a> {
    fn push(&mut self, token: TextToken<'a>) {
        match (self.recent_kinds()[0], token.kind) {
            (Some(Kind::Word), Kind::Open(Bracket::Round)) => self.is_in_call = true,
            (_, Kind::Close(Bracket::Round)) => self.is_in_call = false,
            _ => {}
        }
        if token.is("=") {
            let follows_number = self.recent_kinds()[0].is_some_and(Kind::is_number);
            self.has_stray_equals = follows_number && (!self.has_word || self.numbers_together > 1);
            self.has_equals = true;
        }
        self.has_word |= token.kind == Kind::Word;
        self.recent = [Some(token), self.recent[0], self.recent[1]];
        if !token.kind.is_gap() {
            self.last_non_gap = Some(token);
            self.numbers_together = match token.kind {
                Kind::Number(_) => self.numbers_together + 1,
                _ => 0,
            };
        }
    }

    fn recent_kinds(&self) -> [Option<Kind>; 3] {
        self.recent.map(|token| token.map(|token| token.kind))
    }

    /// Whether it has just ended with `=` or `:`, other than as in `5=3` or a time of day.
    fn ends_with_name(&self) -> bool {
        match self.recent {
            [Some(last), ..] if last.is("=") => !self.has_stray_equals,
            [Some(last), Some(before), _] if last.is(":") => !is_hour(before),
            [last, ..] => last.is_some_and(|token| token.kind == Kind::Assign),
        }
    }

    /// Whether a value is due: at the start of a line, or after `=`, `:`, `vec!` or `&`.
    fn expects_value(&self) -> bool {
        self.last_non_gap.is_none_or(|token| {
            token.kind == Kind::Assign || matches!(token.bytes.last(), Some(b'!' | b'&'))
        })
    }

    /// Whether it ends as `a = 2*` or `a = [3]+` does.
    fn ends_with_operator(&self) -> bool {
        let last_byte = self.last_non_gap.and_then(|token| token.bytes.last());
        self.has_equals && matches!(last_byte, Some(b'+' | b'*'))
    }

    /// Whether it ends with a variable's name after its type, as `vector<int> c` does.
    fn declares_variable(&self) -> bool {
        match self.recent {
            [_, Some(gap), Some(word)] => {
                gap.kind.is_blank()
                    && matches!(word.bytes, [_, .., b'a'..=b'z' | b'0'..=b'9', b'>'])
            }
            _ => false,
        }
    }

    /// Whether it runs up to the place with no space, as `np.array(` does.
    fn touches(&self) -> bool {
        self.recent[0].is_some_and(|token| !token.kind.is_blank())
    }

    /// The name whose call a round bracket here would open, or be the first argument of.
    fn callee(&self) -> Option<TextToken<'a>> {
        match self.recent_kinds() {
            _ if self.expects_value() => None,
            [Some(Kind::Word | Kind::Close(_)), ..] => self.recent[0],
            [Some(Kind::Open(Bracket::Round)), Some(Kind::Word), _] => self.recent[1],
            [Some(Kind::Space), Some(Kind::Word), _] => {
                self.recent[1].filter(|name| is_long_constructor(&name.text()))
            }
            _ => None,
        }
    }
}

/// Whether a token could be the `10` of `10:30`.
fn is_hour(token: TextToken<'_>) -> bool {
    token.kind.is_number() && token.bytes.len() == 2
}

/// Whether the square or curly bracket at the cursor opens a row. `coin[0]` and `from [1, 100]` do
/// not.
fn opens_row(mut cursor: LineCursor<'_>, bracket: Bracket, prefix: &Prefix<'_>) -> bool {
    let is_curly = bracket == Bracket::Curly;
    let is_value = prefix.expects_value();
    let follows_type = matches!(
        prefix.recent_kinds(),
        [
            Some(Kind::Space | Kind::Tab),
            Some(Kind::Close(Bracket::Square)),
            _
        ]
    );
    cursor.bump();
    cursor.eat_while(Kind::is_blank);
    let is_object = is_curly && is_value && cursor.kind() == Kind::Quote;
    let holds_rows = (is_value || prefix.touches()) && starts_inner_array(cursor);
    let may_be_array = is_value || is_curly || follows_type || prefix.touches();
    let holds_numbers = may_be_array && starts_with_two_numbers(cursor);
    // This test scans the whole array, so it runs last.
    let is_short_array = || (is_value || is_curly) && is_last_array(cursor);
    is_object || holds_rows || holds_numbers || is_short_array()
}

/// What the `(` at the cursor opens. Only a list's constructor or a bare tuple holds a row.
fn round_brackets(mut cursor: LineCursor<'_>, prefix: &Prefix<'_>) -> Option<Form> {
    cursor.bump();
    let has_numbers = starts_with_two_numbers(cursor);
    let breaks_line = prefix.has_equals && cells(cursor).next().is_none();
    let is_tuple = has_numbers || breaks_line || is_tuple_of_one(cursor);
    let Some(callee) = prefix.callee() else {
        let is_bare = prefix.expects_value() || prefix.touches() && has_numbers;
        let form = if prefix.is_in_call {
            Form::Expression
        } else {
            Form::Bracketed
        };
        return (is_bare && is_tuple).then_some(form);
    };
    let name = without_type(&callee.text());
    if is_long_constructor(&name) {
        return (has_numbers || is_last_array(cursor)).then_some(Form::Bracketed);
    }
    // Scala puts a type between the name and the bracket, as in `List[Int]`.
    let makes_list = is_short_constructor(&name) || callee.is("]");
    let form = if makes_list && !prefix.declares_variable() {
        Form::Bracketed
    } else {
        Form::Expression
    };
    is_tuple.then_some(form)
}

/// Whether a call of this name makes a list of its arguments.
pub(super) fn is_constructor(name: &str) -> bool {
    let name = without_type(name);
    is_long_constructor(&name) || is_short_constructor(&name)
}

fn is_short_constructor(name: &str) -> bool {
    let unqualified = name.rsplit(['.', '-']).next().unwrap_or_default();
    SHORT_CONSTRUCTORS.contains(&unqualified)
}

fn is_long_constructor(name: &str) -> bool {
    let lowercase = name.to_ascii_lowercase();
    CONSTRUCTORS.iter().any(|end| lowercase.ends_with(end))
}

/// A name without its Java or Kotlin type argument, as in `listOf<Int>` or `List.<Long>of`.
fn without_type(name: &str) -> String {
    match name.split_once('<').zip(name.rsplit_once('>')) {
        Some(((before, _), (_, after))) => format!("{before}{after}"),
        None => name.into(),
    }
}

/// Whether the cursor is at the rest of a tuple such as `(5,)`.
fn is_tuple_of_one(mut cursor: LineCursor<'_>) -> bool {
    cursor.bump().kind.is_number() && cursor.eat(Kind::Comma) && is_last_array(cursor)
}

fn starts_with_two_numbers(mut cursor: LineCursor<'_>) -> bool {
    count_numbers(&mut cursor, 2) == 2
}

/// Whether the cursor is at an array inside an array, after its blanks.
fn starts_inner_array(mut cursor: LineCursor<'_>) -> bool {
    if cursor.first().is("vec!") {
        cursor.bump();
    }
    matches!(cursor.kind(), Kind::Open(Bracket::Square | Bracket::Curly))
}

/// Whether the array that has just opened is the last thing on its line, and is blank or has a
/// digit. It need not close there.
fn is_last_array(mut cursor: LineCursor<'_>) -> bool {
    let inside = cursor.cell(|kind| matches!(kind, Kind::Open(_) | Kind::Close(_)));
    let may_be_row = inside.bytes.is_empty() || inside.bytes.iter().any(u8::is_ascii_digit);
    may_be_row && !matches!(cursor.bump().kind, Kind::Open(_)) && is_trailer(cursor)
}

/// Whether the rest of the line may follow an array without changing it, as `.to_vec();` may.
pub(super) fn is_trailer(mut cursor: LineCursor<'_>) -> bool {
    loop {
        cursor.eat_while(|kind| kind.is_gap() || kind == Kind::Close(Bracket::Round));
        if cursor.is_at_line_end() || cursor.is_at_comment() {
            return true;
        }
        let is_harmless = match cursor.bump().text().trim_matches(['.', '`']) {
            "" => true,
            "to_vec" | "into" => cursor.eat(Kind::Open(Bracket::Round)),
            _ => false,
        };
        if !is_harmless {
            return false;
        }
    }
}

/// Whether plain cells start here: three numbers, or two that end the line.
fn starts_cells(mut cursor: LineCursor<'_>) -> bool {
    match count_numbers(&mut cursor, 3) {
        2 => cursor.is_at_line_end(),
        count => count == 3,
    }
}

/// Whether the rest of the line is two numbers or more, and nothing else.
pub(super) fn is_only_numbers(mut cursor: LineCursor<'_>) -> bool {
    count_numbers(&mut cursor, usize::MAX) >= 2 && cursor.is_at_line_end()
}

/// Takes up to `most` numbers that have only gaps between them, and counts them.
fn count_numbers(cursor: &mut LineCursor<'_>, most: usize) -> usize {
    cursor.eat_while(|kind| kind.is_blank() || kind == Kind::Quote);
    let mut count = 0;
    while count < most && cursor.kind().is_number() {
        count += 1;
        cursor.bump();
        cursor.eat_while(Kind::is_gap);
    }
    count
}

/// Takes a number, and says whether it was a cell of its own.
#[inline]
fn eat_number(cursor: &mut LineCursor<'_>) -> bool {
    cursor.bump().kind.is_number() && (cursor.kind().is_gap() || cursor.is_at_line_end())
}
