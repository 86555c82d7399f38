//! Where the functions to replay come from.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs, io};

use lv_ir::file::{EXTENSION, FileError, Snapshot};
use lv_ir::generate::Workload;
use lv_ir::{MAX_NODES, Request, Stages};
use lv_settings::Settings;

use super::error::Error;

const DEFAULT_SIZE: usize = 100_000;
/// A generated function has up to about twice the nodes that were asked for.
const MOST_SIZE: usize = MAX_NODES / 4;

/// A workload and its size. It parses from `WORKLOAD[:SIZE]`.
#[derive(Clone, Copy, Debug)]
pub struct Generated {
    workload: Workload,
    size: usize,
}

impl FromStr for Generated {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((name, size)) = text.split_once(':') else {
            return Ok(Self { workload: text.parse()?, size: DEFAULT_SIZE });
        };
        let size = size.parse().ok().filter(|&size| size <= MOST_SIZE);
        Ok(Self { workload: name.parse()?, size: size.ok_or(format!("the size must be 0 to {MOST_SIZE}"))? })
    }
}

pub enum Input {
    File(PathBuf),
    /// With its seed.
    Generated(Generated, u64),
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Generated(Generated { workload, size }, _) => write!(f, "{workload}:{size}"),
        }
    }
}

impl Input {
    /// A file carries its own request. A generated workload asks for all stages, as `settings` shape them.
    pub fn load(&self, settings: &Settings, widest: u32) -> Result<Snapshot, Error> {
        match self {
            Self::File(path) => Ok(Snapshot::load(path)?),
            Self::Generated(Generated { workload, size }, seed) => Ok(Snapshot {
                request: Request::new(Stages::PIPELINE)
                    .conservative(settings.conservative)
                    .with_fold_rounds(settings.fold_max_rounds)
                    .with_bucket_limit(settings.cse_bucket_limit)
                    .with_hash_bits(settings.hash_bits),
                functions: workload.generate(*size, widest, *seed),
            }),
        }
    }
}

/// What to replay. With no snapshot and no workload, each workload is generated once.
pub struct Inputs<'a> {
    /// Snapshot files, or folders of them.
    pub snapshots: &'a [PathBuf],
    /// Workloads to generate.
    pub generated: &'a [Generated],
    /// Their seed.
    pub seed: u64,
}

impl Inputs<'_> {
    pub(super) fn list(&self) -> Result<Vec<Input>, Error> {
        Ok(self.groups()?.into_iter().flat_map(|group| group.1).collect())
    }

    /// What each argument stands for, under its name.
    pub(super) fn groups(&self) -> Result<Vec<(String, Vec<Input>)>, Error> {
        let mut groups = Vec::new();
        for path in self.snapshots {
            let files = files_at(path).map_err(|cause| FileError::Io {
                action: "read",
                path: path.clone(),
                cause,
            })?;
            if files.is_empty() {
                return Err(Error::NoSnapshots(path.clone()));
            }
            groups.push((path.display().to_string(), files.into_iter().map(Input::File).collect()));
        }
        let seeded = |generated| {
            let input = Input::Generated(generated, self.seed);
            (input.to_string(), vec![input])
        };
        groups.extend(self.generated.iter().copied().map(seeded));
        if groups.is_empty() {
            groups.extend(
                Workload::ALL.map(|(workload, _)| seeded(Generated { workload, size: DEFAULT_SIZE })),
            );
        }
        Ok(groups)
    }
}

/// The file itself, or the snapshots in a folder, by name.
fn files_at(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == EXTENSION));
    files.sort();
    Ok(files)
}
