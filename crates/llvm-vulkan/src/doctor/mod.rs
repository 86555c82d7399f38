//! `doctor`: what is installed, whether it fits together, and whether it works.

mod hosts;
mod self_test;

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use lv_device::calibration::Calibration;
use lv_settings::{BackendChoice, Settings};
use lv_vulkan::{DeviceInfo, list_devices};
use serde_json::{Value, json};

use crate::install::Embedded;
use crate::output::print;
use crate::plugin::{self, Plugin};
use crate::tools::{LLVM_BIN, LLVM_VERSION};
use hosts::Finding;

struct Diagnosis {
    plugin: Option<PathBuf>,
    hosts: Vec<Finding>,
    devices: Result<Vec<DeviceInfo>, String>,
    /// The stored calibration in words, or why it cannot be read.
    calibration: Option<String>,
    settings: Option<Settings>,
    /// For each backend, the device that passed, or why the test failed.
    self_tests: Vec<(BackendChoice, Result<String, String>)>,
    /// What keeps the command from working as configured. A host or device that one can do without is none.
    problems: Vec<String>,
}

/// Prints the report, and fails if it has problems.
pub fn run(embedded: Embedded, json: bool) -> Result<()> {
    let report = Diagnosis::gather(embedded);
    print(if json { format!("{:#}\n", report.to_json()) } else { report.to_text()? })?;
    ensure!(report.problems.is_empty(), "{}", report.problems.join("\n"));
    Ok(())
}

impl Diagnosis {
    fn gather(embedded: Embedded) -> Self {
        let mut problems = Vec::new();
        let plugin = Plugin::own(embedded).map_err(|error| problems.push(format!("{error:#}"))).ok();
        let plugin = plugin.map(|plugin| plugin.path().to_owned());
        let settings = Settings::from_env().map_err(|error| problems.push(error.to_string())).ok();
        let hosts = hosts::survey(embedded);
        let devices = list_devices().map_err(|error| error.to_string());
        let calibration = match Calibration::load() {
            Ok(stored) => stored.map(|stored| stored.to_string()),
            Err(error) => {
                if settings.as_ref().is_some_and(|settings| settings.backend == BackendChoice::Auto) {
                    problems.push(error.to_string());
                }
                Some(error.to_string())
            }
        };
        let mut self_tests = Vec::new();
        if let (Some(_), Some(settings)) = (&plugin, &settings) {
            let has_device = devices.as_ref().is_ok_and(|devices| !devices.is_empty());
            let needs_device = settings.backend == BackendChoice::Vulkan;
            let vulkan = (has_device || needs_device).then_some(BackendChoice::Vulkan);
            for backend in [BackendChoice::Cpu].into_iter().chain(vulkan) {
                let outcome = self_test::run(&hosts, embedded, backend).map_err(|error| format!("{error:#}"));
                if let (Err(error), true) = (&outcome, backend == BackendChoice::Cpu || needs_device) {
                    problems.push(format!("the self-test with LV_BACKEND={backend} failed: {error}"));
                }
                self_tests.push((backend, outcome));
            }
        }
        Self { plugin, hosts, devices, calibration, settings, self_tests, problems }
    }

    fn to_json(&self) -> Value {
        let hosts = self.hosts.iter().map(|host| {
            let path = host.path.as_ref().map(|path| path.to_string_lossy());
            json!({
                "name": host.name,
                "path": path,
                "llvm": host.host.as_ref().map(|host| &host.llvm),
                "matches": host.advice.is_none(),
                "advice": host.advice,
                "run_by_shell": host.is_shells,
            })
        });
        let settings = self.settings.iter().flat_map(Settings::listing).map(|entry| {
            (entry.variable.to_owned(), json!({ "value": entry.value, "default": entry.is_default }))
        });
        let self_tests = self.self_tests.iter().map(|(backend, outcome)| {
            let (device, error) = (outcome.as_ref().ok(), outcome.as_ref().err());
            (backend.to_string(), json!({ "ok": outcome.is_ok(), "device": device, "error": error }))
        });
        json!({
            "version": 1,
            "llvm_vulkan": env!("CARGO_PKG_VERSION"),
            "llvm": { "version": LLVM_VERSION, "bin": LLVM_BIN },
            "plugin": self.plugin.as_ref().map(|path| path.to_string_lossy()),
            "packaged_plugins": paths_json(packaged_plugins()),
            "added_plugins": paths_json(plugin::all_added()),
            "hosts": hosts.collect::<Value>(),
            "devices": self.devices.iter().flatten().map(device_json).collect::<Value>(),
            "vulkan_error": self.devices.as_ref().err(),
            "calibration": self.calibration,
            "settings": Value::Object(settings.collect()),
            "self_test": Value::Object(self_tests.collect()),
            "problems": self.problems,
            "ok": self.problems.is_empty(),
        })
    }

    fn to_text(&self) -> Result<String> {
        let mut text = format!(
            "llvm-vulkan {}, built for LLVM {LLVM_VERSION} in {LLVM_BIN}\n",
            env!("CARGO_PKG_VERSION")
        );
        if let Some(plugin) = &self.plugin {
            writeln!(text, "plugin: {}", plugin.display())?;
        }
        for (major, path) in packaged_plugins().into_iter().chain(plugin::all_added()) {
            writeln!(text, "plugin for LLVM {major}: {}", path.display())?;
        }
        for (title, is_shells) in
            [("Compilers that this shell runs", true), ("Other tools of the command", false)]
        {
            writeln!(text, "\n{title}")?;
            for host in self.hosts.iter().filter(|host| host.is_shells == is_shells) {
                let found =
                    host.host.as_ref().map(|host| format!("LLVM {}, {}: ", host.llvm, host.path.display()));
                let verdict = host.advice.as_deref().unwrap_or("matches");
                writeln!(text, "  {:<8} {}{verdict}", host.name, found.unwrap_or_default())?;
            }
        }
        text += "\nVulkan devices\n";
        match &self.devices {
            Ok(devices) if !devices.is_empty() => text.extend(devices.iter().map(device_text)),
            Ok(_) => text += "  none; the CPU backend, which is the default, needs none\n",
            Err(error) => {
                writeln!(text, "  none ({error}); the CPU backend, which is the default, needs none")?
            }
        }
        let calibration = self.calibration.as_deref().unwrap_or("none; `llvm-vulkan calibrate` makes one");
        writeln!(text, "\nCalibration, for LV_BACKEND=auto\n  {}", calibration.replace('\n', "\n  "))?;
        text += "\nSettings (* differs from the default)\n";
        for entry in self.settings.iter().flat_map(Settings::listing) {
            writeln!(
                text,
                "{} {}={}",
                if entry.is_default { " " } else { "*" },
                entry.variable,
                entry.value
            )?;
        }
        text += "\nSelf-test\n";
        for (backend, outcome) in &self.self_tests {
            match outcome {
                Ok(device) => writeln!(text, "  {backend:<8} passed on {device}")?,
                Err(error) => writeln!(text, "  {backend:<8} failed: {error}")?,
            }
        }
        Ok(text)
    }
}

fn packaged_plugins() -> Vec<(String, PathBuf)> {
    plugin::MAJORS
        .filter_map(|major| Some((major.to_string(), plugin::packaged(&major.to_string())?)))
        .collect()
}

fn paths_json(paths: Vec<(String, PathBuf)>) -> Value {
    paths.into_iter().map(|(name, path)| (name, path.to_string_lossy().into_owned())).collect()
}

fn device_json(device: &DeviceInfo) -> Value {
    json!({
        "name": device.name,
        "type": device.device_type.to_string(),
        "api_version": device.api_version,
        "memory_bytes": device.memory_bytes,
        "max_buffer_bytes": device.max_buffer_bytes,
        "max_storage_buffers": device.max_storage_buffers,
        "max_group_size": device.max_group_size,
        "max_shared_memory_bytes": device.max_shared_memory_bytes,
        "subgroup_size": device.subgroup_size,
        "subgroup_arithmetic": device.subgroup_arithmetic,
        "int64": device.int64,
        "timestamps": device.timestamps,
        "memory_budget": device.memory_budget,
    })
}

fn device_text(device: &DeviceInfo) -> String {
    let DeviceInfo {
        name, device_type, api_version, max_storage_buffers, max_group_size, subgroup_size, ..
    } = device;
    let (memory, buffer) = (device.memory_bytes >> 20, device.max_buffer_bytes >> 20);
    let shared = device.max_shared_memory_bytes >> 10;
    let [arithmetic, int64, timestamps] = [device.subgroup_arithmetic, device.int64, device.timestamps]
        .map(|has| if has { "yes" } else { "no" });
    format!(
        "  {name}: {device_type}, Vulkan {api_version}\n    \
         {memory} MiB of memory, {max_storage_buffers} buffers of up to {buffer} MiB, \
         workgroups of {max_group_size} with {shared} KiB\n    \
         subgroups of {subgroup_size}, subgroup arithmetic: {arithmetic}, 64-bit integers: {int64}, \
         timestamps: {timestamps}\n"
    )
}
