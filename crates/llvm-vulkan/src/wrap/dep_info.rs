//! Telling Cargo what else a crate depends on. It rebuilds when a file or variable in the dep-info changes.

use std::path::Path;

use anyhow::Result;

use crate::files;

/// Adds files and environment variables to the dep-info that rustc wrote.
pub fn extend(dep_info: &Path, inputs: &[&Path], variables: &[String]) -> Result<()> {
    let text = files::read(dep_info)?;
    // Cargo reads only the first rule.
    let (rule, rest) = text.split_at(text.iter().take_while(|&&byte| byte != b'\n').count());
    let inputs: String =
        inputs.iter().map(|path| format!(" {}", path.to_string_lossy().replace(' ', "\\ "))).collect();
    let variables: String = variables.iter().map(|name| line_for(name, std::env::var(name).ok())).collect();
    files::write_if_changed(dep_info, &[rule, inputs.as_bytes(), rest, b"\n", variables.as_bytes()].concat())
}

fn line_for(name: &str, value: Option<String>) -> String {
    let escape = |value: String| value.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r");
    format!("# env-dep:{name}{}\n", value.map(|value| format!("={}", escape(value))).unwrap_or_default())
}
