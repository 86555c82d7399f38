//! What the caller chooses.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::DeviceType;

/// Which kinds of device may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// Any device, a discrete GPU first.
    #[default]
    Any,
    /// Hardware only.
    Gpu,
    /// Software devices only.
    Cpu,
}

/// The runtime's settings. It reads no `LV_*` variable itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// `LV_DEVICE`.
    pub device: DeviceChoice,
    /// `LV_DEVICE_NAME`: part of the device's name, in any case.
    pub device_name: Option<String>,
    /// `LV_MEMORY_LIMIT_BYTES`: the most that all buffers on the device may hold together.
    pub memory_limit_bytes: u64,
    /// `LV_FAST_PATHS`: whether kernels may use more than their baseline shaders.
    pub fast_paths: bool,
    /// `LV_TIMESTAMPS`: whether to measure time on the device.
    pub timestamps: bool,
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

impl Default for Config {
    fn default() -> Self {
        Self {
            device: DeviceChoice::Any,
            device_name: None,
            memory_limit_bytes: 512 << 20,
            fast_paths: true,
            timestamps: false,
            shader_dir: None,
            validation: false,
            threads: usize::MAX,
            cache_folder: cache_folder(),
            simulation: Simulation::default(),
        }
    }
}

impl Config {
    /// Whether such a device may be used. Of the [listed](crate::list_devices) devices, the first allowed is.
    pub fn allows(&self, name: &str, device_type: DeviceType) -> bool {
        let software = device_type == DeviceType::Software;
        let right_kind = match self.device {
            DeviceChoice::Any => true,
            DeviceChoice::Gpu => !software,
            DeviceChoice::Cpu => software,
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

/// Makes the device at hand behave like another, or fail, so that tests reach every path.
///
/// It parses from a list such as `discrete,no-int64,lost@12`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Simulation {
    /// `discrete`: goes through staging buffers, and tunes the library's kernels as for a GPU.
    pub discrete: bool,
    /// `no-int64`: leaves `shaderInt64` off.
    pub no_int64: bool,
    /// `memory@N` or `lost@N`: fails one Vulkan call.
    pub fault: Option<Fault>,
}

/// A failure injected in place of one Vulkan call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What the call reports.
    pub kind: FaultKind,
    /// Which of a device's fallible calls, counted from 1 at its start.
    pub call: u64,
}

/// What an injected failure reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// `VK_ERROR_OUT_OF_DEVICE_MEMORY`.
    OutOfMemory,
    /// `VK_ERROR_DEVICE_LOST`.
    DeviceLost,
}

impl FromStr for Simulation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ACCEPTED: &str = "a list of discrete, no-int64, memory@N and lost@N";
        let fault = |kind, call: &str| call.parse().map(|call| Some(Fault { kind, call })).or(Err(ACCEPTED));
        let mut simulation = Self::default();
        for item in text.to_ascii_lowercase().split(',').map(str::trim) {
            match (item, item.split_once('@')) {
                ("", _) => {}
                ("discrete", _) => simulation.discrete = true,
                ("no-int64", _) => simulation.no_int64 = true,
                (_, Some(("memory", call))) => simulation.fault = fault(FaultKind::OutOfMemory, call)?,
                (_, Some(("lost", call))) => simulation.fault = fault(FaultKind::DeviceLost, call)?,
                _ => return Err(ACCEPTED),
            }
        }
        Ok(simulation)
    }
}

impl fmt::Display for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fault = self.fault.map(|Fault { kind, call }| match kind {
            FaultKind::OutOfMemory => format!("memory@{call}"),
            FaultKind::DeviceLost => format!("lost@{call}"),
        });
        let items =
            [self.discrete.then_some("discrete"), self.no_int64.then_some("no-int64"), fault.as_deref()];
        f.write_str(&items.into_iter().flatten().collect::<Vec<_>>().join(","))
    }
}
