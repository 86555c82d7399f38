//! What the caller chooses.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::thread;

use lv_settings::{DeviceKind, Settings, Simulation};

use crate::device_info::DeviceType;

/// The part of the [`Settings`] that the runtime takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// `LV_DEVICE`.
    pub device: DeviceKind,
    /// `LV_DEVICE_NAME`: part of the device's name, in any case.
    pub device_name: Option<String>,
    /// `LV_MEMORY_LIMIT_BYTES`: the most that all buffers on the device may hold together.
    pub memory_limit_bytes: u64,
    /// `LV_FAST_PATHS`: whether kernels may use more than their baseline shaders.
    pub fast_paths: bool,
    /// `LV_TIMESTAMPS`: whether to measure time on the device.
    pub timestamps: bool,
    /// Whether to count the invocations with work in each step. The host then waits for most steps.
    pub counts_work: bool,
    /// `LV_SHADER_DIR`: where to load `.spv` files from, in place of the embedded ones.
    pub shader_dir: Option<PathBuf>,
    /// `LV_VALIDATION`: requires the Khronos validation layer, with its synchronization checks.
    pub validation: bool,
    /// `LV_THREADS`: the most threads that may compile pipelines, the caller's among them.
    pub threads: usize,
    /// Where compiled pipelines are kept between processes.
    pub cache_folder: Option<PathBuf>,
    /// Conditions to simulate, for tests.
    pub simulation: Simulation,
}

impl From<&Settings> for Config {
    fn from(settings: &Settings) -> Self {
        Self {
            device: settings.device,
            device_name: settings.device_name.clone(),
            memory_limit_bytes: settings.memory_limit_bytes,
            fast_paths: settings.fast_paths,
            timestamps: settings.timestamps,
            counts_work: false,
            shader_dir: settings.shader_dir.clone(),
            validation: settings.validation,
            threads: settings.threads.unwrap_or(usize::MAX),
            cache_folder: cache_folder(),
            simulation: settings.test_device,
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}

impl Config {
    /// Whether such a device may be used. Of the [listed](crate::list_devices) devices, the first allowed is.
    pub fn allows(&self, name: &str, device_type: DeviceType) -> bool {
        let software = device_type == DeviceType::Software;
        let right_kind = match self.device {
            DeviceKind::Any => true,
            DeviceKind::Gpu => !software,
            DeviceKind::Cpu => software,
        };
        right_kind
            && self.device_name.as_ref().is_none_or(|part| name.to_lowercase().contains(&part.to_lowercase()))
    }

    /// Whether both can be served by one open device. The other fields apply per job.
    pub(crate) fn opens_same_device(&self, other: &Self) -> bool {
        self.device == other.device
            && self.device_name == other.device_name
            && self.shader_dir == other.shader_dir
            && self.validation == other.validation
            && self.cache_folder == other.cache_folder
            && self.simulation == other.simulation
    }
}

/// The user's cache folder for this project: `llvm-vulkan` in `$XDG_CACHE_HOME` or `~/.cache`.
pub fn cache_folder() -> Option<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let base = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")))?;
    Some(base.join("llvm-vulkan"))
}

/// The cores that this process may use. Asking takes longer than a small dispatch, so it is done once.
pub(crate) fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get))
}
