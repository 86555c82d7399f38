//! Compiles every shader to SPIR-V and writes the table that embeds the results.

// rustc links last the crate that it loads first, and GNU ld needs these libraries after shaderc.
extern crate lv_shaderc_link as _;

mod compile;
#[path = "../src/lavapipe/flatten/mod.rs"]
mod flatten;
mod solver;

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), Box<dyn std::error::Error>> {
    let sources = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?).join("../../shaders");
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    let generated = out.join("glsl");
    std::fs::create_dir_all(&generated)?;
    println!("cargo::rerun-if-changed={}", sources.display());
    solver::generate(&sources, &generated, &out)?;
    compile::all(&sources, &generated, &out)
}
