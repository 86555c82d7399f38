//! The `llvm-vulkan` executable, with a copy of the plugin inside: `cargo install` installs nothing else.
//!
//! It runs once per compiled file, so it must never link LLVM, whose start-up dwarfs all that we do here.

use std::process::ExitCode;

use lv_command::install::Embedded;
use lv_command::{dispatch, output};

// The assembler includes the file, since `include_bytes!` would break `cargo check`, which builds no plugin.
std::arch::global_asm!(
    ".pushsection .rodata.lv_plugin, \"a\"",
    ".globl lv_plugin_start, lv_plugin_end",
    ".hidden lv_plugin_start, lv_plugin_end",
    "lv_plugin_start:",
    concat!(".incbin \"", env!("BUILT_PLUGIN"), "\""),
    "lv_plugin_end:",
    ".popsection",
);

unsafe extern "C" {
    static lv_plugin_start: u8;
    static lv_plugin_end: u8;
}

fn main() -> ExitCode {
    let (start, end) = (&raw const lv_plugin_start, &raw const lv_plugin_end);
    // SAFETY: the two labels enclose one read-only run of bytes in this executable.
    let plugin = unsafe { std::slice::from_raw_parts(start, end.addr() - start.addr()) };
    let source = include_bytes!(concat!(env!("OUT_DIR"), "/source.tar"));
    output::exit_status(dispatch::run(Embedded { plugin, source }))
}
