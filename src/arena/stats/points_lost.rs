//! The points that a bot loses per match, with an interval.
//!
//! The matches on one row are not independent, so the unit is a row.

/// The fewest rows with a mistake that an interval is given for.
const MIN_ROWS_WITH_MISTAKES: f64 = 10.0;

/// A mean, and its 95% interval if there is one.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) low: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) high: Option<f64>,
}

/// The points that one bot has lost, as running sums.
#[derive(Debug, Default)]
pub(crate) struct PointsLost {
    rows: f64,
    rows_with_mistakes: f64,
    matches: f64,
    points: f64,
    largest: f64,
    points_squared: f64,
    points_by_matches: f64,
    matches_squared: f64,
}

impl PointsLost {
    /// Adds the points that were lost in all the matches on one row.
    pub(in crate::arena) fn add_row(&mut self, points: f64, matches: f64) {
        self.rows += f64::from(matches > 0.0);
        self.rows_with_mistakes += f64::from(points > 0.0);
        self.matches += matches;
        self.points += points;
        self.largest = self.largest.max(points);
        self.points_squared += points * points;
        self.points_by_matches += points * matches;
        self.matches_squared += matches * matches;
    }

    /// The points lost per match, if a match has been finished.
    ///
    /// A strong bot's total comes from a few mistakes, so it is skewed, and a normal interval falls
    /// short of it. This is a gamma interval after Fay and Feuer (1997), whose upper end allows for
    /// one more row as bad as the worst one seen.
    pub(crate) fn per_match(&self) -> Option<Estimate> {
        let mean = self.points / self.matches;
        let squares = self.points_squared - 2.0 * mean * self.points_by_matches
            + mean * mean * self.matches_squared;
        let variance = squares.max(0.0) * self.rows / (self.rows - 1.0);
        // This is Student's t at 97.5%, as a series in one over the degrees of freedom.
        let freedom = self.rows_with_mistakes - 1.0;
        let t = 1.96 + (2.372 + (2.822 + 2.556 / freedom) / freedom) / freedom;
        let end = |extra: f64, t: f64| {
            let total = gamma_quantile(self.points + extra, variance + extra * extra, t);
            (self.rows_with_mistakes >= MIN_ROWS_WITH_MISTAKES).then_some(total / self.matches)
        };
        (self.matches > 0.0).then(|| Estimate {
            mean,
            low: end(0.0, -t),
            high: end(self.largest, t),
        })
    }
}

/// The Wilson-Hilferty approximation to the gamma quantile that matches the normal quantile `z`.
fn gamma_quantile(mean: f64, variance: f64, z: f64) -> f64 {
    let spread = variance / (9.0 * mean * mean);
    mean * (1.0 - spread + z * spread.sqrt()).max(0.0).powi(3)
}
