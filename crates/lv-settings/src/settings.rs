//! The settings and their defaults.

use std::path::PathBuf;

use crate::simulation::Simulation;
use crate::values::{
    BackendChoice, DeviceKind, GeneratorChoice, HookPoints, ServiceUse, StockPasses, TierChoice, TraceFormat,
};

/// The batch size from which `auto` chooses Vulkan, with neither `LV_MIN_ITEMS` nor a calibration.
pub const DEFAULT_MIN_ITEMS: u64 = 65_536;

/// Everything that a user can configure. Start from [`Settings::from_env`] or [`Settings::default`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// `LV_BACKEND`: where the work runs.
    pub backend: BackendChoice,
    /// `LV_DEVICE`: which kinds of Vulkan device are acceptable.
    pub device: DeviceKind,
    /// `LV_DEVICE_NAME`: part of the device's name, to be matched in any case.
    pub device_name: Option<String>,
    /// `LV_SERVICE`: whether the passes use the device service. The command takes unset for `auto`.
    pub service: Option<ServiceUse>,
    /// `LV_VERIFY`: compare each Vulkan result with the scalar reference, and check all generated code.
    pub verify: bool,
    /// `LV_TRACE`: how each pass run is reported.
    pub trace: TraceFormat,
    /// `LV_TRACE_FILE`: where the trace is appended, in place of standard error.
    pub trace_file: Option<PathBuf>,
    /// `LV_AUTO_INSERT`: where `lv-pipeline` joins the host's pipeline.
    pub auto_insert: HookPoints,
    /// `LV_AUTO_ENABLE`: whether `auto` may choose Vulkan.
    pub auto_enable: bool,
    /// `LV_MIN_ITEMS`: when unset, a stored calibration or else [`DEFAULT_MIN_ITEMS`] decides.
    pub min_items: Option<u64>,
    /// `LV_FOLD_MAX_ROUNDS`: most frontiers folded at the conservative level; 0 turns folding off.
    pub fold_max_rounds: u32,
    /// `LV_CSE_BUCKET_LIMIT`: most distinct keys under one hash; 0 turns merging off.
    pub cse_bucket_limit: u32,
    /// `LV_MEMORY_LIMIT_BYTES`: the budget for Vulkan buffers.
    pub memory_limit_bytes: u64,
    /// `LV_FAST_PATHS`: when off, only baseline shaders run.
    pub fast_paths: bool,
    /// `LV_TIMESTAMPS`: add device times to the trace.
    pub timestamps: bool,
    /// `LV_SHADER_DIR`: load `.spv` files from here, in place of the embedded ones.
    pub shader_dir: Option<PathBuf>,
    /// `LV_VALIDATION`: require the Khronos validation layer, and fail on its errors.
    pub validation: bool,
    /// `LV_CONSERVATIVE`: keep to the conservative level.
    pub conservative: bool,
    /// `LV_THREADS`: most CPU threads to use, at least 1; all cores when unset.
    pub threads: Option<usize>,
    /// `LV_ONLY`: touch only functions whose name matches.
    pub only: Option<String>,
    /// `LV_REWRITE_LIMIT`: stop after so many rewrites.
    pub rewrite_limit: Option<u64>,
    /// `LV_REPLACE`: the stock passes that ours stand in for.
    pub replace: StockPasses,
    /// `LV_TIER`: which pipeline takes the place of the host's.
    pub tier: Option<TierChoice>,
    /// `LV_KEEP_FRAMES`: a tier keeps what a debugger shows: every caller, arguments, and stores to memory.
    pub keep_frames: bool,
    /// `LV_GENERATOR`: whose code generator runs. When unset, the tier decides.
    pub generator: Option<GeneratorChoice>,
    /// `LV_DUMP_DIR`: where each snapshot is saved.
    pub dump_dir: Option<PathBuf>,
    /// The pass parameter `hash-bits`: tests keep only so many bits of each hash, to force collisions.
    pub hash_bits: u32,
    /// `LV_TEST_DEVICE`: tests make the Vulkan device fail, or behave like another.
    pub test_device: Simulation,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            backend: BackendChoice::Cpu,
            device: DeviceKind::Any,
            device_name: None,
            service: None,
            verify: false,
            trace: TraceFormat::Off,
            trace_file: None,
            auto_insert: HookPoints::NONE,
            auto_enable: false,
            min_items: None,
            fold_max_rounds: 64,
            cse_bucket_limit: 64,
            memory_limit_bytes: 512 << 20,
            fast_paths: true,
            timestamps: false,
            shader_dir: None,
            validation: false,
            conservative: false,
            threads: None,
            only: None,
            rewrite_limit: None,
            replace: StockPasses::NONE,
            tier: None,
            keep_frames: false,
            generator: None,
            dump_dir: None,
            hash_bits: 32,
            test_device: Simulation::default(),
        }
    }
}
