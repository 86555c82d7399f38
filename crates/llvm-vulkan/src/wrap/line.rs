//! A driver's command line, and where and how our flags join it.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use super::cl;
use super::compilation::Compilation;
use crate::response_file;

/// The user's arguments.
pub struct Line<'a> {
    pub arguments: &'a [OsString],
    /// The same in clang's usual spelling, with the words of their response files.
    pub words: Vec<OsString>,
    pub compilation: Compilation,
    /// clang can be told to act as flang.
    pub asks_for_flang: bool,
    pub is_cl: bool,
    /// The driver takes C for C++, as `clang++` does.
    pub is_cxx_driver: bool,
}

impl<'a> Line<'a> {
    pub fn read(compiler: &OsStr, arguments: &'a [OsString]) -> Self {
        let words = response_file::expand(arguments);
        let mode = words.iter().rev().find_map(|word| word.to_str()?.strip_prefix("--driver-mode="));
        let asks_for_flang = mode == Some("flang");
        let name = Path::new(compiler).file_name().unwrap_or_default().to_string_lossy();
        let is_cxx_driver = mode.map_or_else(|| name.contains("++"), |mode| mode == "g++");
        let compilation = Compilation::read(&words);
        if compilation.is_internal || !mode.map_or_else(|| cl::is_named(compiler), |mode| mode == "cl") {
            return Self { arguments, words, compilation, asks_for_flang, is_cl: false, is_cxx_driver };
        }
        let (words, options_end) = cl::translate(&words);
        let mut compilation = Compilation::read(&words);
        compilation.options_end = options_end;
        Self { arguments, words, compilation, asks_for_flang, is_cl: true, is_cxx_driver }
    }

    /// Whether it compiles C++, and leaves the check for a missing `return` to the level.
    pub fn may_check_returns(&self) -> bool {
        (self.is_cxx_driver || self.compilation.has_cxx) && !self.compilation.sanitizes_returns
    }

    /// Gives the command the arguments, with flags before and after the options among them.
    pub fn surround(&self, command: &mut Command, before: Vec<OsString>, after: Vec<OsString>) {
        let spelled = |flag| if self.is_cl { cl::passing(flag) } else { flag };
        let end = self.compilation.options_end.filter(|_| !after.is_empty());
        // clang-cl quotes a response file in another way, and reads our flags last wherever they stand.
        let (options, inputs) = match end {
            Some(end) => response_file::cut(self.arguments, end, !self.is_cl),
            None => (self.arguments.to_vec(), Vec::new()),
        };
        command.args(before.into_iter().map(spelled)).args(options);
        command.args(after.into_iter().map(spelled)).args(inputs);
    }
}
