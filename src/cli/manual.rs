//! `completions` and `man`: the help, in the forms that shells and `man` read.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::Shell;

use crate::report::say;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell that will read them
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder, instead of printing the first
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(args: &CompletionsArgs) -> Result<bool> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), env!("CARGO_PKG_NAME"), &mut script);
    // clap_complete's Bash script spells a hyphenated program in two ways, and never matches them.
    print(&String::from_utf8(script)?.replace("vault__subcmd__skills", "vault__skills"))
}

pub fn man(args: &ManArgs) -> Result<bool> {
    let Some(folder) = &args.out else {
        let mut page = Vec::new();
        clap_mangen::Man::new(super::command()).render(&mut page)?;
        return print(&String::from_utf8(page)?);
    };
    fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(super::command(), folder))
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    Ok(true)
}

fn print(text: &str) -> Result<bool> {
    say(text.trim_end()).map(|()| true)
}
