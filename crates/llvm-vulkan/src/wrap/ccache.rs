//! A compiler cache that stands in front of us, where it can see neither the plugin nor the settings.
//!
//! It hashes what our `-E` prints. There we add a line marker that names a file after our fingerprint.
//! No such file exists, so the cache also stores no direct-mode entry, which would let it skip asking us.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, bail};

use super::compilation::Compilation;
use crate::data::{Content, Store};
use crate::tools::{Tool, exec, on_path, output_of, variable};
use crate::{files, parent};

const MARKER: &str = "\"/llvm-vulkan/";
/// ccache sets this for whatever it runs.
pub const DISABLE_VARIABLE: &str = "CCACHE_DISABLE";

/// The compiler cache that started us.
pub struct Cache {
    executable: PathBuf,
    is_sccache: bool,
}

impl Cache {
    pub fn in_front() -> Option<Self> {
        let executable = parent::executable()?;
        let name = executable.file_name()?.to_string_lossy().into_owned();
        name.contains("ccache").then(|| Self { is_sccache: name.contains("sccache"), executable })
    }

    /// The preprocessor flags that add the marker.
    pub fn marker_flags(&self, fingerprint: &str) -> Result<[OsString; 2]> {
        let mut text = format!("#line 1 {MARKER}{fingerprint}\"\n");
        // sccache asks for no line markers. Unlike ccache it never compiles this text, where a pragma would warn.
        if self.is_sccache {
            text += &format!("#pragma llvm_vulkan _{fingerprint}\n");
        }
        let name = files::Fingerprint::default().add(&text).finish();
        let header = Store::for_data()?.own(Content::Caches)?.join(name + ".h");
        files::write_if_changed(&header, text.as_bytes())?;
        Ok(["-include".into(), header.into()])
    }

    /// Fails if ccache would store this compile without having seen the marker, and so serve it to any tier.
    pub fn require_marker(&self, compilation: &Compilation) -> Result<()> {
        if self.is_sccache || compilation.preprocesses {
            return Ok(());
        }
        // With `run_second_cpp` off, the input is what our own `-E` printed.
        let is_unmarked = |input: &&String| {
            !std::fs::read(input).is_ok_and(|text| String::from_utf8_lossy(&text).contains(MARKER))
        };
        let lists_headers = compilation.lists_headers
            || ["DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"]
                .into_iter()
                .any(|name| variable(name).is_some());
        let cause = match compilation.past_preprocessing.iter().find(is_unmarked) {
            Some(input) => format!("for {input}, which needs no preprocessor"),
            None if lists_headers && self.is_in_depend_mode() => "in its depend_mode".to_owned(),
            None => return Ok(()),
        };
        bail!(
            "ccache in front of this command cannot tell the tiers apart {cause}: put it behind, as in \
             `llvm-vulkan launch ccache clang`"
        )
    }

    fn is_in_depend_mode(&self) -> bool {
        let words = parent::arguments().unwrap_or_default();
        match words.iter().rev().find_map(|word| word.to_str()?.strip_prefix("depend_mode=")) {
            Some(value) => value == "true",
            None => output_of(Command::new(&self.executable).args(["--get-config", "depend_mode"]))
                .is_ok_and(|value| value.trim() == "true"),
        }
    }
}

/// The cache that a build put before `launch`, as CMake's `RULE_LAUNCH_COMPILE` does. It has taken the
/// compiler's path for a second source, and given up. Behind us it can do its work.
pub fn misplaced() -> Option<PathBuf> {
    if let Some(cache) = Cache::in_front() {
        // sccache's client runs what its server gives up on. The server's own line names no command.
        let is_client = parent::arguments()?.iter().any(|word| word == "launch");
        return (cache.is_sccache && is_client).then_some(cache.executable);
    }
    // ccache becomes the command. All that is left of it is a last variable, which our parent did not have.
    let (name, value) = std::env::vars_os().last()?;
    let is_the_same = |entry: &OsString| entry.as_encoded_bytes().starts_with(DISABLE_VARIABLE.as_bytes());
    let was_ccache =
        name == DISABLE_VARIABLE && value == "1" && !parent::environment()?.iter().any(is_the_same);
    was_ccache.then(|| which::which("ccache").ok())?
}

/// Answers an sccache that takes the bare command for a compiler, and has it preprocess a file to learn which.
/// It stops the build if none answers. Which one does is of no account, since it goes on to give up.
pub fn answer_probe(arguments: &[OsString]) -> Result<()> {
    if arguments.first().is_none_or(|word| word != "-E")
        || !Cache::in_front().is_some_and(|cache| cache.is_sccache)
    {
        return Ok(());
    }
    let compiler = Tool::Clang.find().or_else(|missing| on_path("cc").ok_or(missing))?;
    exec(Command::new(compiler).args(arguments))
}
