//! The stored calibration: a version line, a line per device, and a checksum.
//!
//! A device's line has its kind, its crossovers without and with the service, and its name. Version 1 lacks
//! the second crossover.
//!
//! ```text
//! llvm-vulkan calibration 2
//! discrete 250000 4000 Some GPU
//! software never unknown Some driver
//! checksum 89abcdef
//! ```

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use lv_file::PendingFile;
use lv_vulkan::DeviceType;

use super::crossover::{Calibrated, Calibration, Crossover};
use crate::error::{Error, Result};

const HEADING: &str = "llvm-vulkan calibration ";
const VERSION: u32 = 2;
/// Far more than any machine's devices fill.
const MOST_BYTES: u64 = 1 << 16;

const DEVICE_TYPES: [(DeviceType, &str); 5] = [
    (DeviceType::Discrete, "discrete"),
    (DeviceType::Integrated, "integrated"),
    (DeviceType::Virtual, "virtual"),
    (DeviceType::Other, "other"),
    (DeviceType::Software, "software"),
];

impl Calibration {
    /// Where it is stored: `llvm-vulkan/calibration` in `$XDG_CACHE_HOME` or `~/.cache`.
    pub fn path() -> Option<PathBuf> {
        Some(lv_vulkan::cache_folder()?.join("calibration"))
    }

    /// The stored calibration, if there is one. A damaged or newer file is an error.
    pub fn load() -> Result<Option<Self>> {
        Self::path().map_or(Ok(None), |path| Self::read(&path))
    }

    pub(super) fn read(path: &Path) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        let outcome = match File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)) {
            Ok(_) => Self::decode(&String::from_utf8_lossy(&bytes)).map(Some),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(error) => Err(error.to_string()),
        };
        let cure = "run `llvm-vulkan calibrate`, delete it, or set LV_MIN_ITEMS";
        outcome.map_err(|cause| Error::Calibration { path: path.into(), reason: format!("{cause}; {cure}") })
    }

    /// Replaces the file in one step, so that no compiler ever reads half of it.
    pub(super) fn write(&self, path: &Path) -> Result<()> {
        let pending = PendingFile::holding(path, self.encode().as_bytes());
        pending.and_then(PendingFile::synced).and_then(PendingFile::commit).map_err(|error| {
            Error::Calibration {
                path: path.into(),
                reason: format!("{error}; XDG_CACHE_HOME chooses another folder"),
            }
        })
    }

    pub(super) fn encode(&self) -> String {
        let mut text = format!("{HEADING}{VERSION}\n");
        for Calibrated { name, device_type, crossover, service_crossover } in &self.devices {
            let kind =
                DEVICE_TYPES.iter().find(|known| known.0 == *device_type).map_or("other", |known| known.1);
            let [size, served] = [Some(*crossover), *service_crossover].map(|crossover| match crossover {
                Some(Crossover::From(size)) => size.to_string(),
                Some(Crossover::Never) => "never".into(),
                None => "unknown".into(),
            });
            text += &format!("{kind} {size} {served} {}\n", name.replace(['\r', '\n'], " "));
        }
        format!("{text}{}", checksum_line(&text))
    }

    pub(super) fn decode(text: &str) -> std::result::Result<Self, String> {
        let version = text.lines().next().and_then(|line| line.strip_prefix(HEADING)?.parse::<u32>().ok());
        if let Some(newer) = version.filter(|&version| version > VERSION) {
            return Err(format!("it has format {newer}, newer than this release's {VERSION}"));
        }
        let devices = text
            .split_at_checked(text.len().saturating_sub(checksum_line("").len()))
            .filter(|(body, last)| version > Some(0) && *last == checksum_line(body))
            .and_then(|(body, _)| {
                body.lines().skip(1).map(|line| decode_device(line, version == Some(1))).collect()
            });
        devices.map(|devices| Self { devices }).ok_or_else(|| "it is truncated or damaged".into())
    }
}

fn decode_device(line: &str, is_version_1: bool) -> Option<Calibrated> {
    let (kind, rest) = line.split_once(' ')?;
    let (size, rest) = rest.split_once(' ')?;
    let (served, name) = if is_version_1 { ("unknown", rest) } else { rest.split_once(' ')? };
    let crossover = |size: &str| {
        if size == "never" { Some(Crossover::Never) } else { size.parse().ok().map(Crossover::From) }
    };
    Some(Calibrated {
        name: name.into(),
        device_type: DEVICE_TYPES.iter().find(|known| known.1 == kind)?.0,
        crossover: crossover(size)?,
        service_crossover: if served == "unknown" { None } else { Some(crossover(served)?) },
    })
}

/// By FNV-1a.
fn checksum_line(text: &str) -> String {
    let hash =
        text.bytes().fold(0x811c_9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("checksum {hash:08x}\n")
}
