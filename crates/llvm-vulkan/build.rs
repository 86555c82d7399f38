//! Tells the command which LLVM and which plugin it belongs with, and links LLVM into the builder alone.

use std::env;
use std::error::Error;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/links.in");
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

    // Cargo can name no executable `c++`. A link that is already there is fine.
    for name in include!("src/links.in") {
        let _ = std::os::unix::fs::symlink("llvm-vulkan", profile.join(name));
    }
    Ok(())
}
