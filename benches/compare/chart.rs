//! A chart of time against row length for each method.

use std::time::Duration;

use coinrow::Method;
use plotters::prelude::*;

use crate::baselines::{one_array, stack_loop};
use crate::case::Case;
use crate::support::rows;

const PATH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/methods.svg");
const LENGTHS: [usize; 16] = [
    10, 14, 18, 24, 50, 100, 300, 512, 513, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000,
    10_000_000,
];

/// A name, a colour, the longest row, and how to time one.
type Series = (&'static str, RGBColor, usize, fn(&Case) -> Duration);

const SERIES: [Series; 6] = [
    ("recursion", RGBColor(204, 121, 167), 24, |case| {
        case.product(Method::Recursion)
    }),
    (
        "one-array DP (baseline)",
        RGBColor(60, 60, 60),
        10_000,
        |case| case.baseline(one_array),
    ),
    ("DP table", RGBColor(213, 94, 0), 10_000, |case| {
        case.product(Method::Table)
    }),
    (
        "match set-up",
        RGBColor(0, 158, 115),
        usize::MAX,
        Case::set_up,
    ),
    (
        "stack loop (baseline)",
        RGBColor(160, 160, 160),
        usize::MAX,
        |case| case.baseline(stack_loop),
    ),
    ("linear solver", RGBColor(0, 114, 178), usize::MAX, |case| {
        case.product(Method::Linear)
    }),
];

pub fn run() {
    let canvas = SVGBackend::new(PATH, (760, 460)).into_drawing_area();
    canvas.fill(&WHITE).unwrap();
    let mut chart = ChartBuilder::on(&canvas)
        .margin(16)
        .margin_right(40)
        .x_label_area_size(44)
        .y_label_area_size(64)
        .build_cartesian_2d((10.0..1e7).log_scale(), (1e-8..1.0).log_scale())
        .unwrap();
    chart
        .configure_mesh()
        .max_light_lines(0)
        .label_style(("sans-serif", 15))
        .x_desc("random numbers in the row")
        .x_label_formatter(&|length| format!("{length:.0}"))
        .y_label_formatter(&|&seconds| format!("{:.0?}", Duration::from_secs_f64(seconds)))
        .draw()
        .unwrap();
    for (name, colour, longest, time) in SERIES {
        let lengths = LENGTHS.into_iter().filter(|&length| length <= longest);
        let line = LineSeries::new(
            lengths.map(|length| (length as f64, median(length, time))),
            colour.stroke_width(2),
        );
        let key = move |(x, y): (i32, i32)| {
            PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2))
        };
        chart.draw_series(line).unwrap().label(name).legend(key);
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::LowerRight)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()
        .unwrap();
    canvas.present().unwrap();
    println!("\nThe chart is in {PATH}");
}

/// Seconds, over rows that all differ, so that no one row's branches are learned.
fn median(length: usize, time: fn(&Case) -> Duration) -> f64 {
    let case = |seed| Case::new(&rows::shaped("random", length, seed));
    let cases: Vec<Case> = (0..(100_000 / length as u64).clamp(7, 101))
        .map(case)
        .collect();
    let mut times: Vec<Duration> = cases.iter().map(time).collect();
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
