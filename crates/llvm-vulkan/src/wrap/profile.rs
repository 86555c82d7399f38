//! Telling the crates that only a build uses from the program's.
//!
//! Cargo does not say which a crate is. It gives the former no optimization and no debug information, but a
//! profile can give the latter just the same flags. So those flags count only where no profile does.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::parent;
use crate::tools::variable;

/// Whether it is certain that each of the program's crates is optimized or has debug information.
/// `out_dir` is where rustc writes, which names the profile.
pub fn sets_the_program_apart(out_dir: &Path) -> bool {
    let (profiles, keys): (&[&str], &[&str]) = match out_dir.parent().and_then(Path::file_name) {
        Some(name) if name == "debug" => (&["dev", "test"], &["debug"]),
        Some(name) if name == "release" => (&["release", "bench"], &["opt-level"]),
        _ => (&[], &["debug", "opt-level"]),
    };
    let is_in_force = |profile: &str| profiles.is_empty() || profiles.contains(&profile);
    let in_file = |file: &Table| {
        let tables = file.get("profile").and_then(Value::as_table).into_iter().flatten();
        tables.filter(|(name, _)| is_in_force(name)).any(|(_, profile)| turns_off(profile, keys))
    };
    let in_variable = |(name, value): (OsString, OsString)| {
        let name = name.to_string_lossy().to_ascii_lowercase().replace('_', "-");
        let rest = name.strip_prefix("cargo-profile-").unwrap_or_default();
        let profile = keys.iter().find_map(|key| rest.strip_suffix(key)?.strip_suffix('-'));
        profile.is_some_and(is_in_force) && is_off(&value.to_string_lossy())
    };
    !std::env::vars_os().any(in_variable) && settings().is_some_and(|files| !files.iter().any(in_file))
}

fn is_off(value: &str) -> bool {
    matches!(value, "0" | "false" | "none")
}

/// Whether a profile turns one of the keys off, for all packages or for some.
fn turns_off(profile: &Value, keys: &[&str]) -> bool {
    let mut packages = profile.get("package").and_then(Value::as_table).into_iter().flatten();
    let is_turned_off = |value: &Value| match value {
        Value::String(text) => is_off(text),
        other => other.as_bool() == Some(false) || other.as_integer() == Some(0),
    };
    keys.iter().filter_map(|key| profile.get(key)).any(is_turned_off)
        || packages.any(|(_, package)| turns_off(package, keys))
}

/// Every manifest and configuration file from which the Cargo that started us may have taken profiles.
/// `None` if it may have had others.
fn settings() -> Option<Vec<Table>> {
    let cargo = PathBuf::from(variable("CARGO")?).canonicalize().ok()?;
    let words: Vec<String> = parent::arguments()?.iter().map(|word| word.to_string_lossy().into()).collect();
    let words = words.split(|word| word == "--").next()?;
    if parent::executable()? != cargo
        || words.iter().any(|word| word == "install" || word.starts_with("--config"))
    {
        return None;
    }
    let folder = parent::folder()?;
    let manifest = words.windows(2).find_map(|pair| (pair[0] == "--manifest-path").then_some(&*pair[1]));
    let manifest = manifest.or_else(|| words.iter().find_map(|word| word.strip_prefix("--manifest-path=")));
    let package = manifest.map_or(Some(folder.clone()), |path| folder.join(path).canonicalize().ok())?;
    let home = variable("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let configurations = folder.ancestors().map(|folder| folder.join(".cargo")).chain(home);
    let paths = (configurations.flat_map(|folder| ["config.toml", "config"].map(|name| folder.join(name))))
        .chain(package.ancestors().map(|folder| folder.join("Cargo.toml")));
    let read = |path: PathBuf| std::fs::read_to_string(path).ok()?.parse::<Table>().ok();
    let files: Vec<Table> = paths.filter(|path| path.is_file()).map(read).collect::<Option<_>>()?;
    let leads_elsewhere = |file: &Table| {
        let has = |table: &str, key: &str| file.get(table).is_some_and(|table| table.get(key).is_some());
        file.contains_key("include")
            || has("package", "workspace")
            || words.iter().any(|word| has("alias", word))
    };
    (!files.iter().any(leads_elsewhere)).then_some(files)
}
