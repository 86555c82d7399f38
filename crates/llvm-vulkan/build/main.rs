//! Tells the command which LLVM, plugin and source it belongs with, links LLVM into the builder alone, and
//! builds the library that it preloads into rustc.

mod source;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-env=BUILT_LLVM_VERSION={}", env::var("DEP_LV_LLVM_VERSION")?);
    println!("cargo::rustc-env=BUILT_LLVM_BIN={}", env::var("DEP_LV_LLVM_BINDIR")?);
    for argument in env::var("DEP_LV_STAGES_LINK_ARGS")?.split('\x1f') {
        println!("cargo::rustc-link-arg-bin=llvm-vulkan-build={argument}");
    }

    // Stable Cargo cannot say where a dependency's shared library is. OUT_DIR is PROFILE/build/NAME/out.
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let profile = out.ancestors().nth(3).ok_or("OUT_DIR is not in a target folder")?;
    let plugin = profile.join("deps/libllvm_vulkan.so").display().to_string();
    let for_assembler =
        plugin.replace('\\', "\\\\").replace('"', "\\\"").replace('{', "{{").replace('}', "}}");
    println!("cargo::rustc-env=BUILT_PLUGIN={for_assembler}");

    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    for part in source::PARTS {
        println!("cargo::rerun-if-changed={}", workspace.join(part).display());
    }
    let source = source::archive(&workspace)?;
    println!("cargo::rustc-env=BUILT_SOURCE={:032x}", xxhash_rust::xxh3::xxh3_128(&source));
    fs::write(out.join("source.tar"), source)?;

    println!("cargo::rustc-env=BUILT_TARGET={}", env::var("TARGET")?);
    let mut compiler = cc::Build::new().pic(true).try_get_compiler()?.to_command();
    if !compiler.args(["-shared", "src/wrap/unlock.c", "-o"]).arg(out.join("unlock.so")).status()?.success() {
        return Err("src/wrap/unlock.c did not compile".into());
    }

    // Cargo can name no executable `c++`. A link that is already there is fine.
    for name in include!("../src/links.in") {
        let _ = std::os::unix::fs::symlink("llvm-vulkan", profile.join(name));
    }
    Ok(())
}
