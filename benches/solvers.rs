//! The solvers beside the textbook loop, under criterion: `cargo bench --bench solvers`.
#![allow(missing_docs, reason = "criterion's macro makes a public function")]

#[path = "compare/baselines.rs"]
mod baselines;
#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;

use coinrow::Method;
use criterion::{Criterion, criterion_group, criterion_main};

use support::rows;

fn solvers(criterion: &mut Criterion) {
    let numbers = rows::shaped("random", 5000, 1);
    let (position, answer) = (rows::position(&numbers), baselines::textbook(&numbers));
    let with = |method: Method| {
        rows::solve_with(black_box(&position), method)
            .unwrap()
            .margin
    };
    let solvers: [(&str, &dyn Fn() -> i64); 5] = [
        ("textbook", &|| baselines::textbook(black_box(&numbers))),
        ("one array", &|| baselines::one_array(black_box(&numbers))),
        ("table", &|| with(Method::Table)),
        ("stack loop", &|| baselines::stack_loop(black_box(&numbers))),
        ("linear", &|| with(Method::Linear)),
    ];
    let mut group = criterion.benchmark_group("5000 numbers");
    group.sample_size(20);
    for (name, solve) in solvers {
        group.bench_function(name, |bencher| bencher.iter(|| assert_eq!(solve(), answer)));
    }
    group.finish();
}

criterion_group!(benches, solvers);
criterion_main!(benches);
