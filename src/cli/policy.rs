//! `policy`: checking the policy file.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::flags::GlobalArgs;
use crate::report::say;
use crate::scanner::policy::{Policy, PolicySource};
use crate::skill::Escaped;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Say whether a policy file can be used, and give the digest that certificates will carry
    Check {
        /// The file [default: the policy in the settings]
        file: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub fn run(Command::Check { file, json }: &Command, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[])?;
    let rules = config.rules()?;
    let path = file.as_ref().or(config.settings.policy.as_ref());
    let path = path.context("name a file, or set --policy FILE or VAULT_SKILLS_POLICY")?;
    let written = match PolicySource::read(path, &rules) {
        Ok(written) => written,
        Err(error) if *json => {
            let error = Escaped::from(format!("{error:#}"));
            return say(json!({"version": 1, "ok": false, "error": error})).map(|()| false);
        }
        Err(error) => {
            super::print_error(&error);
            return Ok(false);
        }
    };
    let today = PolicySource::today();
    let expired: Vec<_> = written.exceptions.iter().filter(|it| it.has_expired(today)).collect();
    let policy = Policy::new(rules, config.limits, written.on(today));
    let digest = policy.digest()?;
    if *json {
        let file = &policy.file;
        let ok = true;
        say(json!({"version": 1, "ok": ok, "digest": digest, "policy": file, "expired": expired}))?;
        return Ok(true);
    }
    say(format!("valid  {}\n  digest: {digest}", Escaped::path(path)))?;
    say(format!("  severities changed: {}", policy.file.severity.len()))?;
    for exception in &written.exceptions {
        let state = if exception.has_expired(today) { "expired on" } else { "until" };
        say(format!("  exception, {state} {}: {}", exception.expires, exception.reason))?;
    }
    Ok(true)
}
