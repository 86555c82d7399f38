//! Having rustc take `-Z` options, one of which loads the plugin.
//!
//! `RUSTC_BOOTSTRAP` would do that, but also compiles the crate as a nightly compiler does. So `unlock.c`
//! shows it to rustc only while that checks its options.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::build_script::SHELL;
use crate::data::{Content, Store};
use crate::files::{self, Fingerprint, quoted};
use crate::install;
use crate::memo::remembered;
use crate::tools::{command_of, output_of, variable};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/unlock.so"));
const FILE: &str = "libllvm_vulkan_unlock.so";
/// The check is rustc's first read today. Other versions may read the variable before it.
const MOST_READS: u32 = 4;

/// What unlocks one compiler.
pub struct Unlocker {
    library: PathBuf,
    reads: String,
    help: String,
}

impl Unlocker {
    /// `version` is what `-vV` prints. `out_dir` holds the library if the data folder cannot.
    pub fn for_compiler(compiler: &[OsString], version: &str, out_dir: Option<&Path>) -> Result<Self> {
        let write = |folder: &Path| {
            ensure!(
                !folder.as_os_str().as_encoded_bytes().contains(&b':'),
                "rustc cannot preload a library from {}: set XDG_DATA_HOME to a folder without a colon",
                folder.display()
            );
            files::write_if_changed(&folder.join(FILE), LIBRARY).map(|()| folder.join(FILE))
        };
        let library =
            (Store::for_code().and_then(|store| write(&store.own(Content::Cargo)?))).or_else(|error| {
                out_dir.and_then(|folder| write(&std::path::absolute(folder).ok()?).ok()).ok_or(error)
            })?;
        let mut unlocker = Self { library, reads: String::new(), help: String::new() };
        let question = format!("-Zhelp {compiler:?} {version}");
        let answer = remembered(&install::executable()?, &question, || unlocker.try_on(compiler))?;
        let (reads, help) = answer.split_once('\n').unwrap_or_default();
        Ok(Self { reads: reads.to_owned(), help: help.to_owned(), ..unlocker })
    }

    /// The fewest reads that get `-Zhelp` past the check, on a line before what that prints.
    fn try_on(&mut self, compiler: &[OsString]) -> Result<String> {
        let mut outcome = Ok(String::new());
        for reads in 1..=MOST_READS {
            self.reads = reads.to_string();
            // So the answer holds whatever the variable is next time.
            let mut command = command_of(compiler.iter())?;
            self.unlock(command.arg("-Zhelp").env("RUSTC_BOOTSTRAP", "-1"))?;
            outcome = output_of(&mut command).map(|help| format!("{reads}\n{help}"));
            if outcome.is_ok() {
                break;
            }
        }
        outcome.context(
            "this rustc cannot be made to load a plugin: pick another toolchain, or use `--tier off`",
        )
    }

    /// Makes the command's rustc take `-Z` options.
    pub fn unlock(&self, command: &mut Command) -> Result<()> {
        let theirs = variable("LD_PRELOAD");
        let preload: Vec<_> = theirs.iter().cloned().chain([loadable(command, &self.library)?]).collect();
        command.env("LD_PRELOAD", preload.join(":".as_ref()));
        command.env("LLVM_VULKAN_UNLOCKED_READS", &self.reads);
        command.envs(theirs.map(|list| ("LLVM_VULKAN_PRELOAD", list)));
        Ok(())
    }

    /// A script to give a cache in the compiler's place, since sccache drops `LD_PRELOAD`.
    pub fn stand_in(&self, compiler: &[OsString], version: &str) -> Result<OsString> {
        // sccache knows a compiler by its path, and would go around one that takes rustup's `+toolchain`.
        let words: Vec<String> = compiler.iter().map(quoted).collect();
        let folder = Fingerprint::default().add(words.join(" ")).add(version).finish();
        let path = self.library.with_file_name(folder).join("rustc");
        let library = quoted(loadable(&mut Command::new(&path), &self.library)?);
        let run = format!("LD_PRELOAD={library} exec {} \"$@\"", words.join(" "));
        files::write_script(&path, &format!("#!{SHELL} -p\n[[ $1 != +* ]] && {run}\n"))?;
        Ok(path.into())
    }

    /// Whether the compiler has this `-Z` option.
    pub fn knows(&self, name: &str) -> bool {
        self.help.contains(&format!(" {name}="))
    }
}

/// A library's name for a list that is split at spaces and commas. Such a folder goes on the loader's path.
pub fn loadable(command: &mut Command, library: &Path) -> Result<OsString> {
    let is_split = library.to_string_lossy().contains(|letter: char| letter.is_whitespace() || letter == ',');
    let (true, Some(folder), Some(name)) = (is_split, library.parent(), library.file_name()) else {
        return Ok(library.into());
    };
    let set = command.get_envs().find_map(|(name, value)| value.filter(|_| name == "LD_LIBRARY_PATH"));
    let present = set.map(OsString::from).or_else(|| variable("LD_LIBRARY_PATH"));
    let folders = [folder.to_owned()].into_iter().chain(present.iter().flat_map(std::env::split_paths));
    let folders = std::env::join_paths(folders)
        .with_context(|| format!("rustc cannot load {}: move it to a plainer path", library.display()))?;
    command.env("LD_LIBRARY_PATH", folders);
    Ok(name.into())
}
