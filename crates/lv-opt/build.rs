//! Writes the checker's case for each rule of the table.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let cases = lv_rewrites::cases(&lv_rewrites::table()?)?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("cases.rs"), cases)?)
}
