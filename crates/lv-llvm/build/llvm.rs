//! Which LLVM the build is for, and what its headers offer.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::{Result, output, setting};

/// The versions that have a Cargo feature. The default comes last, so that any other wins over it.
pub const MAJORS: [u32; 5] = [20, 21, 23, 24, 22];
const OLDEST: u32 = 20;

pub struct Llvm {
    pub config: PathBuf,
    pub major: u32,
    pub version: String,
    pub abi_breaking_checks: bool,
    /// The size of `PassPluginLibraryInfo`, in pointers. The shim asserts it.
    pub plugin_info_words: usize,
    /// Macros that tell the shim what the headers offer.
    pub probes: Vec<String>,
}

impl Llvm {
    pub fn find() -> Result<Self> {
        let enabled = |major: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some();
        let major = MAJORS.into_iter().find(enabled).ok_or("enable one of the features llvm20 to llvm24")?;
        let config = locate(major)?;
        let include = PathBuf::from(output(Command::new(&config).arg("--includedir"))?);
        let header = |name: &str| {
            let path = include.join("llvm").join(name);
            fs::read_to_string(&path).map_err(|error| {
                format!("cannot read {}: {error}; install LLVM's headers (llvm-{major}-dev)", path.display())
            })
        };

        let version = output(Command::new(&config).arg("--version"))?;
        let found: u32 = version.split('.').next().unwrap_or_default().parse()?;
        if found != major {
            let cure = if found < OLDEST {
                format!("LLVM {OLDEST} is the oldest that is supported")
            } else {
                format!("build with `--features llvm{found}` or scripts/build")
            };
            let config = config.display();
            return Err(format!(
                "{config} is LLVM {version}, but the feature llvm{major} is selected: {cure}; \
                 LLVM_CONFIG names the llvm-config to use"
            )
            .into());
        }
        println!("cargo::rerun-if-changed={}", include.join("llvm/Config/llvm-config.h").display());

        let plugin = header("Plugins/PassPlugin.h").or_else(|_| header("Passes/PassPlugin.h"))?;
        let plugin_info_words = 3 + callbacks_in_plugin_info(&plugin);
        let mut probes = vec![format!("-DLV_PLUGIN_INFO_WORDS={plugin_info_words}")];
        for (name, file, evidence) in [
            ("LV_HAS_OPTIONAL_PASS_MIXIN", "IR/PassManager.h", "OptionalPassInfoMixin"),
            ("LV_HAS_SPLIT_BRANCH", "IR/Instruction.def", "UncondBr"),
            ("LV_HAS_BYTE_TYPE", "IR/Type.h", "ByteTyID"),
        ] {
            probes.push(format!("-D{name}={}", u8::from(header(file)?.contains(evidence))));
        }
        let abi_breaking_checks =
            header("Config/abi-breaking.h")?.contains("#define LLVM_ENABLE_ABI_BREAKING_CHECKS 1");
        Ok(Self { config, major, version, abi_breaking_checks, plugin_info_words, probes })
    }

    pub fn query(&self, option: &str) -> Result<String> {
        output(Command::new(&self.config).arg(option))
    }
}

fn locate(major: u32) -> Result<PathBuf> {
    if let Some(config) = setting("LLVM_CONFIG") {
        return Ok(config.into());
    }
    if let Some(cmake_dir) = setting("LLVM_DIR") {
        let mut candidates = Path::new(&cmake_dir).ancestors().take(4).map(|dir| dir.join("bin/llvm-config"));
        let found = candidates.find(|config| config.is_file());
        return Ok(found.ok_or(format!("no bin/llvm-config above LLVM_DIR={cmake_dir}; set LLVM_CONFIG"))?);
    }
    let names = [format!("llvm-config-{major}"), format!("llvm-config{major}"), "llvm-config".to_owned()];
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = names.iter().flat_map(|name| env::split_paths(&path).map(move |dir| dir.join(name)));
    let missing = format!("LLVM {major} was not found: install llvm-{major}-dev, or set LLVM_CONFIG");
    Ok(candidates.find(|config| config.is_file()).ok_or(missing)?)
}

fn callbacks_in_plugin_info(header: &str) -> usize {
    let lines = header.lines().skip_while(|line| !line.starts_with("struct PassPluginLibraryInfo"));
    lines.take_while(|line| !line.starts_with("};")).filter(|line| line.contains(" (*")).count()
}
