//! The bot's scanners: one that the operator pays for, and one on a user's own keys.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::providers::Keys;
use crate::config::Config;
use crate::scanner::Scanner;
use crate::scanner::model::{Budgets, Models};
use crate::scanner::review::Panel;
use crate::skill::Role;

pub fn state_folder(config: &Config) -> Result<&Path> {
    let folder = config.settings.bot.state.as_deref();
    folder.context("give the bot a folder, with --state DIR or VAULT_SKILLS_BOT_STATE")
}

pub fn on_operators_keys(config: &Config) -> Result<Scanner> {
    let mut models = config.models(None)?;
    let panel = config.panel(&mut models)?;
    sandboxed(config, models, panel)
}

/// Has the operator's models, and none of the operator's keys, budgets or cached answers.
pub fn on_users_keys(config: &Config, keys: &Keys) -> Result<Scanner> {
    let store = state_folder(config)?.join("own-keys");
    let mut models = Models::new(Some(&store), 0, Budgets::default());
    for (role, mut model) in config.review_models()? {
        if let Some(key) = keys.get(&role) {
            model.api_key = Some(key.clone());
            models.add(role, model)?;
        }
    }
    ensure!(models.client(Role::Reviewer).is_some(), "there is no key for the reviewer");
    let panel = config.panel(&mut Models::default())?.map(|panel| {
        let jury = panel.jury.filter(|jurors| models.clients().len() > jurors.len());
        Panel { jury, ..panel }
    });
    sandboxed(config, models, panel)
}

/// Strangers choose what it reads, so it never goes without the sandbox.
fn sandboxed(config: &Config, models: Models, panel: Option<Panel>) -> Result<Scanner> {
    let scanner = Scanner::new(true, config.limits)
        .context("the bot needs the sandbox, and does not run without one")?;
    Ok(scanner.with_policy(config.policy()?).with_models(models, None, panel))
}
