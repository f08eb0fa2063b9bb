//! One answer for one row, beside the textbook loop and the plain stack loop.

use std::hint::black_box;
use std::time::Duration;

use coinrow::{Method, Position};

use crate::baselines::{stack_loop, textbook};
use crate::measure::{self, Target, interleaved, time};
use crate::memory;
use crate::support::rows::{self, SHAPES};

const MILLION: usize = 1_000_000;

/// A row with its answer, which every contender must give.
pub struct Case {
    pub position: Position,
    pub answer: i64,
}

impl Case {
    pub fn new(numbers: &[i64]) -> Self {
        Self {
            position: rows::position(numbers),
            answer: stack_loop(numbers),
        }
    }

    pub fn shaped(shape: &str, length: usize) -> Self {
        Self::new(&rows::shaped(shape, length, 1))
    }

    pub fn baseline(&self, solve: fn(&[i64]) -> i64) -> Duration {
        time(|| assert_eq!(solve(black_box(self.position.remaining())), self.answer))
    }

    pub fn product(&self, method: Method) -> Duration {
        time(|| {
            assert_eq!(
                rows::solve_with(black_box(&self.position), method)
                    .unwrap()
                    .margin,
                self.answer
            )
        })
    }
}

pub fn run() {
    against_the_textbook();
    against_the_stack_loop();
    measure::heading(
        "The linear solver at ten times the size",
        ["1,000,000", "10,000,000"],
    );
    for shape in SHAPES {
        let [small, large] = [MILLION, 10 * MILLION].map(|length| Case::shaped(shape, length));
        let times = interleaved(
            15,
            [&mut || small.product(Method::Linear), &mut || {
                large.product(Method::Linear)
            }],
        );
        measure::tenfold(
            shape,
            times,
            [MILLION, 10 * MILLION].map(|length| memory::of("predict", shape, length)),
        );
    }
}

fn against_the_textbook() {
    let narrow = Case::shaped("random", 5000);
    let wide = Case::new(&rows::euler_477(5000).collect::<Vec<_>>());
    let [slow, table, linear, slow_wide, table_wide] = interleaved(
        15,
        [
            &mut || narrow.baseline(textbook),
            &mut || narrow.product(Method::Table),
            &mut || narrow.product(Method::Linear),
            &mut || wide.baseline(textbook),
            &mut || wide.product(Method::Table),
        ],
    );
    measure::heading(
        "Speed on 5,000 random numbers",
        ["Textbook loop", "coinrow"],
    );
    measure::speed(
        "DP table, sums within 32 bits",
        [slow, table],
        Target::AtLeast(25.0),
    );
    measure::speed(
        "DP table, sums past 32 bits",
        [slow_wide, table_wide],
        Target::AtLeast(25.0),
    );
    measure::speed("Linear solver", [slow, linear], Target::AtLeast(2000.0));
}

fn against_the_stack_loop() {
    let random = Case::shaped("random", MILLION);
    let times = interleaved(
        41,
        [&mut || random.baseline(stack_loop), &mut || {
            random.product(Method::Linear)
        }],
    );
    measure::heading(
        "Speed of the linear solver on 1,000,000 numbers",
        ["Stack loop", "coinrow"],
    );
    measure::speed("random", times, Target::AtLeast(2.0));
    for shape in &SHAPES[1..] {
        let case = Case::shaped(shape, MILLION);
        let [on_random, plain, product] = interleaved(
            41,
            [
                &mut || random.baseline(stack_loop),
                &mut || case.baseline(stack_loop),
                &mut || case.product(Method::Linear),
            ],
        );
        // Either at most 1.3 times as long as the loop, or faster than the loop is on random rows.
        if product.div_duration_f64(plain) <= 1.3 {
            measure::speed(shape, [plain, product], Target::AtLeast(0.77));
        } else {
            measure::speed(shape, [plain, product], Target::None);
            measure::speed(
                &format!("{shape}, against the loop on random"),
                [on_random, product],
                Target::AtLeast(1.0),
            );
        }
    }
}
