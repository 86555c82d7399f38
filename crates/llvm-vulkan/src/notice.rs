//! Saying a thing once in a build, although the command runs once for each file.

use std::fs::{self, File};
use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use crate::data::{Content, Store};
use crate::files::Fingerprint;
use crate::parent::{self, Process};

/// The programs of which one run is one build.
const BUILDERS: [&str; 8] = ["bmake", "cargo", "cmake", "gmake", "make", "ninja", "samu", "scons"];
const MARK_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// Prints the line, unless this build has had one on the same topic.
pub fn once(topic: &str, line: &str) {
    if is_first(topic) {
        let line = format!("llvm-vulkan: {line}\n");
        if past_cargo(&line).is_none() {
            eprint!("{line}");
        }
    }
}

/// The outermost build program above us. Without one, the shell's job.
fn build() -> Option<Process> {
    let own = Process::with_id(std::process::id())?;
    let ancestors = std::iter::successors(Process::with_id(own.parent), |last| Process::with_id(last.parent));
    let builder = ancestors.filter(|process| BUILDERS.contains(&process.name.as_str())).last();
    builder.or_else(|| Process::with_id(own.group)).or_else(|| Process::with_id(own.parent))
}

fn is_first(topic: &str) -> bool {
    let Some(build) = build() else { return true };
    let name = Fingerprint::default().add(topic).add(format!("{} {}", build.id, build.start)).finish();
    for store in [|| Store::for_data().ok(), Store::temporary].into_iter().filter_map(|store| store()) {
        let Ok(folder) = store.own(Content::Notices) else { continue };
        match File::create_new(folder.join(&name)) {
            Ok(_) => {
                let is_old = |mark: &fs::DirEntry| {
                    let age = mark.metadata().ok().and_then(|facts| facts.modified().ok()?.elapsed().ok());
                    age.is_some_and(|age| age > MARK_LIFE)
                };
                let marks = fs::read_dir(folder).into_iter().flatten().flatten();
                marks.filter(is_old).for_each(|mark| _ = fs::remove_file(mark.path()));
                return true;
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return false,
            Err(_) => {}
        }
    }
    true
}

/// Cargo stores what rustc prints, and repeats it in each later build. So the line goes to Cargo's own stream.
fn past_cargo(line: &str) -> Option<()> {
    parent::executable().filter(|path| path.ends_with("cargo"))?;
    let mut stream = parent::error_stream()?;
    // The progress bar may stand there.
    let start = if stream.is_terminal() { "\r\x1b[K" } else { "" };
    stream.write_all(format!("{start}{line}").as_bytes()).ok()
}
