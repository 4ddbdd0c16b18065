//! `train`: fitting the fast path to a labelled set, and saying how far to trust it.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::GlobalArgs;
use crate::scanner::review;

#[derive(clap::Args)]
pub struct Args {
    /// A labelled set, as for `eval`. Only the cases to stop or to deliver are used
    #[arg(value_name = "SET")]
    set: PathBuf,
    /// Lines of a case's name or top folder, a tab, and its author [default: SET/authors.tsv]
    #[arg(long, value_name = "FILE")]
    authors: Option<PathBuf>,
    /// Where to write the trees
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The chance of being malicious from which a skill is blocked
    #[arg(long, value_name = "CHANCE", default_value_t = review::DEFAULT_FAST_THRESHOLD)]
    threshold: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[cfg(not(feature = "fast-path"))]
pub fn run(_: &Args, _: &GlobalArgs) -> Result<bool> {
    anyhow::bail!(review::fast::NOT_BUILT)
}

#[cfg(feature = "fast-path")]
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    use anyhow::Context;

    use crate::report::say;
    use crate::scanner::evaluation::training::train;

    let config = global.load(&[])?;
    let authors = args.authors.clone().unwrap_or_else(|| args.set.join("authors.tsv"));
    let (fast_path, figures) = train(&args.set, &authors, args.threshold, &config.scanner()?)?;
    std::fs::write(&args.out, serde_json::to_vec(&fast_path)?)
        .with_context(|| format!("cannot write {}", args.out.display()))?;
    say(if args.json { serde_json::to_string(&figures)? } else { figures.describe() })?;
    Ok(true)
}
