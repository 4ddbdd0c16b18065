//! Embeds every rule file, so that a new one in `patterns/` needs no change to the code.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=patterns");
    let mut names = Vec::new();
    for entry in fs::read_dir("patterns")? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.ends_with(".yaml"));
    names.sort();

    let mut list = String::from("&[\n");
    for name in names {
        let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/patterns/\", {name:?})");
        writeln!(list, "({name:?}, include_str!({path})),")?;
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("patterns.rs"), list + "]")?;
    Ok(())
}
