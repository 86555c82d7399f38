//! The file that keeps a driver's compiled pipelines between processes.
//!
//! It is a tag with the format's version, a checksum, and the driver's data. Drivers trust that data,
//! so a file that fails the checksum is ignored. Being only a cache, it never fails a compilation.

use std::fs;
use std::path::{Path, PathBuf};

use ash::vk;

const TAG: &[u8; 8] = b"LVPIPE02";

pub struct DiskCache(PathBuf);

impl DiskCache {
    pub fn new(folder: &Path, device: &vk::PhysicalDeviceProperties) -> Self {
        let uuid = u128::from_be_bytes(device.pipeline_cache_uuid);
        Self(folder.join(format!("pipelines-{:x}-{:x}-{uuid:032x}.bin", device.vendor_id, device.device_id)))
    }

    pub fn load(&self) -> Option<Vec<u8>> {
        let file = fs::read(&self.0).ok()?;
        let (sum, data) = file.strip_prefix(TAG)?.split_first_chunk()?;
        (*sum == checksum(data)).then(|| data.to_vec())
    }

    pub fn store(&self, data: &[u8]) {
        _ = lv_file::replace(&self.0, &[&TAG[..], &checksum(data), data].concat());
    }
}

fn checksum(data: &[u8]) -> [u8; 4] {
    crc32fast::hash(data).to_le_bytes()
}
