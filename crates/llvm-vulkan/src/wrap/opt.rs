//! `opt`. A plugin cannot take over a stock name in a written pipeline, so here the pipeline is rewritten.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;
use lv_tier::{Level, flags};

use super::wrapper::{OPTNONE_IR_CURE, Wrapper, note_optnone};
use crate::host::{Dialect, Host};
use crate::response_file;
use crate::tools::{Tool, exec, joined};

/// Becomes `opt`.
pub fn run(wrapper: &Wrapper, arguments: &[OsString]) -> Result<()> {
    let (wrapper, path) = (wrapper.as_named(), Tool::Opt.find()?);
    let mut command = Command::new(&path);
    let words = response_file::expand(arguments);
    let level_of =
        |word: &OsString| Level::from_suffix(word.to_str()?.trim_start_matches('-').strip_prefix('O')?);
    let asked = words
        .iter()
        .filter(|word| word.as_encoded_bytes().starts_with(b"-"))
        .filter_map(level_of)
        .next_back();
    let asked = asked.unwrap_or(Level::O0);
    if wrapper.is_off(asked) {
        return exec(command.args(arguments));
    }
    let level = wrapper.goal(asked).and_then(|goal| flags::level(goal, asked));
    let replaced: Vec<&str> = wrapper.settings.replace.names().collect();
    note_optnone(command.envs(wrapper.insertion()), OPTNONE_IR_CURE);
    command.arg(joined("-load-pass-plugin=", wrapper.plugin(&Host::own(path, Dialect::Other)?)?.path()));
    exec(command.args(rewrite_arguments(words, &replaced, level)))
}

/// `level` is the tier's, if that takes the place of the one in the arguments.
fn rewrite_arguments(arguments: Vec<OsString>, replaced: &[&str], level: Option<&str>) -> Vec<OsString> {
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
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" if level.is_some() => {}
            "O0" | "O1" | "O2" | "O3" | "Os" | "Oz" => {
                has_pipeline = true;
                rewritten.push(argument);
            }
            _ => rewritten.push(argument),
        }
    }
    // A response file on a pipe stays unread, and may hold the pipeline.
    if !has_pipeline && !rewritten.iter().any(|word| word.as_encoded_bytes().starts_with(b"@")) {
        rewritten.insert(0, level.map_or("-passes=lv-pipeline".into(), |level| joined("-O", level)));
    }
    rewritten
}

/// Turns each replaced stock pass into `lv(NAME)`, which drops the parameters that tune the stock pass.
fn rewrite_pipeline(pipeline: &str, replaced: &[&str]) -> String {
    let is_replaced = |element: &str| {
        !element.contains('(') && element.split('<').next().is_some_and(|name| replaced.contains(&name))
    };
    let elements = split_elements(pipeline);
    // The first pass decides what a pipeline runs on: a stock one means functions, but ours the module,
    // which we want, to work in one batch. The others must then say that they are function passes.
    let was_on_functions = is_replaced(elements[0]);
    let rewrite = |element: &str| match rewrite_element(element, &is_replaced) {
        stock if was_on_functions && !is_replaced(element) => format!("function({stock})"),
        other => other,
    };
    elements.into_iter().map(rewrite).collect::<Vec<_>>().join(",")
}

fn rewrite_element(element: &str, is_replaced: &dyn Fn(&str) -> bool) -> String {
    match element.strip_suffix(')').and_then(|open| open.split_once('(')) {
        Some((name, inner)) if name.split('<').next() != Some("lv") => {
            let inner: Vec<_> =
                split_elements(inner).into_iter().map(|pass| rewrite_element(pass, is_replaced)).collect();
            format!("{name}({})", inner.join(","))
        }
        _ if is_replaced(element) => format!("lv({element})"),
        _ => element.to_owned(),
    }
}

/// Splits at the commas outside parentheses. The result is never empty.
fn split_elements(pipeline: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    pipeline.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_listed_names_are_replaced() {
        let rewrite = |pipeline| rewrite_pipeline(pipeline, &["gvn", "dce", "simplifycfg"]);
        assert_eq!(rewrite("adce,gvn,gvn-hoist,print<gvn>"), "adce,lv(gvn),gvn-hoist,print<gvn>");
        assert_eq!(rewrite("gvn,loop(licm),dce"), "lv(gvn),function(loop(licm)),lv(dce)");
        assert_eq!(rewrite("cgscc(function(simplifycfg<a>,b)),c"), "cgscc(function(lv(simplifycfg<a>),b)),c");
        assert_eq!(rewrite("lv<verify>(gvn,dce),dce"), "lv<verify>(gvn,dce),lv(dce)");
        for malformed in ["", "function(gvn", "a),(", ",,"] {
            assert_eq!(rewrite(malformed), malformed);
        }
    }

    #[test]
    fn every_spelling_of_the_pipeline_is_found() {
        let rewrite =
            |line: &str, level| rewrite_arguments(response_file::split(line.as_bytes()), &["gvn"], level);
        for line in ["-passes=gvn a.ll", "--passes gvn a.ll", "-p gvn a.ll", "--p=gvn a.ll"] {
            assert_eq!(rewrite(line, None), ["-passes=lv(gvn)", "a.ll"]);
        }
        assert_eq!(rewrite("a.ll", None), ["-passes=lv-pipeline", "a.ll"]);
        assert_eq!(rewrite("-O3 a.ll", None), ["-O3", "a.ll"]);
        assert_eq!(rewrite("-O3 a.ll", Some("1")), ["-O1", "a.ll"]);
    }
}
