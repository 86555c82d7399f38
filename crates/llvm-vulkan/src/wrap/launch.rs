//! `launch`: stands beside the build's own compiler, where a cache would.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::driver::{self, Route};
use super::wrapper::Wrapper;
use super::{ccache, distcc};
use crate::host::Host;
use crate::tools::{command_of, has_cache, is_launcher};

/// Becomes the compiler, or the cache or distcc that stands before it.
pub fn run(wrapper: &Wrapper, words: &[OsString]) -> Result<()> {
    let at = compiler_in(words).context("name a compiler last, as in `launch ccache clang`")?;
    let (program, arguments) = words.split_at(at + 1);
    let misplaced = ccache::misplaced().filter(|_| !wrapper.is_compared() && !has_cache(program));
    let mut program: Vec<OsString> = misplaced.iter().map(OsString::from).chain(program.to_vec()).collect();
    let variables = distcc::interpose(&mut program)?;
    let mut command = command_of(program.iter())?;
    command.envs(variables);
    if misplaced.is_some() {
        command.env_remove(ccache::DISABLE_VARIABLE);
    }
    driver::run(wrapper, command, &program, Route::Launched, || Host::driver(&words[at]), arguments)
}

/// Which of a command's words is the compiler.
pub fn compiler_in(words: &[OsString]) -> Option<usize> {
    let at = words.iter().position(|word| !is_launcher(Path::new(word)))?;
    (!words[at].as_encoded_bytes().starts_with(b"-")).then_some(at)
}
