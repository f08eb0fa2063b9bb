//! coinrow beside its baselines, in one run: `cargo bench --bench compare`.
//!
//! To run only some of the parts named in `main`, name them after `--`. Linux only, since memory
//! is read from `/proc`. `docs/performance.md` has the method and the figures.

mod arena;
mod baselines;
mod case;
#[cfg(feature = "_chart")]
mod chart;
mod echo;
mod engine;
mod files;
mod matches;
mod measure;
mod memory;
mod peer;
mod scripts;
mod streams;
#[path = "../../tests/support/mod.rs"]
mod support;
mod unary;

// The generated server looks for its types here.
mod proto {
    pub use coinrow::pb;
}
mod server {
    pub use crate::echo::codec;
}

fn main() {
    let args: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        // The roles that this program takes in its own child processes.
        ["--echo", mode] => echo::serve(mode),
        ["--memory", work, shape, length] => memory::report(work, shape, length.parse().unwrap()),
        ["--script", script, path] => scripts::run(script, path),
        ref wanted => {
            let parts: [(&str, fn()); _] = [
                ("engine", engine::run),
                ("matches", matches::run),
                ("slowest", matches::slowest),
                ("unary", unary::run),
                ("tokens", unary::tokens),
                ("turns", streams::turns),
                ("batch", streams::batch),
                ("scaling", streams::scaling),
                ("files", files::run),
                ("arena", arena::run),
                #[cfg(feature = "_chart")]
                ("chart", chart::run),
            ];
            for (name, run) in parts {
                if wanted.is_empty() || wanted.contains(&name) {
                    run();
                }
            }
        }
    }
}
