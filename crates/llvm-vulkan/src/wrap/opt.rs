//! `opt`. A plugin cannot take over a stock name in a written pipeline, so here the pipeline is rewritten.

use std::ffi::OsString;

use anyhow::Result;

use super::{OPTNONE_IR_CURE, Wrapper, joined, note_optnone};
use crate::tools::{Tool, exec};
use crate::{response_file, tier};

/// Becomes `opt`.
pub fn run(wrapper: &Wrapper, arguments: &[OsString]) -> Result<()> {
    let mut command = wrapper.command(&Tool::Opt.find()?);
    let replaced: Vec<&str> = wrapper.settings.replace.iter().map(|pass| pass.name()).collect();
    note_optnone(&mut command, OPTNONE_IR_CURE);
    command.arg(joined("-load-pass-plugin=", wrapper.plugin.path()));
    exec(command.args(rewrite_arguments(response_file::expand(arguments), &replaced, wrapper.fast)))
}

fn rewrite_arguments(arguments: Vec<OsString>, replaced: &[&str], fast: bool) -> Vec<OsString> {
    let (mut rewritten, mut has_pipeline) = (Vec::new(), false);
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let option = argument.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-')));
        let (name, value) = option.map_or(("-", None), |text| match text.split_once('=') {
            Some((name, value)) => (name, Some(OsString::from(value))),
            None => (text, None),
        });
        match name {
            "passes" | "p" => {
                has_pipeline = true;
                let pipeline = value.or_else(|| arguments.next());
                let pipeline = pipeline.map(|text| rewrite_pipeline(&text.to_string_lossy(), replaced));
                rewritten.push(pipeline.map_or(argument, |text| joined("-passes=", text)));
            }
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" if fast => {}
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" => {
                has_pipeline = true;
                rewritten.push(argument);
            }
            _ => rewritten.push(argument),
        }
    }
    // A response file on a pipe stays unread, and may hold the pipeline.
    if !has_pipeline && !rewritten.iter().any(|word| word.as_encoded_bytes().starts_with(b"@")) {
        rewritten.insert(0, if fast { joined("-O", tier::LEVEL) } else { "-passes=lv-pipeline".into() });
    }
    rewritten
}

/// Turns each replaced stock pass into `lv(NAME)`. Its parameters tune the stock pass, so they are dropped.
fn rewrite_pipeline(pipeline: &str, replaced: &[&str]) -> String {
    let mut rewritten = String::new();
    let mut enclosing = Vec::new();
    // LLVM's own parser splits at these three, whatever angle brackets stand around them.
    for piece in pipeline.split_inclusive([',', '(', ')']) {
        let element = piece.trim_end_matches([',', '(', ')']);
        let (name, separator) = (element.split('<').next().unwrap_or(element), &piece[element.len()..]);
        if separator != "(" && replaced.contains(&name) && !enclosing.contains(&"lv") {
            rewritten.extend(["lv(", name, ")", separator]);
        } else {
            rewritten.push_str(piece);
        }
        match separator {
            "(" => enclosing.push(name),
            ")" => drop(enclosing.pop()),
            _ => {}
        }
    }
    rewritten
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_listed_names_are_replaced() {
        let rewrite = |pipeline| rewrite_pipeline(pipeline, &["gvn", "dce", "simplifycfg"]);
        assert_eq!(rewrite("gvn,adce,gvn-hoist,dce"), "lv(gvn),adce,gvn-hoist,lv(dce)");
        assert_eq!(
            rewrite("cgscc(function(simplifycfg<a;b=1>)),dce"),
            "cgscc(function(lv(simplifycfg))),lv(dce)"
        );
        assert_eq!(rewrite("lv(gvn,dce),dce,print<gvn>"), "lv(gvn,dce),lv(dce),print<gvn>");
        assert_eq!(rewrite("function(gvn"), "function(lv(gvn)");
    }

    #[test]
    fn every_spelling_of_the_pipeline_is_found() {
        let rewrite =
            |line: &str, fast| rewrite_arguments(response_file::split(line.as_bytes()), &["gvn"], fast);
        for line in ["-passes=gvn a.ll", "--passes gvn a.ll", "-p gvn a.ll", "--p=gvn a.ll"] {
            assert_eq!(rewrite(line, false), ["-passes=lv(gvn)", "a.ll"]);
        }
        assert_eq!(rewrite("a.ll", false), ["-passes=lv-pipeline", "a.ll"]);
        assert_eq!(rewrite("-O3 a.ll", false), ["-O3", "a.ll"]);
        assert_eq!(rewrite("-O3 a.ll", true), ["-O1", "a.ll"]);
    }
}
