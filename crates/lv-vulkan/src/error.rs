//! What can go wrong, in words for the person who ran the compiler.

use std::path::PathBuf;

/// The result of anything that touches Vulkan.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure of the Vulkan backend. Each message is one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The loader library is missing.
    #[error("cannot load the Vulkan loader ({0}); install it (Debian: libvulkan1), or set LV_BACKEND=cpu")]
    NoLoader(String),
    /// The loader found no driver, or no device that can compute.
    #[error(
        "no Vulkan driver offers a Vulkan 1.1 device that can compute; install one (Debian: \
         mesa-vulkan-drivers), or set LV_BACKEND=cpu"
    )]
    NoDriver,
    /// There are devices, but the settings rule all of them out.
    #[error("no Vulkan device matches {wanted}; found: {found}")]
    NoMatchingDevice {
        /// The settings, as `NAME=value`.
        wanted: String,
        /// The devices that there are.
        found: String,
    },
    /// Validation was asked for, and the layer is missing.
    #[error(
        "LV_VALIDATION=1 needs the layer VK_LAYER_KHRONOS_validation; install it (Debian: \
         vulkan-validationlayers), or unset the variable"
    )]
    NoValidationLayer,
    /// The validation layer reported an error.
    #[error("Vulkan validation failed: {0}")]
    Validation(String),
    /// A Vulkan call failed.
    #[error("the Vulkan call {call} failed with {code}; LV_BACKEND=cpu needs no device")]
    Call {
        /// The function's name.
        call: &'static str,
        /// What it returned.
        code: String,
    },
    /// A Vulkan call failed for want of memory.
    #[error(
        "out of memory: the Vulkan call {call} failed with {code}; free some, lower LV_MEMORY_LIMIT_BYTES, \
         or set LV_BACKEND=cpu"
    )]
    OutOfMemory {
        /// The function's name.
        call: &'static str,
        /// What it returned.
        code: String,
    },
    /// A limit on the process's memory leaves too little for the driver, which might crash.
    #[error(
        "out of memory: Vulkan needs another {} MiB, and `ulimit {option}` leaves {} MiB; raise it, or set \
         LV_BACKEND=cpu",
        needed >> 20,
        left >> 20
    )]
    ProcessLimit {
        /// The shell's name for the limit.
        option: &'static str,
        /// Bytes.
        needed: u64,
        /// Bytes.
        left: u64,
    },
    /// The host's LLVM would take the place of the one that a driver loads, and crash it.
    #[error(
        "{host} links LLVM statically and exports it, which crashes the Vulkan driver of {driver} as it \
         loads its own LLVM; set LV_SERVICE=1 or LV_BACKEND=cpu, or choose another driver with VK_ICD_FILENAMES"
    )]
    StaticLlvm {
        /// The program or library that holds LLVM.
        host: String,
        /// The driver's manifest.
        driver: String,
    },
    /// The device was lost, now or earlier. The next job on the shared device opens it again.
    #[error("the Vulkan device was lost; run again, or set LV_BACKEND=cpu")]
    DeviceLost,
    /// The work does not fit the budget, even alone.
    #[error(
        "this work needs at least {needed} bytes of Vulkan buffers, and LV_MEMORY_LIMIT_BYTES is {limit}; \
         raise it, or set LV_BACKEND=cpu"
    )]
    OverBudget {
        /// Bytes.
        needed: u64,
        /// Bytes.
        limit: u64,
    },
    /// One array is larger than the device can bind.
    #[error(
        "this work needs a buffer of {needed} bytes, and the Vulkan device binds at most {limit}; \
         set LV_BACKEND=cpu"
    )]
    BufferTooLarge {
        /// Bytes.
        needed: u64,
        /// Bytes.
        limit: u64,
    },
    /// The device lacks something that a kernel needs.
    #[error(
        "the Vulkan device {device} lacks {feature}; choose another with LV_DEVICE_NAME, or set LV_BACKEND=cpu"
    )]
    Unsupported {
        /// The device's name.
        device: String,
        /// The feature or limit, as Vulkan names it.
        feature: String,
    },
    /// A file in the shader folder is missing or damaged.
    #[error("cannot use the shader {}: {reason}; rebuild it, or unset LV_SHADER_DIR", path.display())]
    Shader {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// Vulkan was started before a `fork`, and this is the child.
    #[error("Vulkan cannot be used in a process forked after it started; exec first, or set LV_BACKEND=cpu")]
    Forked,
    /// The driver ended a shader's loops before one rule was through.
    #[error(
        "the Vulkan driver ended a shader's loops early; lower LV_CSE_BUCKET_LIMIT, or set LV_BACKEND=cpu"
    )]
    LoopLimit,
    /// A worklist stood still, or took far more steps than its input can need.
    #[error(
        "the Vulkan worklist of the stage '{0}' makes no progress; set LV_BACKEND=cpu, and please report this"
    )]
    NoProgress(&'static str),
    /// A stage needed more rounds than were recorded for it. The solver then starts again; no caller sees this.
    #[doc(hidden)]
    #[error("internal error in the Vulkan backend: a stage was left unfinished")]
    Unfinished,
    /// The device service is wanted, and none runs or can start.
    #[error("cannot start the device service: {0}; with LV_SERVICE=0 the compiler opens the device itself")]
    NoService(String),
    /// The device service failed, or reports a failure of this backend.
    #[error("{0}")]
    Service(String),
    /// A defect in this project.
    #[error("internal error in the Vulkan backend: {0}")]
    Internal(String),
}
