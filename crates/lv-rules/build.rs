//! Writes the matcher and the folds for the table of rewrites, and the selector for that of patterns.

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
    let patterns = lv_rewrites::patterns()?;
    let tiles = lv_rewrites::selector(&patterns, "Graph")? + &lv_rewrites::tiles(&patterns, "Graph")?;
    fs::write(Path::new(&out).join("tiles.rs"), tiles)?;
    Ok(fs::write(Path::new(&out).join("matcher.rs"), matcher)?)
}
