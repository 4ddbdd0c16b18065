//! `bot`: the Feishu and Lark chat bot. `docs/bot.md` lists the settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::fetch::{self, RegistryArgs};
use super::review_settings::ReviewArgs;
use super::settings::{Settings, choose};
use crate::bot::{self, App, Keys, Providers, Scanner, Store};
use crate::model::{Budgets, Models};
use crate::pipeline::Pipeline;
use crate::review::Panel;
use crate::skill::{Role, Scope};

const DEFAULT_URL: &str = "https://open.feishu.cn";
const DEFAULT_DAILY_REVIEWS: u32 = 10;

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

pub fn run(args: &Args, settings: Settings) -> Result<bool> {
    let file = &settings.file.bot;
    let id = choose(None, "BOT_APP_ID", file.app_id.clone())?;
    // No flag: other users can read a command line.
    let secret = choose(None, "BOT_APP_SECRET", file.app_secret.clone())?;
    let (id, secret) = id
        .zip(secret)
        .context("set VAULT_SKILLS_BOT_APP_ID and VAULT_SKILLS_BOT_APP_SECRET to your app's")?;
    let url = choose(args.url.clone(), "BOT_URL", file.url.clone())?;
    let app = App::new(url.as_deref().unwrap_or(DEFAULT_URL), id, secret)?;
    let state = choose(args.state.clone(), "BOT_STATE", file.state.clone())?
        .context("give the bot a folder, with --state DIR or VAULT_SKILLS_BOT_STATE")?;
    let daily_reviews = choose(args.daily_reviews, "BOT_DAILY_REVIEWS", file.daily_reviews)?;

    let mut models = settings.models(None)?;
    let panel = settings.panel(&ReviewArgs::default(), &mut models)?;
    let seats = settings.seats()?;
    let scanner = Scanner {
        pipeline: pipeline(&settings, models, panel)?,
        sources: fetch::connect(&args.registries, &settings)?,
        providers: Providers::new(seats.iter().map(|(role, it)| (*role, it.endpoint.as_str()))),
        daily_reviews: daily_reviews.unwrap_or(DEFAULT_DAILY_REVIEWS),
        store: Store::open(&state)?,
        pipeline_on: Box::new(move |keys| pipeline_on(keys, &settings, &state)),
    };
    bot::run(app, scanner).map(|never| match never {})
}

/// Strangers choose what it reads, so it never goes without the sandbox.
fn pipeline(settings: &Settings, models: Models, panel: Option<Panel>) -> Result<Pipeline> {
    let pipeline = Pipeline::new(true, settings.limits)
        .context("the bot needs the sandbox, and does not run without one")?
        .asking(models);
    Ok(pipeline.with_policy(settings.policy()?).scanning(Scope::Packages).reviewing(panel))
}

/// Has the operator's models, and none of the operator's keys, budgets or cached answers.
fn pipeline_on(keys: &Keys, settings: &Settings, state: &Path) -> Result<Pipeline> {
    let mut models = Models::new(Some(&state.join("own-keys")), 0, Budgets::default());
    for (role, mut seat) in settings.seats()? {
        if let Some(key) = keys.get(&role) {
            seat.api_key = Some(key.clone());
            models.add(role, seat)?;
        }
    }
    ensure!(models.client(Role::Reviewer).is_some(), "there is no key for the reviewer");
    let panel = settings.panel(&ReviewArgs::default(), &mut Models::default())?;
    let panel = panel.map(|panel| {
        let jury = panel.jury.filter(|jurors| models.clients().len() > jurors.len());
        Panel { jury, ..panel }
    });
    pipeline(settings, models, panel)
}
