//! Writes 100 inert evasions as a case set for `vault-skills eval`. It is an example and not a
//! command, so that the shipped binary holds none of this text.

mod generator;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;

/// Write 100 inert evasions, and their cases.tsv. They are for scanning: never run one
#[derive(Parser)]
struct Args {
    /// A folder that is new or empty
    dir: PathBuf,
    /// The same seed gives the same set
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> Result<()> {
    let Args { dir, seed } = Args::parse();
    generator::write(&generator::generate(seed), &dir)
        .with_context(|| format!("cannot write a case set to {}", dir.display()))
}
