//! `bot`: the Feishu and Lark chat bot.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::flags::{GlobalArgs, RegistryArgs, SetsFlags};
use crate::bot::{self, App, Service};
use crate::config::Flags;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  VAULT_SKILLS_BOT_APP_ID=cli_... VAULT_SKILLS_BOT_APP_SECRET=... \
                        vault-skills bot --state ./bot-state"
)]
pub struct Args {
    /// The bot's own folder, for the day's counts and the users' keys
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
    /// For Lark, https://open.larksuite.com [default: https://open.feishu.cn]
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Model reviews that each user gets in a day on your keys [default: 10]
    #[arg(long, value_name = "COUNT")]
    daily_reviews: Option<u32>,
    #[command(flatten)]
    registries: RegistryArgs,
}

impl SetsFlags for Args {
    fn set(&self, Flags { settings, .. }: &mut Flags) {
        settings.bot.state = self.state.clone();
        settings.bot.url = self.url.clone();
        settings.bot.daily_reviews = self.daily_reviews;
    }
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let config = global.load(&[args, &args.registries])?;
    let settings = &config.settings.bot;
    // No flag: other users can read a command line.
    let (id, secret) = (settings.app_id.clone().zip(settings.app_secret.clone()))
        .context("set VAULT_SKILLS_BOT_APP_ID and VAULT_SKILLS_BOT_APP_SECRET to your app's")?;
    let app = App::new(&settings.url, id, secret)?;
    bot::run(app, Service::new(config)?).map(|never| match never {})
}
