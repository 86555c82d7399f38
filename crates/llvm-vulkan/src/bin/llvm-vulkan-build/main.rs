//! `llvm-vulkan build`. It is an executable of its own because it links LLVM, which is slow to load.

mod compile;
mod crash;
mod inputs;
mod link;
mod manifest;

use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use lv_command::cli::{Action, Build, Cli};
use lv_command::{output, progress};

use compile::Compiler;
use inputs::{Input, suffixed};
use manifest::Manifest;

/// As much as LLVM's own tools get for their recursive passes.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    output::exit_status(match Cli::parse().action {
        Action::Build(options) => run(&options),
        _ => Err(anyhow::anyhow!("this is the executable behind `llvm-vulkan build`: run that instead")),
    })
}

fn run(options: &Build) -> Result<()> {
    crash::install_handlers();
    let folder = options.build_dir.clone().unwrap_or_else(|| suffixed(&options.output, ".build"));
    if options.clean {
        return Manifest::open(&folder)?.clean(&options.output);
    }
    let inputs = inputs::find(&options.folder)?;
    let same = |left: &Path, right: &Path| {
        left.canonicalize().is_ok_and(|left| right.canonicalize().is_ok_and(|right| left == right))
    };
    ensure!(
        !same(&folder, &options.folder),
        "{} holds the inputs: pick another --build-dir",
        folder.display()
    );
    ensure!(
        !inputs.iter().any(|input| same(&input.path, &options.output)),
        "{} is an input: pick another name after -o",
        options.output.display()
    );
    let manifest = Manifest::open(&folder)?;
    let compiler = Compiler::new(options, &manifest)?;
    manifest.save()?;
    let built = compile_all(&compiler, &inputs, options).and_then(|()| {
        manifest.remove_all_but(&inputs.iter().flat_map(Input::possible_outputs).collect())?;
        if options.stop_at.is_none() { link::run(options, &manifest, &inputs) } else { Ok(()) }
    });
    // What did compile is remembered even after a failure, whose message matters more than this one's.
    built.and(manifest.save())
}

/// Compiles on all cores, the largest file first, and reports every file that fails.
fn compile_all(compiler: &Compiler, inputs: &[Input], options: &Build) -> Result<()> {
    let mut queue: Vec<&Input> = inputs.iter().collect();
    queue.sort_by_key(|input| std::cmp::Reverse(input.size));
    let (next, failures) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let bar = progress::bar("Compiling", queue.len());
    let work = || {
        while let Some(input) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            bar.set_message(input.name.display().to_string());
            let say = |line: &str| bar.suspend(|| eprintln!("{line}"));
            if let Err(error) = crash::blaming(&input.path, || compiler.update(input, &say)) {
                failures.fetch_add(1, Ordering::Relaxed);
                say(&format!("llvm-vulkan: error: {error:#}"));
            }
            bar.inc(1);
        }
    };
    let jobs = options.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    std::thread::scope(|scope| {
        (0..jobs.min(queue.len())).try_for_each(|_| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            thread.map(drop).context("cannot start a thread; try a lower --jobs")
        })
    })?;
    match failures.into_inner() {
        0 => Ok(()),
        count => {
            bail!("{count} of {} files failed, so {} is as it was", queue.len(), options.output.display())
        }
    }
}
