//! Names this build by all the source that decides what a service is asked and what it answers.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const SOURCES: [&str; 9] = [
    "src/service",
    "../lv-ir/src",
    "../lv-rules",
    "../lv-rewrites",
    "../lv-glsl/src",
    "../lv-settings/src",
    "../lv-vulkan/src",
    "../lv-vulkan/build",
    "../../shaders",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        add(source.as_ref(), &mut hasher)?;
    }
    println!("cargo::rustc-env=LV_BUILD={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|content| content.hash(hasher));
    }
    let mut inside = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // Editors leave hidden files, and links to nowhere.
    inside.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    inside.sort();
    inside.iter().try_for_each(|path| add(path, hasher))
}
