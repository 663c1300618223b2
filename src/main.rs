//! The `guessd` executable.

fn main() -> std::process::ExitCode {
    guessd::run_cli()
}
