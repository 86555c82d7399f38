//! Generates the headers with the types and functions that Rust shares with the shim.

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config};

use crate::Result;

/// The sources of `bridge.h`, for the pass manager glue.
const BRIDGE: [&str; 5] = [
    "src/bridge.rs",
    "src/hooks.rs",
    "../lv-opt/src/summary.rs",
    "../lv-tier/src/lib.rs",
    "../lv-tier/src/pipeline.rs",
];

/// The sources of `border.h`, for import and export.
const BORDER: [&str; 7] = [
    "src",
    "../lv-ir/src/definition.rs",
    "../lv-ir/src/definition",
    "../lv-ir/src/ids.rs",
    "../lv-ir/src/op.rs",
    "../lv-ir/src/records.rs",
    "../lv-ir/src/traits.rs",
];

/// The sources of `machine.h`, for the code generator.
const MACHINE: [&str; 5] = [
    "src/generate/raw.rs",
    "../lv-codegen/src/host.rs",
    "../lv-x86/src/code.rs",
    "../lv-x86/src/opcodes.rs",
    "../lv-x86/src/registers.rs",
];

/// Writes the headers into `folder`.
pub fn generate(folder: &Path) -> Result<()> {
    let (bridge, mut border) = (files(&BRIDGE)?, files(&BORDER)?);
    // From the crate's root, cbindgen would follow every module.
    border.retain(|file| {
        !bridge.contains(file)
            && !["src/lib.rs", "src/generate.rs", "src/generate"].iter().any(|it| file.starts_with(it))
    });
    write(&bridge, &["lv"], &folder.join("bridge.h"))?;
    write(&files(&MACHINE)?, &["lv", "machine"], &folder.join("machine.h"))?;
    write(&border, &["lv"], &folder.join("border.h"))
}

fn write(files: &[PathBuf], namespaces: &[&str], header: &Path) -> Result<()> {
    let mut config = Config { pragma_once: true, documentation: false, ..Config::default() };
    (config.namespaces, config.no_includes) =
        (Some(namespaces.iter().map(|&it| it.to_owned()).collect()), true);
    config.includes = vec!["shared.h".to_owned()];
    config.macro_expansion.bitflags = true;
    config.structure.associated_constants_in_body = true;
    config.usize_is_size_t = true;
    config.export.exclude = ["Box", "Span", "Text"].map(String::from).into();
    // It crosses only as the parts of a word.
    config.export.include = (namespaces.len() == 1).then(|| "Passing".to_owned()).into_iter().collect();
    let builder = files.iter().fold(Builder::new().with_config(config), Builder::with_src);
    builder.generate()?.write_to_file(header);
    Ok(())
}

fn files(sources: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for source in sources {
        println!("cargo::rerun-if-changed={source}");
        add_files(Path::new(source), &mut files)?;
    }
    files.sort();
    Ok(files)
}

fn add_files(path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    if path.is_file() {
        files.push(path.to_owned());
        return Ok(());
    }
    fs::read_dir(path)?.try_for_each(|entry| add_files(&entry?.path(), files))
}
