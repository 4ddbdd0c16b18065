//! `doctor`: what would stop the daemon from working, and how to mend it.

use anyhow::Result;

use super::flags::{GlobalArgs, ModelArgs, VaultArgs};
use crate::config::Check;
use crate::report::say;
use crate::skill::Escaped;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    #[command(flatten)]
    model: ModelArgs,
    /// Instead, give each configured model a short exam in its role. The calls are paid for
    #[arg(long)]
    models: bool,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let print = |Check { subject, result, remedy }: Check| match result {
        Ok(found) => say(format!("ok      {subject}: {}", Escaped::new(&found))),
        Err(error) => {
            say(format!("FAILED  {subject}: {}", Escaped::new(&format!("{error:#}"))))?;
            say(format!("        to mend: {remedy}"))
        }
    };
    let config = global.load(&[&args.vault, &args.model])?;
    if args.models { config.examine_models(print) } else { config.diagnose(print) }
}
