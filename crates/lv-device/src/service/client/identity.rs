//! Which service a compiler uses.
//!
//! A service inherits little from its starter, and what it inherits goes into its socket's name. So no
//! compiler is served under another's driver, device or limits.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io, path};

use lv_settings::Settings;
use rustix::process::{Resource, getpriority_process, getrlimit};

use super::program::{self, Stamped};
use crate::service::BUILD;

/// The settings that decide how a device is opened. The others go with each request.
const SETTINGS: [&str; 5] =
    ["LV_DEVICE", "LV_DEVICE_NAME", "LV_SHADER_DIR", "LV_VALIDATION", "LV_TEST_DEVICE"];

/// The variables that the loader and the drivers read. One that ends in `_` stands for all that begin so.
#[rustfmt::skip]
const DRIVER_VARIABLES: &[&str] = &[
    "HOME", "XDG_CACHE_HOME", "XDG_CONFIG_", "XDG_DATA_", "VK_", "DISABLE_LAYER_", "NODEVICE_SELECT",
    "MESA_", "DRI_", "NIR_", "GALLIUM_", "GALLIVM_", "LP_", "LVP_", "RADV_", "ACO_", "AMD_", "ANV_", "INTEL_", "NVK_",
    "__GL_", "__NV_", "__VK_", "CUDA_VISIBLE_DEVICES",
];

/// These differ from build to build, as under Cargo, and seldom matter. They do not pick a service.
const SEARCH_PATHS: [&str; 2] = ["PATH", "LD_LIBRARY_PATH"];

pub struct Identity {
    /// The socket's name.
    pub name: String,
    pub plugin: &'static Path,
    /// All of the service's variables.
    pub environment: BTreeMap<OsString, OsString>,
}

impl Identity {
    pub fn of(settings: &Settings) -> io::Result<Self> {
        let mut settings = settings.clone();
        settings.shader_dir = settings.shader_dir.map(path::absolute).transpose()?;
        let ours = settings.listing().into_iter().filter(|entry| SETTINGS.contains(&entry.variable));
        let drivers = env::vars_os().filter(|(name, _)| is_for_drivers(name));
        let mut environment: BTreeMap<_, _> = (drivers.map(|(name, value)| anchor(name, value)))
            .chain(ours.map(|entry| (entry.variable.into(), entry.value.into())))
            .collect();
        // The service's two logical devices fill two cores. Lavapipe's workers would then only add a wait to each
        // dispatch, though a test needs them for their races.
        let has_room = [Resource::As, Resource::Data].iter().all(|&limit| getrlimit(limit).current.is_none());
        if lv_cpu::threads::cores() <= 2 && has_room && settings.test_device == Default::default() {
            environment.entry("LP_NUM_THREADS".into()).or_insert("0".into());
        }

        let (plugin, mut hasher) = (program::plugin()?, DefaultHasher::new());
        (BUILD, plugin, &environment, own_loader()).hash(&mut hasher);
        let limits = [Resource::As, Resource::Data, Resource::Cpu, Resource::Fsize];
        (limits.map(|limit| getrlimit(limit).current), getpriority_process(None).ok()).hash(&mut hasher);
        // A service keeps its pipelines, so an edited shader needs a new one.
        settings.shader_dir.iter().for_each(|folder| stamp_files(folder, &mut hasher));

        environment
            .extend(SEARCH_PATHS.iter().filter_map(|&name| Some(anchor(name.into(), env::var_os(name)?))));
        Ok(Self { name: format!("{:016x}", hasher.finish()), plugin: &plugin.path, environment })
    }
}

fn is_for_drivers(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    DRIVER_VARIABLES.iter().any(|&known| name == known || (known.ends_with('_') && name.starts_with(known)))
}

/// Makes the paths in a variable absolute, since the service does not stay in its starter's folder.
fn anchor(name: OsString, value: OsString) -> (OsString, OsString) {
    let holds_paths =
        |name: &str| ["PATH", "_FILES", "_FILENAMES", "_DIR"].iter().any(|end| name.ends_with(end));
    if !name.to_str().is_some_and(holds_paths) {
        return (name, value);
    }
    // The Vulkan loader looks for a bare name in its own folders.
    let absolute = |path: PathBuf| match path.is_relative() && path.exists() {
        true => path::absolute(&path).unwrap_or(path),
        false => path,
    };
    (name, env::join_paths(env::split_paths(&value).map(absolute)).unwrap_or(value))
}

/// The Vulkan loader that `LD_LIBRARY_PATH` brings, if any.
fn own_loader() -> Option<Stamped> {
    let folders = env::var_os("LD_LIBRARY_PATH")?;
    env::split_paths(&folders).find_map(|folder| Stamped::new(&folder.join("libvulkan.so.1")))
}

fn stamp_files(folder: &Path, hasher: &mut DefaultHasher) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        match entry.file_type() {
            Ok(kind) if kind.is_dir() => stamp_files(&entry.path(), hasher),
            _ => Stamped::new(&entry.path()).hash(hasher),
        }
    }
}
