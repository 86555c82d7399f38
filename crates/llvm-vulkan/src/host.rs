//! Asking a compiler which LLVM it has.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::memo::remembered;
use crate::output::Missing;
use crate::tools::{LLVM_BIN, LLVM_VERSION, Tool, is_cache, major, on_path, output_of, variable, version_in};

/// A program that can load the plugin.
pub struct Host {
    pub path: PathBuf,
    /// Such as `22.1.8`.
    pub llvm: String,
    pub dialect: Dialect,
}

/// Which command line a host has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Clang,
    Flang,
    Rustc,
    Other,
}

impl Dialect {
    pub fn of(tool: Tool) -> Self {
        match tool {
            Tool::Clang | Tool::ClangXx => Self::Clang,
            Tool::Flang => Self::Flang,
            _ => Self::Other,
        }
    }
}

impl Host {
    /// One of the tools that `Tool::find` gives. Only an executable from elsewhere can have another LLVM;
    /// a script that stands for one is not run to find out.
    pub fn own(path: PathBuf, dialect: Dialect) -> Result<Self> {
        let is_foreign = !path.starts_with(LLVM_BIN) && is_binary(&path);
        let banner = if is_foreign { banner(&path)? } else { String::new() };
        Ok(Self { llvm: version_in(&banner).unwrap_or(LLVM_VERSION).to_owned(), path, dialect })
    }

    /// The clang or flang that a build names.
    pub fn driver(name: &OsStr) -> Result<Self> {
        let path = behind(name)?;
        let banner = banner(&path);
        let title = banner.as_deref().unwrap_or_default().lines().next().unwrap_or_default();
        let dialect = match title.split_once(" version ") {
            Some((product, _)) if product.ends_with("clang") => Dialect::Clang,
            Some((product, _)) if product.contains("flang") => Dialect::Flang,
            _ => bail!(
                "{} is neither clang nor flang ({}), so it cannot load an LLVM plugin: configure the build \
                 with clang-{}, or use `--tier off`",
                name.display(),
                banner.as_ref().map_or_else(ToString::to_string, |_| format!("it is \"{title}\"")),
                major(LLVM_VERSION),
            ),
        };
        let llvm = version_in(title).with_context(|| format!("\"{title}\" names no version of LLVM"))?;
        Ok(Self { llvm: llvm.to_owned(), path, dialect })
    }

    /// The Rust compiler, which may be several words as in `clippy-driver rustc`, and what its `-vV` prints.
    pub fn rustc(words: &[OsString]) -> Result<(Self, String)> {
        let (first, rest) = words.split_first().context("no compiler was named")?;
        let ask = || output_of(Command::new(first).args(rest).arg("-vV"));
        let path = PathBuf::from(rest.last().unwrap_or(first));
        // rustup's Cargo gives the toolchain's own rustc by its path. A bare name may be rustup's proxy.
        let version = if path.is_absolute() && is_binary(&path) {
            remembered(&path, &format!("-vV {:?}", variable("RUSTUP_TOOLCHAIN")), ask)?
        } else {
            ask()?
        };
        let llvm = version_in(&version).unwrap_or("unknown").to_owned();
        Ok((Self { path, llvm, dialect: Dialect::Rustc }, version))
    }
}

/// The executable that a name leads to, past a cache's link of that name.
fn behind(name: &OsStr) -> Result<PathBuf, Missing> {
    let path = Path::new(name);
    let found = match path.file_name() {
        Some(bare) if bare == name || is_cache(path) => on_path(bare),
        _ => path.is_file().then(|| path.to_owned()),
    };
    found.ok_or_else(|| Missing(format!("cannot find the compiler {}", name.display())))
}

fn banner(path: &Path) -> Result<String> {
    answer(path, &["--version"])
}

/// What a tool prints for these arguments. A script may run another tool tomorrow, so it is asked each time.
pub fn answer(path: &Path, arguments: &[&str]) -> Result<String> {
    let ask = || output_of(Command::new(path).args(arguments));
    if is_binary(path) { remembered(path, &arguments.join(" "), ask) } else { ask() }
}

fn is_binary(path: &Path) -> bool {
    let mut magic = [0; 4];
    std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}
