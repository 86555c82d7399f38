//! `launch`: stands beside the build's own compiler, where a cache would.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};

use super::ccache;
use super::driver::{self, Route};
use super::wrapper::Wrapper;
use crate::host::Host;
use crate::tools::{CACHES, command_of, has_cache};

/// Becomes the compiler, or the cache that stands before it.
pub fn run(wrapper: &Wrapper, words: &[OsString]) -> Result<()> {
    let at = compiler_in(words).context("name a compiler after the cache, as in `launch ccache clang`")?;
    let (program, arguments) = words.split_at(at + 1);
    let misplaced = ccache::misplaced().filter(|_| !wrapper.is_compared() && !has_cache(program));
    let program: Vec<OsString> = misplaced.iter().map(OsString::from).chain(program.to_vec()).collect();
    let mut command = command_of(program.iter())?;
    if misplaced.is_some() {
        command.env_remove(ccache::DISABLE_VARIABLE);
    }
    driver::run(wrapper, command, &program, Route::Launched, || Host::driver(&words[at]), arguments)
}

/// Which of a command's words is the compiler.
pub fn compiler_in(words: &[OsString]) -> Option<usize> {
    words.iter().position(|word| !CACHES.iter().any(|cache| Path::new(word).ends_with(cache)))
}
