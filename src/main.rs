//! The `coinrow` command.

fn main() -> std::process::ExitCode {
    coinrow::cli::run()
}
