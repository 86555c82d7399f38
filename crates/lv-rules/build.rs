//! Writes the matcher for the table of rewrites.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let matcher = lv_rewrites::matcher(&lv_rewrites::table()?, lv_rewrites::Asker::Cpu)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("matcher.rs"), matcher)?)
}
