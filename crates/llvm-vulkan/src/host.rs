//! Asking a compiler which LLVM it has.

use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::files::Fingerprint;
use crate::memo::{can_remember, remembered};
use crate::output::{Missing, NoPlugin};
use crate::tools::{
    LLVM_BIN, LLVM_VERSION, Tool, joined, major, on_path, output_of, poses, variable, version_in,
};
use crate::wrap::unlock::loadable;
use crate::wrap::wrapper::IS_WRAPPED;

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
            _ => bail!(NoPlugin(format!(
                "{} is neither clang nor flang ({}), so it cannot load an LLVM plugin: configure the build \
                 with clang-{}, or use `--tier off`",
                name.display(),
                banner.as_ref().map_or_else(ToString::to_string, |_| format!("it is \"{title}\"")),
                major(LLVM_VERSION),
            ))),
        };
        let llvm = version_in(title).unwrap_or("unknown");
        Ok(Self { llvm: llvm.to_owned(), path, dialect })
    }

    /// The triple that a driver compiles for unless it is told another.
    pub fn default_target(&self) -> Result<Option<String>> {
        Ok(banner(&self.path)?.lines().find_map(|line| line.strip_prefix("Target: ")).map(str::to_owned))
    }

    /// The folder of its real executable, which tells one build of LLVM from another.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(which::which(&self.path).ok()?.canonicalize().ok()?.parent()?.to_owned())
    }

    /// What the host says if it cannot load this plugin, as when its LLVM was built in another way.
    /// Trying takes a compile, so a host is trusted where a success cannot be remembered.
    pub fn refusal_of(&self, plugin: &Path) -> Option<String> {
        let path = which::which(&self.path).ok().filter(|path| is_binary(path) && can_remember())?;
        let mut command = Command::new(&path);
        let (arguments, load) = match self.dialect {
            Dialect::Clang => ("--driver-mode=gcc -xc -S -emit-llvm", joined("-fpass-plugin=", plugin)),
            Dialect::Flang => ("-xf95 -S -emit-llvm", joined("-fpass-plugin=", plugin)),
            Dialect::Rustc => (
                "--crate-type=lib --emit=llvm-ir",
                joined("-Zllvm-plugins=", loadable(&mut command, plugin).ok()?),
            ),
            Dialect::Other => return None,
        };
        let name = plugin.file_name()?.to_string_lossy();
        let ask = || {
            let variables = std::env::vars_os().map(|(variable, _)| variable);
            for setting in variables.filter(|variable| variable.as_encoded_bytes().starts_with(b"LV_")) {
                command.env_remove(setting);
            }
            command.args(arguments.split(' ')).arg(load).args(["-", "-o", "-"]).stdin(Stdio::null());
            // A failure that does not name the plugin is the real compile's to report.
            let output = command.envs([("RUSTC_BOOTSTRAP", "1"), (IS_WRAPPED, "1")]).output();
            let complaint = output.map(|output| String::from_utf8_lossy(&output.stderr).into_owned());
            let mut errors =
                complaint.iter().flat_map(|text| text.lines()).filter_map(|line| line.split_once("error: "));
            match errors.find(|(_, error)| error.starts_with("LLVMVulkan:") || error.contains(&*name)) {
                // The plugin's own cure, which follows a semicolon, is for a checkout.
                Some((_, error)) => bail!("{}", error.split(';').next().unwrap_or(error)),
                None => Ok(String::new()),
            }
        };
        let mut question = Fingerprint::default();
        question.add(plugin.as_os_str().as_encoded_bytes()).add_stamp(plugin).add(&self.llvm);
        question.add(format!("{:?}", variable("RUSTUP_TOOLCHAIN")));
        remembered(&path, &question.finish(), ask).err().map(|refusal| refusal.to_string())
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

/// The executable that a name leads to, past a launcher's link of that name.
fn behind(name: &OsStr) -> Result<PathBuf, Missing> {
    let path = Path::new(name);
    let found = match path.file_name() {
        Some(bare) if bare == name || poses(path) => on_path(bare),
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
