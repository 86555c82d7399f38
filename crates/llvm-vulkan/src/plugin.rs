//! The plugins: the one that came with the command, and those that `add-llvm` built for other LLVMs.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use lv_file::PendingFile;

use crate::data::{self, Content, Store, User};
use crate::files::{self, Fingerprint};
use crate::host::{Dialect, Host};
use crate::install::{self, Embedded};
use crate::memo::remembered;
use crate::tools::{LLVM_VERSION, major};

/// The versions of LLVM that the plugin has a Cargo feature for.
pub const MAJORS: RangeInclusive<u32> = 20..=24;

/// What to add to a message about building the plugin for LLVM `major`.
pub fn caveat(major: &str) -> &'static str {
    if major == "24" { ". The plugin has never been compiled for LLVM 24, so that may fail" } else { "" }
}
const FILE: &str = "LLVMVulkan.so";

/// A plugin to hand to a host.
pub struct Plugin {
    path: PathBuf,
    /// The file that changes when the plugin does: itself, or the executable that it was unpacked from.
    origin: PathBuf,
}

impl Plugin {
    /// Looks beside the executable, as in Cargo's output folder, then in a package's `lib`.
    /// Failing both, unpacks the embedded copy.
    pub fn own(embedded: Embedded) -> Result<Self> {
        let executable = install::executable()?;
        let packaged = executable.ancestors().nth(2).map(|prefix| prefix.join("lib").join(FILE));
        let mut candidates = [executable.with_file_name("libllvm_vulkan.so")].into_iter().chain(packaged);
        if let Some(path) = candidates.find(|path| path.is_file()) {
            return Ok(Self { origin: path.clone(), path });
        }
        let hash = remembered(&executable, "plugin", || Ok(hash_of(embedded.plugin)))?;
        Ok(Self { path: store(&hash, &executable, || Ok(embedded.plugin.into()))?, origin: executable })
    }

    /// The plugin for the host's LLVM.
    pub fn for_host(embedded: Embedded, host: &Host) -> Result<Self> {
        if major(&host.llvm) == major(LLVM_VERSION) {
            return Self::own(embedded);
        }
        let path = added(&host.llvm).ok_or_else(|| missing(host))?;
        keep_added(&Store::for_data()?)?;
        let mut plugin = Self { origin: path.clone(), path };
        if !data::can_run_code(&plugin.path) {
            plugin.path = plugin.stored()?;
        }
        Ok(plugin)
    }

    /// Its path, for a build to record. An unpacked plugin then stays for as long as the command is installed.
    pub fn lasting_path(&self) -> Result<&Path> {
        if self.path != self.origin {
            Store::for_code()?.keep(Content::Plugins, &self.hash()?, User::Installation(&self.origin));
        }
        Ok(&self.path)
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that changes when the plugin does.
    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// A hash of its content.
    pub fn hash(&self) -> Result<String> {
        hash_of_file(&self.path)
    }

    /// A path to the same content that no other content, and no other `recipe`, ever has.
    pub fn named_after(&self, recipe: &str) -> Result<PathBuf> {
        let link = self.stored()?.with_file_name(format!("LLVMVulkan-{recipe}.so"));
        install::link(Path::new(FILE), &link)?;
        Ok(link)
    }

    fn stored(&self) -> Result<PathBuf> {
        store(&self.hash()?, &self.origin, || Ok(files::read(&self.path)?.into()))
    }
}

/// Whether there is a plugin for this version of LLVM.
pub fn exists_for(llvm: &str) -> bool {
    major(llvm) == major(LLVM_VERSION) || added(llvm).is_some()
}

/// Where `add-llvm` puts a plugin. It belongs with this command's source, whose settings it must know.
pub fn added_path(llvm: &str) -> Result<PathBuf> {
    let folder = Store::for_data()?.folder(Content::Added, install::SOURCE);
    Ok(folder.join(format!("llvm{}", major(llvm))).join(FILE))
}

/// The folder for what `add-llvm` makes, which stays until this command is replaced.
pub fn keep_added(store: &Store) -> Result<PathBuf> {
    Ok(store.keep(Content::Added, install::SOURCE, User::Version(&install::executable()?)))
}

/// The plugin that was added for this version of LLVM.
pub fn added(llvm: &str) -> Option<PathBuf> {
    added_path(llvm).ok().filter(|path| path.is_file())
}

/// Writes a plugin so that not even a power cut leaves a part of it.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    (PendingFile::holding(path, content).and_then(PendingFile::synced).and_then(PendingFile::commit))
        .with_context(|| files::unwritable(path))
        .context("cannot unpack the plugin (XDG_DATA_HOME picks another place)")
}

/// The cure for a host that has no plugin.
pub fn cure(host: &Host) -> String {
    let (theirs, ours) = (major(&host.llvm), major(LLVM_VERSION));
    let switch = match host.dialect {
        Dialect::Rustc => format!("pick a Rust toolchain with LLVM {ours} (see `rustc -vV`)"),
        _ => format!("use LLVM {ours}'s tools"),
    };
    if !theirs.parse().is_ok_and(|theirs| MAJORS.contains(&theirs)) {
        return format!("{switch}, since only LLVM {} to {} can have a plugin", MAJORS.start(), MAJORS.end());
    }
    let beside = host.path.canonicalize().map(|real| real.with_file_name("llvm-config"));
    let cure = match beside.ok().filter(|config| host.dialect != Dialect::Rustc && config.is_file()) {
        Some(config) => format!("add one with `llvm-vulkan add-llvm {}`", files::quoted(&config)),
        None => format!(
            "add one with `llvm-vulkan add-llvm llvm-config-{theirs}`, which needs that LLVM's headers \
             (on Debian, llvm-{theirs}-dev), or {switch}"
        ),
    };
    cure + caveat(theirs)
}

fn missing(host: &Host) -> anyhow::Error {
    anyhow!("{} uses LLVM {}, for which there is no plugin: {}", host.path.display(), host.llvm, cure(host))
}

/// The stored plugin with this hash, written anew if it is missing or damaged.
fn store(hash: &str, origin: &Path, content: impl FnOnce() -> Result<Cow<'static, [u8]>>) -> Result<PathBuf> {
    let path = Store::for_code()?.keep(Content::Plugins, hash, User::Version(origin)).join(FILE);
    if !hash_of_file(&path).is_ok_and(|present| present == hash) {
        write(&path, &content()?)?;
    }
    Ok(path)
}

fn hash_of_file(path: &Path) -> Result<String> {
    remembered(path, "hash", || Ok(hash_of(&files::read(path)?)))
}

fn hash_of(content: &[u8]) -> String {
    Fingerprint::default().add(content).finish()
}
