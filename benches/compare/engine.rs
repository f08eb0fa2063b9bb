//! One answer for one row, beside the textbook loop and the plain stack loop.

use coinrow::Method;

use crate::baselines::{one_array, stack_loop, textbook};
use crate::case::{Case, MILLION};
use crate::measure::{self, Target, interleaved};
use crate::memory;
use crate::support::rows::{self, SHAPES};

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
    let work = [
        ("DP table, sums within 32 bits", &narrow, Method::Table),
        ("DP table, sums past 32 bits", &wide, Method::Table),
        ("Linear solver", &narrow, Method::Linear),
    ];
    for (name, baseline, targets) in [
        (
            "One-array DP",
            one_array as fn(&[i64]) -> i64,
            [2.0, 2.0, 200.0],
        ),
        ("n-by-n DP", textbook, [25.0, 25.0, 2000.0]),
    ] {
        measure::heading("Speed on 5,000 random numbers", [name, "coinrow"]);
        for ((work, case, method), target) in work.into_iter().zip(targets) {
            let times = interleaved(
                15,
                [&mut || case.baseline(baseline), &mut || {
                    case.product(method)
                }],
            );
            measure::speed(work, times, Target::AtLeast(target));
        }
    }
}

fn against_the_stack_loop() {
    measure::heading(
        "Speed of the linear solver on 1,000,000 numbers",
        ["Stack loop", "coinrow"],
    );
    for shape in SHAPES {
        let case = Case::shaped(shape, MILLION);
        let times = interleaved(
            41,
            [&mut || case.baseline(stack_loop), &mut || {
                case.product(Method::Linear)
            }],
        );
        let target = if shape == "random" { 2.0 } else { 1.0 };
        measure::speed(shape, times, Target::AtLeast(target));
    }
}
