//! The plugins: the command's own, those that its archive has for other LLVMs, and those that `add-llvm` built.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lv_file::PendingFile;
use lv_tier::flags;

use crate::data::{self, Content, Store, User};
use crate::files::{self, Fingerprint};
use crate::host::{Dialect, Host};
use crate::install::{self, Embedded};
use crate::memo::remembered;
use crate::output::NoPlugin;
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
        let packaged = package_libraries().map(|folder| folder.join(FILE));
        let mut candidates = [executable.with_file_name("libllvm_vulkan.so")].into_iter().chain(packaged);
        if let Some(path) = candidates.find(|path| path.is_file()) {
            return Ok(Self { origin: path.clone(), path });
        }
        let hash = remembered(&executable, "plugin", || Ok(hash_of(embedded.plugin)))?;
        Ok(Self { path: store(&hash, &executable, || Ok(embedded.plugin.into()))?, origin: executable })
    }

    /// The plugin for the host's LLVM: one that was built for that very build of it, or else for its version.
    pub fn for_host(embedded: Embedded, host: &Host) -> Result<Self> {
        let path = match added_for_build(host) {
            Some(path) => path,
            None if major(&host.llvm) == major(LLVM_VERSION) => return Self::own(embedded),
            None => match (packaged(&host.llvm), added(&host.llvm)) {
                (Some(path), _) => return Ok(Self { origin: path.clone(), path }),
                (None, Some(path)) => path,
                (None, None) => {
                    let (name, llvm, cure) = (host.path.display(), &host.llvm, cure(host));
                    bail!(NoPlugin(format!("{name} uses LLVM {llvm}, for which there is no plugin: {cure}")))
                }
            },
        };
        keep_added(&Store::for_data()?)?;
        let mut plugin = Self { origin: path.clone(), path };
        if !data::can_run_code(&plugin.path) {
            plugin.path = plugin.stored()?;
        }
        Ok(plugin)
    }

    /// The same, once the host has shown that it can load it.
    pub fn tried_in(embedded: Embedded, host: &Host) -> Result<Self> {
        let plugin = Self::for_host(embedded, host)?;
        let Some(refusal) = host.refusal_of(&plugin.path) else { return Ok(plugin) };
        let cure = match config_beside(host) {
            Some(config) => format!("add one with `llvm-vulkan add-llvm {}`", files::quoted(config)),
            None => "use another build of the compiler, or `--tier off`".to_owned(),
        };
        bail!(NoPlugin(format!("{} cannot load the plugin ({refusal}): {cure}", host.path.display())))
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
        let link = self.stored()?.with_file_name(flags::plugin_name_for(recipe));
        install::link(Path::new(FILE), &link)?;
        Ok(link)
    }

    fn stored(&self) -> Result<PathBuf> {
        store(&self.hash()?, &self.origin, || Ok(files::read(&self.path)?.into()))
    }
}

/// Whether there is a plugin for this version of LLVM.
pub fn exists_for(llvm: &str) -> bool {
    came_with_command(llvm) || added(llvm).is_some()
}

/// Whether the command or its archive has one.
pub fn came_with_command(llvm: &str) -> bool {
    major(llvm) == major(LLVM_VERSION) || packaged(llvm).is_some()
}

fn package_libraries() -> Option<PathBuf> {
    Some(install::executable().ok()?.ancestors().nth(2)?.join("lib"))
}

/// The archive's plugin for this version of LLVM, which is not the command's own.
pub fn packaged(llvm: &str) -> Option<PathBuf> {
    let path = package_libraries()?.join(format!("llvm-vulkan/llvm{}", major(llvm))).join(FILE);
    path.is_file().then_some(path)
}

/// Where `add-llvm` puts a plugin. It belongs with this command's source, whose settings it must know.
/// With `tools`, it serves only the compilers in that folder.
pub fn added_path(llvm: &str, tools: Option<&Path>) -> Result<PathBuf> {
    let folder = Store::for_data()?.folder(Content::Added, install::SOURCE);
    let build = tools.map(|tools| format!("-{}", hash_of(tools.as_os_str().as_encoded_bytes())));
    Ok(folder.join(format!("llvm{}{}", major(llvm), build.unwrap_or_default())).join(FILE))
}

/// Each added plugin: its version of LLVM, with a hash if it is for one build, and its path.
pub fn all_added() -> Vec<(String, PathBuf)> {
    let folder = Store::for_data()
        .ok()
        .and_then(|store| store.folder(Content::Added, install::SOURCE).read_dir().ok());
    let named = |entry: std::fs::DirEntry| {
        Some((entry.file_name().to_str()?.strip_prefix("llvm")?.to_owned(), entry.path().join(FILE)))
    };
    let mut all: Vec<_> = folder.into_iter().flatten().flatten().filter_map(named).collect();
    all.retain(|(_, path)| path.is_file());
    all.sort();
    all
}

/// A file that `add-llvm` writes each time, for outputs that were built plainly to depend on.
pub fn additions() -> Result<PathBuf> {
    let path = keep_added(&Store::for_data()?)?.join("additions");
    // Cargo would take a file that is newer than the build's start for a change.
    if let Ok(file) = std::fs::File::create_new(&path) {
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1))?;
    }
    path.metadata().with_context(|| files::unwritable(&path))?;
    Ok(path)
}

/// The folder for what `add-llvm` makes, which stays until this command is replaced.
pub fn keep_added(store: &Store) -> Result<PathBuf> {
    Ok(store.keep(Content::Added, install::SOURCE, User::Version(&install::executable()?)))
}

fn added(llvm: &str) -> Option<PathBuf> {
    added_path(llvm, None).ok().filter(|path| path.is_file())
}

fn added_for_build(host: &Host) -> Option<PathBuf> {
    added_path(&host.llvm, Some(&host.folder()?)).ok().filter(|path| path.is_file())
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
    let cure = match config_beside(host) {
        Some(config) => format!("add one with `llvm-vulkan add-llvm {}`", files::quoted(&config)),
        None => format!(
            "add one with `llvm-vulkan add-llvm llvm-config-{theirs}`, which needs that LLVM's headers \
             (on Debian, llvm-{theirs}-dev), or {switch}"
        ),
    };
    cure + caveat(theirs)
}

fn config_beside(host: &Host) -> Option<PathBuf> {
    Some(host.folder()?.join("llvm-config"))
        .filter(|config| host.dialect != Dialect::Rustc && config.is_file())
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
