//! Writes the matcher and the folds for the table of rewrites.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let matcher = lv_rewrites::matcher(&lv_rewrites::table()?, lv_rewrites::Asker::Cpu)?;
    let out = env::var("OUT_DIR")?;
    fs::write(
        Path::new(&out).join("folds.rs"),
        lv_rewrites::folds(&lv_rewrites::parse(lv_rewrites::TABLE)?)?,
    )?;
    Ok(fs::write(Path::new(&out).join("matcher.rs"), matcher)?)
}
