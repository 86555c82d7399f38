//! Precompiled headers, which clang refuses at any level but the one that they were built at.
//!
//! Other tools, and files without the tier, read a header at the build's own level. So that one is built as
//! asked, and where a tier has another level, its files read a twin that lies beside it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::compilation::Compilation;

const EXTENSIONS: [&str; 2] = ["pch", "gch"];

fn extended(path: &Path, extension: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.extend([".".as_ref(), std::ffi::OsStr::new(extension)]);
    name.into()
}

/// A precompiled header's twin for the level that follows `-O`.
fn twin(precompiled: &Path, level: &str) -> PathBuf {
    extended(precompiled, &format!("O{level}.pch"))
}

/// The file that a line with one header writes.
pub fn output(compilation: &Compilation) -> Option<PathBuf> {
    let [header] = &compilation.precompiles[..] else { return None };
    let is_read_once = header == "-";
    (!is_read_once).then(|| compilation.output.clone().unwrap_or_else(|| extended(header.as_ref(), "pch")))
}

/// The words that build a header, without `-DLV_TIER=`: clang refuses it to a file that gives a macro another
/// value. From a folder of headers it takes only one with the very same macros, so there the definition stays.
pub fn for_any_tier(words: &[OsString], compilation: &Compilation) -> Vec<OsString> {
    let folder = compilation.output.as_deref().and_then(Path::parent).and_then(Path::extension);
    let mut kept = Vec::<OsString>::new();
    for word in words {
        let starts_with = |start: &str| word.as_encoded_bytes().starts_with(start.as_bytes());
        if folder.is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known)) {
            kept.push(word.clone());
        } else if starts_with("LV_TIER=") && kept.last().is_some_and(|last| last == "-D") {
            kept.pop();
        } else if !starts_with("-DLV_TIER=") {
            kept.push(word.clone());
        }
    }
    kept
}

/// The words that build a header's twin. The list of what it read is there already.
pub fn for_twin(words: &[OsString], precompiled: &Path, level: &str) -> Vec<OsString> {
    let compilation = Compilation::read(words);
    let mut ours = vec!["-o".into(), twin(precompiled, level).into()];
    if compilation.lists_headers {
        ours.extend(["-MF", "/dev/null"].map(OsString::from));
    }
    let (options, inputs) = words.split_at(compilation.options_end.unwrap_or(words.len()));
    [options, &ours, inputs].concat()
}

/// How a line reads a precompiled header.
pub struct Reading {
    pub precompiled: PathBuf,
    /// Where the option stands, and its value.
    at: (usize, usize),
}

impl Reading {
    /// A folder of precompiled headers does not count: clang finds the twin there by itself.
    pub fn among(words: &[OsString]) -> Option<Self> {
        let is = |at: usize, wanted: &str| words.get(at).is_some_and(|word| word == wanted);
        let named = (0..words.len()).rfind(|&at| is(at, "-include-pch")).and_then(|option| {
            let value = option + 1 + usize::from(is(option + 1, "-Xclang"));
            Some(Self { precompiled: words.get(value)?.into(), at: (option, value) })
        });
        // The driver looks for one beside the first header that it is to include.
        let implied = || {
            let option = (0..words.len()).find(|&at| is(at, "-include") && !is(at + 1, "-Xclang"))?;
            let header = Path::new(words.get(option + 1)?);
            let mut beside = EXTENSIONS.iter().map(|extension| extended(header, extension));
            Some(Self { precompiled: beside.find(|path| path.exists())?, at: (option, option + 1) })
        };
        named.or_else(implied).filter(|reading| reading.precompiled.is_file())
    }

    /// The words with the twin in the header's place, unless the header was built again without it.
    pub fn of_twin(&self, words: &[OsString], level: &str) -> Option<Vec<OsString>> {
        let twin = twin(&self.precompiled, level);
        let changed = |path: &Path| path.metadata().and_then(|facts| facts.modified()).ok();
        (changed(&twin)? >= changed(&self.precompiled)?).then(|| {
            let mut words = words.to_vec();
            (words[self.at.0], words[self.at.1]) = ("-include-pch".into(), twin.into());
            words
        })
    }
}
