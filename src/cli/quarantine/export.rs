//! `quarantine export`: the original, for study elsewhere.

use std::fs::File;
use std::io::{self, IsTerminal};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::CaseArgs;
use crate::cli::flags::GlobalArgs;
use crate::firewall::vault::Vault;
use crate::report::say;
use crate::skill::Escaped;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    case: CaseArgs,
    /// A new file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

/// It stays packed: unpacked, an agent could load it, and its links could lead anywhere.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<()> {
    let (layout, case) = args.case.find(&global.load(&[&args.case.vault])?)?;
    let out = args.out.as_deref().filter(|path| *path != Path::new("-"));
    ensure!(
        out.is_some() || !io::stdout().is_terminal(),
        "an archive is not for a terminal; redirect it (with docker compose exec, add -T) or give --out FILE"
    );
    let packed = layout.packed(&case)?.archive;
    let mut original =
        File::open(&packed).with_context(|| format!("cannot read {}", packed.display()))?;
    let vault = Vault::open(layout)?;
    let record = || vault.record_export(&case);

    let Some(path) = out else {
        record()?;
        io::copy(&mut original, &mut io::stdout()).context("cannot write the original")?;
        return Ok(());
    };
    let cannot = || format!("cannot write {}", path.display());
    let mut file =
        File::options().write(true).create_new(true).mode(0o600).open(path).with_context(cannot)?;
    record()?;
    io::copy(&mut original, &mut file).with_context(cannot)?;
    say(format!("written to {}; list it before you unpack it", Escaped::path(path)))
}
