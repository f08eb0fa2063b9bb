//! The separators between a list's cells, and noticing when they could mean two things.

use std::mem;

use crate::rows::lexer::number::{excerpt, is_padded};
use crate::rows::lexer::token::{Kind, TextToken};

/// The Unicode spaces that are used as thousands separators.
const THIN_SPACES: [&str; 2] = ["\u{202f}", "\u{2009}"];

/// How many characters of a cell a message shows.
const MAX_PAIR_WIDTH: usize = 30;

/// Which of the four kinds of separator have divided some cells.
#[derive(Clone, Copy, Default)]
pub(super) struct SeparatorSet([bool; 4]);

impl SeparatorSet {
    const KINDS: [Kind; 4] = [Kind::Comma, Kind::Semicolon, Kind::Tab, Kind::Space];

    pub(super) fn is_mixed(self) -> bool {
        self.0.iter().filter(|&&is_used| is_used).count() > 1
    }

    pub(super) fn overlaps(self, other: Self) -> bool {
        self.0
            .into_iter()
            .zip(other.0)
            .any(|(ours, theirs)| ours && theirs)
    }

    pub(super) fn insert(&mut self, kind: Kind) {
        if let Some(place) = Self::KINDS.iter().position(|&it| it == kind) {
            self.0[place] = true;
        }
    }

    /// Adds the first of those kinds that a gap has. The rest of the gap only pads it.
    #[inline]
    fn add(&mut self, gap: Gap) {
        let spaces = if gap.line_breaks > 0 { 0 } else { gap.spaces };
        let counts = [gap.commas, gap.semicolons, gap.tabs, spaces];
        if let Some(place) = counts.iter().position(|&count| count > 0) {
            self.0[place] = true;
        }
    }
}

/// The separators that a list has used. Some mixtures suggest that two cells are one number.
#[derive(Default)]
pub(super) struct Separators {
    pub(super) used: SeparatorSet,
    is_array: bool,
    gap: Gap,
    /// The places where just a comma divides two cells, as in `1,500`.
    tight_commas: SeparatedPairs,
    /// The places where just one space divides two cells: an ASCII space, or else a wider one.
    single_spaces: SeparatedPairs,
    wide_spaces: SeparatedPairs,
    has_thin_space: bool,
    has_loose_comma: bool,
    has_space: bool,
    has_tab_or_semicolon: bool,
    has_leading_tab: bool,
    has_zero_padding: bool,
}

/// What has come since the last cell.
#[derive(Clone, Copy, Default)]
struct Gap {
    /// All kinds of space, and the tabs in an array, where they only indent.
    spaces: u64,
    wide_spaces: u64,
    tabs: u64,
    commas: u64,
    semicolons: u64,
    quotes: u64,
    line_breaks: u64,
}

/// The pairs of cells that one kind of separator has divided.
#[derive(Default)]
struct SeparatedPairs {
    /// The first pair of all.
    first: Option<Pair>,
    /// The first pair whose second cell has three digits, as a group of thousands has.
    first_group: Option<Pair>,
    /// Whether any second cell was not such a group.
    is_uneven: bool,
}

/// Two cells that may be one number.
#[derive(Clone, Copy)]
struct Pair {
    left: i64,
    separator: char,
    right: i64,
    /// How many characters the right one had, with any zeros in front.
    width: usize,
}

impl Separators {
    pub(super) fn new(is_array: bool) -> Self {
        Self {
            is_array,
            ..Self::default()
        }
    }

    /// Notes a separator, a quote or a line break.
    #[inline]
    pub(super) fn push(&mut self, token: TextToken<'_>) {
        let gap = &mut self.gap;
        let count = match token.kind {
            Kind::Comma => &mut gap.commas,
            Kind::Semicolon => &mut gap.semicolons,
            Kind::Quote => &mut gap.quotes,
            Kind::LineEnd => &mut gap.line_breaks,
            Kind::Tab if !self.is_array => &mut gap.tabs,
            _ => &mut gap.spaces,
        };
        *count += 1;
        if token.bytes.len() > 1 {
            gap.wide_spaces = 1;
            self.has_thin_space |= THIN_SPACES.into_iter().any(|space| token.is(space));
        }
    }

    pub(super) fn ends_with_comma(&self) -> bool {
        self.gap.commas > 0
    }

    /// Whether all that has come since the last cell is one pair of quotes, and blanks.
    pub(super) fn is_one_empty_cell(&self) -> bool {
        self.gap.quotes == 2 && self.gap.commas + self.gap.semicolons == 0
    }

    /// Checks the gap between the numbers `before` and the next `cell`, which is worth `value`.
    #[inline]
    pub(super) fn end_gap(
        &mut self,
        before: &[i64],
        cell: TextToken<'_>,
        value: i64,
    ) -> Result<(), String> {
        let gap = mem::take(&mut self.gap);
        let punctuation = gap.commas + gap.semicolons;
        let starts_padding =
            is_padded(cell.bytes) && !mem::replace(&mut self.has_zero_padding, true);
        let Some(&previous) = before.last() else {
            self.has_leading_tab = gap.tabs > 0;
            return if punctuation > 0 {
                Err(empty_cell(1))
            } else {
                Ok(())
            };
        };

        self.used.add(gap);
        let is_tight = gap.is_tight();
        let is_group = matches!(cell.bytes, [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9']);
        let pair = Pair {
            left: previous,
            separator: if gap.commas > 0 { ',' } else { ' ' },
            right: value,
            width: cell.bytes.len().min(MAX_PAIR_WIDTH),
        };
        if let Some(pairs) = self.pairs(gap) {
            pairs.add(pair, is_group);
        }
        self.has_loose_comma |= gap.commas > 0 && !is_tight;
        self.has_tab_or_semicolon |= gap.commas == 0 && gap.semicolons + gap.tabs > 0;
        self.has_space |= punctuation + gap.tabs == 0 && gap.spaces > 0;
        match (punctuation, gap.tabs) {
            (0, 1..) if self.has_leading_tab => Err(empty_cell(1)),
            (2.., _) | (0, 2..) => Err(empty_cell(before.len() + 1)),
            _ if gap.quotes > 3 => Err(empty_cell(before.len() + 1)),
            _ if gap.separators() == 0 => Err(format!(
                "a stray quote comes before {}",
                excerpt(&cell.text())
            )),
            // This is the 000 of `12,000`.
            _ if is_tight && is_group && starts_padding => Err(ambiguous(pair)),
            _ => Ok(()),
        }
    }

    /// The record of the pairs that `gap` has divided, if it is a single comma or space.
    #[inline]
    fn pairs(&mut self, gap: Gap) -> Option<&mut SeparatedPairs> {
        gap.is_tight()
            .then_some(match (gap.commas, gap.wide_spaces) {
                (1.., _) => &mut self.tight_commas,
                (_, 1..) => &mut self.wide_spaces,
                _ => &mut self.single_spaces,
            })
    }

    /// A test for the numbers that need no further check, after a gap like the last one.
    #[inline]
    pub(super) fn fast_path_filter(&mut self) -> impl Fn(i64) -> bool + use<> {
        let (has_group, has_other) = match self.pairs(self.gap) {
            Some(pairs) => (pairs.first_group.is_some(), pairs.is_uneven),
            None => (true, true),
        };
        move |number: i64| {
            if (100..=999).contains(&number) {
                has_group
            } else {
                has_other
            }
        }
    }

    /// Whether the list was two numbers with a semicolon between them, as Rust's `[0; 5]` is.
    pub(super) fn is_repeat(&self, numbers: &[i64]) -> bool {
        numbers.len() == 2 && self.has_tab_or_semicolon
    }

    /// Refuses a list in which two cells may be one number, since it has a clearer separator too.
    pub(super) fn check(&self) -> Result<(), String> {
        let commas_group = !self.is_array && self.has_loose_comma && !self.tight_commas.is_uneven;
        let doubts_commas = self.has_space || self.has_tab_or_semicolon || commas_group;
        let doubts_spaces = self.has_loose_comma || self.has_tab_or_semicolon;
        let has_other_space = self.single_spaces.first.is_some();
        let wide_spaces_group =
            !self.wide_spaces.is_uneven && (has_other_space || self.has_thin_space);
        let doubted = [
            (doubts_commas, self.tight_commas.first),
            (doubts_spaces, self.single_spaces.first_group),
            (
                doubts_spaces || wide_spaces_group,
                self.wide_spaces.first_group,
            ),
        ];
        match doubted
            .into_iter()
            .find_map(|(is_doubted, pair)| pair.filter(|_| is_doubted))
        {
            Some(pair) => Err(ambiguous(pair)),
            None => Ok(()),
        }
    }
}

impl Gap {
    fn separators(self) -> u64 {
        self.spaces + self.tabs + self.commas + self.semicolons + self.line_breaks
    }

    /// Whether it is just one comma or one space.
    fn is_tight(self) -> bool {
        self.separators() + self.quotes == 1 && self.commas + self.spaces == 1
    }
}

impl SeparatedPairs {
    fn add(&mut self, pair: Pair, is_group: bool) {
        self.first.get_or_insert(pair);
        if is_group {
            self.first_group.get_or_insert(pair);
        } else {
            self.is_uneven = true;
        }
    }
}

fn empty_cell(place: usize) -> String {
    format!("cell {place} is empty; write 0, or remove its separator")
}

fn ambiguous(
    Pair {
        left,
        separator,
        right,
        width,
    }: Pair,
) -> String {
    format!(
        "\"{left}{separator}{right:0width$}\" could be two numbers, or one with decimals or thousands; use plain whole numbers and one kind of separator"
    )
}
