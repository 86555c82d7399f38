//! Finding the files to compile, and naming what is made of them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use lv_command::cli::Form;

use crate::manifest;

/// One `.ll` or `.bc` file.
pub struct Input {
    /// Where it is.
    pub path: PathBuf,
    /// Its path within the folder.
    pub name: PathBuf,
    /// In bytes.
    pub size: u64,
}

impl Input {
    /// The path of one of its forms within the build folder. `a.ll` and `a.bc` get different ones.
    pub fn output(&self, form: Form) -> PathBuf {
        let suffix = match form {
            Form::Ir => ".opt.ll",
            Form::Asm => ".s",
            Form::Obj => ".o",
        };
        suffixed(&self.name, suffix)
    }

    /// The paths of all its forms.
    pub fn possible_outputs(&self) -> [PathBuf; 3] {
        [Form::Ir, Form::Asm, Form::Obj].map(|form| self.output(form))
    }
}

/// The path with more at its end, behind any extension.
pub fn suffixed(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The inputs under `root`, by name. Hidden entries, build folders and second paths to one file are left out.
pub fn find(root: &Path) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    search(root, Path::new(""), &mut HashSet::new(), &mut inputs)?;
    ensure!(
        !inputs.is_empty(),
        "{} holds no .ll or .bc file; `clang -O1 -c -emit-llvm` makes them",
        root.display()
    );
    Ok(inputs)
}

fn search(folder: &Path, name: &Path, seen: &mut HashSet<PathBuf>, inputs: &mut Vec<Input>) -> Result<()> {
    let unreadable = || format!("cannot read the folder {}", folder.display());
    if !seen.insert(folder.canonicalize().with_context(unreadable)?) {
        return Ok(());
    }
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let mut entries: Vec<_> = entries.with_context(unreadable)?;
    entries.sort();
    for entry in entries.iter().filter(|entry| !entry.as_encoded_bytes().starts_with(b".")) {
        let (path, name) = (folder.join(entry), name.join(entry));
        if path.is_dir() {
            if !path.join(manifest::FILE).exists() {
                search(&path, &name, seen, inputs)?;
            }
        } else if path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("ll") || end.eq_ignore_ascii_case("bc"))
        {
            let unreadable = || format!("cannot read {}", path.display());
            let size = path.metadata().with_context(unreadable)?.len();
            if seen.insert(path.canonicalize().with_context(unreadable)?) {
                inputs.push(Input { path, name, size });
            }
        }
    }
    Ok(())
}
