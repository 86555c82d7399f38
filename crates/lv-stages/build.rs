//! Compiles the shim, and tells executables how to link the LLVM that it was compiled against.

use std::error::Error;
use std::process::Command;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shim");
    let mut shim = cc::Build::new();
    shim.cpp(true).file("shim/stages.cpp").opt_level(1).debug(false).warnings(false);
    shim.flags(llvm_config("--cxxflags")?.split_whitespace()).flag("-fno-rtti").try_compile("lv_stages")?;

    let folder = std::env::var("DEP_LV_LLVM_LIBDIR")?;
    let mut arguments = vec![format!("-L{folder}"), format!("-Wl,-rpath,{folder}")];
    // Our passes refer to LLVM weakly, which alone pulls nothing from a static library.
    let (libraries, system) = (llvm_config("--libs")?, llvm_config("--system-libs")?);
    let words = format!("-Wl,--whole-archive {libraries} -Wl,--no-whole-archive {system} -lstdc++");
    arguments.extend(words.split_whitespace().map(String::from));
    println!("cargo::metadata=link_args={}", arguments.join("\x1f"));
    // These reach only this package's own tests and examples.
    for argument in arguments {
        println!("cargo::rustc-link-arg={argument}");
    }
    Ok(())
}

fn llvm_config(option: &str) -> Result<String, Box<dyn Error>> {
    let output = Command::new(std::env::var("DEP_LV_LLVM_CONFIG")?).arg(option).output()?;
    if !output.status.success() {
        return Err(format!("llvm-config failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
