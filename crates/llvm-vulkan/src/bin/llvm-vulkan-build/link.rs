//! Linking the objects, through clang, which knows the system's libraries.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lv_command::cli::{Build, Form};
use lv_command::files::{self, Fingerprint};
use lv_command::tools::{Tool, not_started};
use lv_file::PendingFile;

use crate::inputs::Input;
use crate::manifest::Manifest;

/// Links beside the program, and replaces it only with a complete and different one.
pub fn run(options: &Build, manifest: &Manifest, inputs: &[Input]) -> Result<()> {
    let clang = Tool::Clang.find()?;
    let objects: Vec<PathBuf> = inputs.iter().map(|input| manifest.path(&input.output(Form::Obj))).collect();
    let mut recipe = Fingerprint::default();
    recipe
        .add_stamp(&clang)
        .add(format!("{:?}", (options.link_statically, &options.target, &options.link_flags)));
    for object in &objects {
        recipe.add(files::read(object)?);
    }
    let recipe = recipe.finish();
    // Flags can name libraries whose changes we do not see, so with any we always link, and compare.
    if options.link_flags.is_empty() && manifest.program_is_current(&options.output, &recipe) {
        return Ok(());
    }
    if options.verbose {
        eprintln!("linking {}", options.output.display());
    }
    let unwritable = || files::unwritable(&options.output);
    let list = PendingFile::holding(&manifest.path(Path::new("objects")), &response_file(&objects))
        .with_context(unwritable)?;
    let pending = PendingFile::beside(&options.output).with_context(unwritable)?;
    let mut command = Command::new(clang);
    command.args(options.target.iter().map(|triple| format!("--target={triple}")));
    command.args(options.link_statically.then_some("-static"));
    let mut at_list = std::ffi::OsString::from("@");
    at_list.push(list.path());
    command.arg(at_list).args(&options.link_flags).arg("-o").arg(pending.path());
    let status = command.status().map_err(|error| not_started(&command, &error))?;
    ensure!(
        status.success(),
        "cannot link {} ({status}); libraries go after `--`, as in `-- -lm -lstdc++`",
        options.output.display()
    );
    let program = files::read(pending.path())?;
    if !files::holds(&options.output, &program) {
        pending.commit().with_context(unwritable)?;
    }
    manifest.record_program(&recipe, &program);
    Ok(())
}

/// Thousands of paths would not fit on a command line.
fn response_file(paths: &[PathBuf]) -> Vec<u8> {
    let mut text = Vec::new();
    for path in paths {
        // The dot keeps a path that starts with `-` or `@` a path.
        for &byte in Path::new(".").join(path).as_os_str().as_bytes() {
            if b" \t\r\n\\\"'".contains(&byte) {
                text.push(b'\\');
            }
            text.push(byte);
        }
        text.push(b'\n');
    }
    text
}
