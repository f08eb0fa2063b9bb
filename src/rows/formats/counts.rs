//! What the counts mean in the formats of online judges.
//!
//! Reading such a file and recognising one both go by these rules.

/// How far a file of counts and rows has got.
pub(super) struct Counts {
    cases: Cases,
    /// The line of the 0 that ended the input, once there has been one.
    ended_on: Option<u64>,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Cases {
    /// The format has no count of cases.
    Uncounted,
    /// The next number is the count of cases.
    Unread,
    Left(usize),
}

/// What a number meant, where a count was due.
pub(super) enum Count {
    OfCases(usize),
    /// A row of this length follows.
    OfRow(usize),
    End,
}

impl Counts {
    /// With `has_cases`, the first number is the count of cases.
    pub(super) fn new(has_cases: bool) -> Self {
        Self {
            cases: if has_cases {
                Cases::Unread
            } else {
                Cases::Uncounted
            },
            ended_on: None,
        }
    }

    /// Takes the number that stands where a count is due.
    pub(super) fn read(&mut self, number: i64, line: u64) -> Result<Count, String> {
        let count =
            usize::try_from(number).map_err(|_| format!("the count {number} is negative"))?;
        if let Some(end) = self.ended_on {
            return Err(format!(
                "more follows the 0 on line {end} that ends the input"
            ));
        }
        match self.cases {
            Cases::Unread => {
                self.cases = Cases::Left(count);
                Ok(Count::OfCases(count))
            }
            Cases::Uncounted | Cases::Left(0) if count == 0 => {
                self.ended_on = Some(line);
                Ok(Count::End)
            }
            Cases::Uncounted => Ok(Count::OfRow(count)),
            Cases::Left(0) => Err("more follows the last case".into()),
            Cases::Left(left) => {
                self.cases = Cases::Left(left - 1);
                Ok(Count::OfRow(count))
            }
        }
    }

    /// Checks that the input may end here.
    pub(super) fn finish(&self) -> Result<(), String> {
        match self.cases {
            Cases::Left(left @ 1..) => {
                Err(format!("the input ends with {left} of its cases missing"))
            }
            _ => Ok(()),
        }
    }
}
