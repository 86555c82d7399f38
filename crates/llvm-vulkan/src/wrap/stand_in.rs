//! Scripts that run a clang through `launch`, for builds that take their compiler from `CC` or `PATH`.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::launch::compiler_in;
use crate::files::{self, Fingerprint, quoted};
use crate::host::Host;
use crate::{install, plugin, response_file};

/// A compiler that we have a plugin for, with any cache before it and any flags after.
pub struct StandIn {
    pub host: Host,
    words: Vec<OsString>,
}

impl StandIn {
    /// For a value of `CC`: a path, or else several words.
    pub fn of(value: &OsStr) -> Option<Self> {
        let is_path = Path::new(value).is_file();
        let mut words =
            if is_path { vec![value.to_owned()] } else { response_file::split(value.as_encoded_bytes()) };
        let at = compiler_in(&words)?;
        let host = Host::driver(&words[at]).ok().filter(|host| plugin::exists_for(&host.llvm))?;
        // By its path, so that the script never finds itself.
        words[at] = std::path::absolute(&host.path).ok()?.into();
        Some(Self { host, words })
    }

    /// The same compiler, with no cache before it.
    pub fn without_cache(mut self) -> Self {
        self.words.drain(..compiler_in(&self.words).unwrap_or(0));
        self
    }

    /// A name for a folder that holds no other stand-in.
    pub fn key(&self) -> String {
        Fingerprint::default().add(format!("{:?}", self.words)).finish()
    }

    /// Writes the script to the folder, under the compiler's name. `flags` stand before `launch`.
    pub fn write(&self, folder: &Path, flags: &str) -> Result<PathBuf> {
        let words: Vec<String> = self.words.iter().map(quoted).collect();
        let command = quoted(install::executable()?);
        let path = folder.join(self.host.path.file_name().unwrap_or_default());
        files::write_script(
            &path,
            &format!("#!/bin/sh\nexec {command} {flags} launch {} \"$@\"\n", words.join(" ")),
        )?;
        Ok(path)
    }
}
