//! Finds the chosen LLVM and compiles the C++ shim against it.

mod border;
mod llvm;
mod shim;

use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<()> {
    let llvm = llvm::Llvm::find()?;
    let majors = llvm::MAJORS.map(|major| format!("\"{major}\"")).join(", ");
    println!("cargo::rustc-check-cfg=cfg(llvm, values({majors}))");
    println!("cargo::rustc-cfg=llvm=\"{}\"", llvm.major);
    println!("cargo::rustc-env=LV_LLVM_VERSION={}", llvm.version);
    println!("cargo::rustc-env=LV_LLVM_MAJOR={}", llvm.major);
    println!("cargo::rustc-env=LV_LLVM_ABI_CHECKS={}", u8::from(llvm.abi_breaking_checks));
    println!("cargo::rustc-env=LV_PLUGIN_INFO_WORDS={}", llvm.plugin_info_words);
    println!("cargo::metadata=config={}", llvm.config.display());
    println!("cargo::metadata=version={}", llvm.version);
    println!("cargo::metadata=libdir={}", llvm.query("--libdir")?);
    println!("cargo::metadata=bindir={}", llvm.query("--bindir")?);
    if llvm.major == 24 {
        println!("cargo::warning=this code has never been compiled for LLVM 24; 20 to 23 are tested");
    }
    shim::build(&llvm)
}

/// Runs `command` and returns its standard output.
fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {program}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{program} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// Reads an environment variable on which the build depends. Empty means unset.
fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
