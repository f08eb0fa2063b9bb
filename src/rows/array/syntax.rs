//! The code that may stand around an array's numbers. Any other code could change the row.

use crate::rows::number::excerpt;
use crate::rows::words::is_list_name;

/// A bracket that opens a list, with its type or its constructor.
pub(super) struct Opener {
    pub(super) length: usize,
    pub(super) closer: char,
    /// Whether it takes numbers, and not only another list.
    pub(super) takes_numbers: bool,
}

/// The length of what declares a variable, such as `let a: &[i64] =`, with any others before it.
fn declaration(text: &str) -> Option<usize> {
    let found = regex!(
        r"^`?([A-Za-z_][\w ]*=\s*-?\d+\s*[,;]\s*)*"
        r"[A-Za-z_]([\w\s.:<>,;\[\]&*]*?([\w\]]|>\s))?\s*(=|:=|<-)\s*"
    );
    let found = found.find(text)?;
    // A set would sort the numbers, and drop those that repeat.
    let is_set = regex!(r"(?i)(set|queue|heap)\s*[<\[]").is_match(found.as_str());
    (!is_set).then_some(found.end())
}

/// The length of a list's name and a colon, such as `nums: `.
fn label(text: &str) -> Option<usize> {
    let (name, after) = text.split_once(':')?;
    is_list_name(name.trim_end()).then(|| text.len() - after.trim_start().len())
}

/// The opener that `text` starts with, if it starts with one.
pub(super) fn opener(text: &str) -> Option<Opener> {
    let of_length = |length: usize, takes_numbers: bool| Opener {
        length,
        closer: match text.as_bytes()[length - 1] {
            b'[' => ']',
            b'{' => '}',
            _ => ')',
        },
        takes_numbers,
    };
    let mut start = text.as_bytes().array_windows().take(12);
    match text.as_bytes().first()? {
        b'[' if start.any(|pair| matches!(pair, [b']', b'a'..=b'z'])) => {}
        // One number in round brackets is how an account writes a negative one.
        b'(' if regex!(r"^\(\s*[\d.]+\s*\)").is_match(text) => return None,
        b'[' | b'{' | b'(' => return Some(of_length(1, true)),
        b'&' | b'a'..=b'z' | b'A'..=b'Z' => {}
        _ => return None,
    }
    let of_numbers = regex!(
        // Go, and then Rust
        r"^((\[(\d*|\.\.\.)\])+u?int\d*\s*\{|&?vec!\s*[\[({]|&?\["
        // Java and C#
        r"|new\s*(int|long|Integer|Long)?\s*(\[\d*\])+\s*\{"
        r"|(Arrays\.asList|(List|IntStream|LongStream)\.(<\w+>)?of)\s*\("
        // C++
        r"|(const )?(std::)?(vector|array|deque)<[\w\s:<>,]*>\s*\w*\s*\{"
        // Kotlin and R
        r"|(listOf|mutableListOf|arrayListOf|arrayOf|intArrayOf|longArrayOf)(<\w+>)?\s*\(|c\()"
    );
    let of_a_list = regex!(
        r"^((np\.|numpy\.)?(as)?array|(torch\.)?tensor|list|tuple|Vec::from"
        r"|new (Array|Linked)List(<\w*>)?)\s*\("
    );
    let found = of_numbers.find(text).map(|it| of_length(it.end(), true));
    found.or_else(|| Some(of_length(of_a_list.find(text)?.end(), false)))
}

/// Where an array starts in a line, after any declaration, if the line has one.
pub(in crate::rows) fn start(text: &str) -> Option<usize> {
    if text.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    let opens = |&place: &usize| opener(&text[place..]).is_some();
    let bare = Some(usize::from(text.starts_with(['`', '"']))).filter(opens);
    bare.or_else(|| declaration(text).filter(|it| opens(it) || *it == text.len()))
        .or_else(|| label(text).filter(opens))
}

/// The length of a closing bracket, with any conversions after it that keep the numbers as they are.
pub(super) fn closer_length(text: &str) -> usize {
    let conversions = regex!(
        r"^.(\.(into|to_vec|tolist|toList|toMutableList|to(Int|Long)?Array)\(\))*"
        r"(,\s*dtype\s*=\s*(np\.|torch\.)?(int64|int32|int|long)\b)?"
    );
    let has_more = text[1..].starts_with('.') || text[1..].starts_with(", d");
    let found = has_more.then(|| conversions.find(text)).flatten();
    found.map_or(1, |it| it.end())
}

/// Whether a line has a list of numbers in brackets, or is an expression that goes on below.
pub(in crate::rows) fn is_expression(text: &str) -> bool {
    let pattern = regex!(r"[\[({]\s*(-?\d[\w.+]*\s*[,; ]\s*(-?\d|$)|[\[({]|$|# |//)|[^=][=+]\s*$");
    text.contains(['[', '{', '(', '=', '+']) && pattern.is_match(text)
}

pub(super) fn unknown_code(code: &str) -> String {
    excerpt(code)
        + " is not a plain array, and other code could change the row; write the numbers that it gives"
}
