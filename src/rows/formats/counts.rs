//! What the counts mean in the formats of online judges.
//!
//! Reading such a file and recognising one both go by these rules.

/// How far a file of counts and rows has got.
#[derive(Default)]
pub(super) struct Counts {
    /// Whether the first number is the count of cases.
    has_cases: bool,
    cases_left: Option<usize>,
    /// The line of the 0 that ended the input, once there has been one.
    ended_on: Option<u64>,
}

impl Counts {
    pub(super) fn new(has_cases: bool) -> Self {
        Self {
            has_cases,
            ..Self::default()
        }
    }

    /// Takes the number that stands where a count is due, and returns it if a row follows it.
    pub(super) fn read(&mut self, number: i64, line: u64) -> Result<Option<usize>, String> {
        let count =
            usize::try_from(number).map_err(|_| format!("the count {number} is negative"))?;
        if let Some(end) = self.ended_on {
            return Err(format!(
                "more follows the 0 on line {end} that ends the input"
            ));
        }
        match self.cases_left {
            None if self.has_cases => self.cases_left = Some(count),
            None | Some(0) if count == 0 => self.ended_on = Some(line),
            None => return Ok(Some(count)),
            Some(0) => return Err("more follows the last case".into()),
            Some(left) => {
                self.cases_left = Some(left - 1);
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    /// Checks that the input may end here.
    pub(super) fn finish(&self) -> Result<(), String> {
        match self.cases_left {
            Some(left @ 1..) => Err(format!("the input ends with {left} of its cases missing")),
            _ => Ok(()),
        }
    }
}

/// Whether the lines of an input fit a format with counts, if each row has to end its line.
#[derive(Default)]
pub(super) struct Fit {
    counts: Counts,
    /// How many numbers the current row still lacks.
    needed: usize,
    has_row: bool,
    pub(super) has_failed: bool,
}

impl Fit {
    pub(super) fn new(has_cases: bool) -> Self {
        let counts = Counts::new(has_cases);
        Self {
            counts,
            ..Self::default()
        }
    }

    /// Takes the numbers of one more line, and returns whether it still fits. A count must be alone
    /// on its line, or have its whole row there.
    pub(super) fn read(&mut self, mut numbers: &[i64]) -> bool {
        if self.needed == 0
            && let [count, row @ ..] = numbers
        {
            let length = self.counts.read(*count, 0);
            self.has_failed |= matches!(length, Err(_) | Ok(Some(0)));
            self.needed = length.ok().flatten().unwrap_or(0);
            self.has_failed |= !row.is_empty() && row.len() != self.needed;
            self.has_row |= self.needed > 0;
            numbers = row;
        }
        self.has_failed |= numbers.len() > self.needed;
        self.needed = self.needed.saturating_sub(numbers.len());
        !self.has_failed
    }

    /// Whether it fits to the end of the input, or else as far as that was read.
    pub(super) fn holds(&self, has_ended: bool) -> bool {
        let is_complete = self.needed == 0 && self.has_row && self.counts.finish().is_ok();
        !self.has_failed && (is_complete || !has_ended)
    }
}
