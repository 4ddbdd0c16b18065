//! `guard`: the agent's side. Run before the agent starts, or as a hook before a skill loads.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use anyhow::{Context, Result, anyhow, ensure};

use super::audit::Freshness;
use super::settings::Settings;
use crate::pipeline::{self, Audited};
use crate::vault;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of skills. Everything in it must be certified, unchanged and in service. The first
    /// is the certified volume: it must have a signed index, which --earlier and --min-serial check
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The vault's public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    freshness: Freshness,
    /// Also check the other folders that this agent loads skills from
    #[arg(long)]
    agent: Option<Agent>,
    /// Act as a hook: refuse with exit code 2, in words that quote nothing from a skill
    #[arg(long, conflicts_with = "command")]
    hook: bool,
    /// What to run in this process's place if all is well
    #[arg(last = true)]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Agent {
    ClaudeCode,
    Openclaw,
    Opencode,
    Codex,
    GeminiCli,
    Cursor,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let refused = refusals(args, settings)?;
    if args.hook {
        // The agent reads this, and whoever planted a folder chose its name.
        let count = refused.len();
        ensure!(count == 0, "skills are blocked: {count} failed verification. Tell the operator.");
    }
    for (folder, Audited { name, outcome }) in &refused {
        for problem in outcome.as_ref().err().into_iter().flatten() {
            super::complain(&anyhow!("refused {name} in {}: {problem}", folder.display()));
        }
    }
    match args.command.split_first() {
        Some((program, arguments)) if refused.is_empty() => {
            let failure: io::Error = Command::new(program).args(arguments).exec();
            Err(failure).with_context(|| format!("cannot run {}", program.display()))
        }
        _ => Ok(refused.is_empty()),
    }
}

fn refusals(args: &Args, settings: &Settings) -> Result<Vec<(PathBuf, Audited)>> {
    let key = vault::read_public_key(&args.key)?;
    let others = args.agent.map(Agent::roots).transpose()?.unwrap_or_default();
    let mut folders = Vec::new();
    for folder in args.folders.iter().chain(others.iter().filter(|root| root.exists())) {
        folders.push(
            folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?,
        );
    }
    let first = folders.first().cloned();
    folders.sort();
    folders.dedup();

    let mut refused = Vec::new();
    for folder in folders {
        // Only the first is the volume. The others are searched for what was side-loaded.
        let is_empty = || folder.read_dir().is_ok_and(|mut names| names.next().is_none());
        if Some(&folder) != first.as_ref() && is_empty() {
            continue;
        }
        let mut audit = pipeline::audit_volume(&folder, &key, &settings.limits)?;
        if Some(&folder) == first.as_ref() {
            args.freshness.check(&mut audit)?;
        }
        let failed = audit.skills.into_iter().filter(|it| it.outcome.is_err());
        refused.extend(failed.map(|skill| (folder.clone(), skill)));
    }
    Ok(refused)
}

impl Agent {
    /// Where it looks by default, for this user and this working folder.
    fn roots(self) -> Result<Vec<PathBuf>> {
        // Below the home and each folder of the project; below the home alone; fixed.
        let (shared, home_only, fixed): (&[&str], &[&str], &[&str]) = match self {
            Self::ClaudeCode => (&[".claude/skills"], &[], &["/etc/claude-code/.claude/skills"]),
            Self::Openclaw => (
                &[".agents/skills"],
                &[
                    ".openclaw/skills",
                    ".openclaw/workspace/skills",
                    ".openclaw/workspace/.agents/skills",
                ],
                &["skills"],
            ),
            Self::Opencode => (
                &[".claude/skills", ".agents/skills", ".opencode/skill", ".opencode/skills"],
                &[".config/opencode/skill", ".config/opencode/skills"],
                &[],
            ),
            Self::Codex => (&[".agents/skills", ".codex/skills"], &[], &["/etc/codex/skills"]),
            Self::GeminiCli => (&[".gemini/skills", ".agents/skills"], &[], &[]),
            Self::Cursor => {
                (&[".cursor/skills", ".agents/skills", ".claude/skills", ".codex/skills"], &[], &[])
            }
        };
        let home = env::home_dir().context("cannot tell the home folder; set HOME")?;
        let here = env::current_dir().context("cannot tell the working folder")?;
        let bases = here.ancestors().chain([home.as_path()]);
        let mut roots: Vec<PathBuf> =
            bases.flat_map(|base| shared.iter().map(|root| base.join(root))).collect();
        roots.extend(home_only.iter().map(|root| home.join(root)));
        roots.extend(fixed.iter().map(PathBuf::from));
        let moved = env::var_os("CODEX_HOME").filter(|_| matches!(self, Self::Codex));
        roots.extend(moved.map(|codex| Path::new(&codex).join("skills")));
        Ok(roots)
    }
}
