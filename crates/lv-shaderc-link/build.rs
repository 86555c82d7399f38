//! Names each of shaderc's static dependencies that this system has.

use std::env;
use std::path::PathBuf;

/// In link order: an archive comes before those it needs.
const ARCHIVES: [&str; 8] = [
    "SPIRV",
    "glslang",
    "MachineIndependent",
    "OSDependent",
    "OGLCompiler",
    "GenericCodeGen",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

fn main() {
    println!("cargo::rerun-if-env-changed=SHADERC_LIB_DIR");
    println!("cargo::rerun-if-env-changed=VULKAN_SDK");
    let folders = [
        env::var_os("SHADERC_LIB_DIR").map(PathBuf::from),
        env::var_os("VULKAN_SDK").map(|sdk| PathBuf::from(sdk).join("lib")),
        Some(format!("/usr/lib/{}-linux-gnu", env::consts::ARCH).into()),
        Some("/usr/lib64".into()),
        Some("/usr/lib".into()),
    ];
    let Some(folder) =
        folders.into_iter().flatten().find(|folder| folder.join("libshaderc_combined.a").exists())
    else {
        return;
    };
    println!("cargo::rustc-link-search=native={}", folder.display());
    for archive in ARCHIVES.iter().filter(|archive| folder.join(format!("lib{archive}.a")).exists()) {
        println!("cargo::rustc-link-lib=static:-bundle={archive}");
    }
    println!("cargo::rustc-link-lib=stdc++");
}
