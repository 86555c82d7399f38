//! Cargo's `build.rustc-wrapper`. A file of its own, since `cargo install` makes no links.

fn main() -> std::process::ExitCode {
    lv_command::install::run_as(env!("CARGO_BIN_NAME"))
}
