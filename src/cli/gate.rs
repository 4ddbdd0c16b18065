//! `gate`: a verdict for an agent that is about to install or load something.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::flags::GlobalArgs;
use crate::agents::claude_code::{self, HookOptions};
use crate::agents::gate::{self, Refusal};
use crate::agents::openclaw;
use crate::scanner::policy::PolicySource;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Answer one request of OpenClaw's security.installPolicy
    Openclaw {
        /// Block what the firewall would hold, rather than ask the operator
        #[arg(long)]
        strict: bool,
        /// Block after this long. Keep it below the policy's timeoutMs
        #[arg(long, value_name = "SECONDS", default_value = "9")]
        timeout: NonZeroU32,
    },
    /// Answer one PreToolUse, UserPromptExpansion or ConfigChange event of Claude Code
    ClaudeCode {
        /// Another folder of skills or plugins, as with --add-dir. May be given more than once
        #[arg(long, value_name = "DIR")]
        root: Vec<PathBuf>,
        /// Let this skill through if it is held, or built in with no files. Never if it is blocked.
        /// PLUGIN:* stands for every skill of a plugin
        #[arg(long, value_name = "NAME")]
        allow: Vec<String>,
        /// Block after this long. Keep it below the hook's own timeout, which lets a skill through
        #[arg(long, value_name = "SECONDS", default_value = "30")]
        timeout: NonZeroU32,
    },
}

/// Wrong usage and bad settings exit with 2, which both agents take for a block.
pub fn run(command: &Command, global: &GlobalArgs) -> Result<bool> {
    let (refusal, timeout): (Refusal, _) = match command {
        Command::Openclaw { timeout, .. } => (openclaw::refusal, timeout),
        Command::ClaudeCode { timeout, .. } => (claude_code::refusal, timeout),
    };
    gate::block_on_panic_or_timeout(refusal, Duration::from_secs(timeout.get().into()));
    let config = global.load(&[])?;
    let rules = config.rules()?;
    let make_scanner = || {
        let policy = PolicySource::open(config.settings.policy.as_deref(), Arc::clone(&rules))?;
        config.scanner_under(policy)
    };
    let reply = match command {
        Command::Openclaw { strict, .. } => openclaw::answer(*strict, &make_scanner),
        Command::ClaudeCode { root, allow, .. } => {
            claude_code::answer(&HookOptions { roots: root, allowed: allow }, &make_scanner)
        }
    };
    gate::send(&reply.unwrap_or_else(refusal))
}
