//! `fetch`: from a registry into `inbound/`.

use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::output::say;
use super::settings::{Settings, VaultArgs, choose};
use crate::pipeline::Pipeline;
use crate::skill::{Escaped, Origin};
use crate::sources::{self, Account, Download, Failure, Registry, Sources};
use crate::vault::Doorstep;

const DEFAULT_TIMEOUT_SECONDS: u32 = 300;

#[derive(clap::Args)]
pub struct Args {
    /// On ClawHub, @owner/slug[@version], a bare slug or its URL. On GitHub, owner/repo[/path][@ref] or its URL
    source: String,
    #[command(flatten)]
    vault: VaultArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    registries: RegistryArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Registries")]
pub struct RegistryArgs {
    /// ClawHub's address [default: https://clawhub.ai]
    #[arg(long, value_name = "URL")]
    clawhub_url: Option<String>,
    /// The address of GitHub's API [default: https://api.github.com]
    #[arg(long, value_name = "URL")]
    github_url: Option<String>,
    /// More hosts that a registry may redirect to, with commas between them
    #[arg(long, value_name = "HOSTS")]
    allow_hosts: Option<String>,
    /// Allow private, loopback and link-local addresses
    #[arg(long)]
    allow_private: bool,
    /// How long one request may take [default: 300]
    #[arg(long, value_name = "SECONDS")]
    fetch_timeout: Option<std::num::NonZeroU32>,
}

pub fn run(args: &Args, settings: &Settings) -> Result<bool> {
    let layout = settings.layout(&args.vault)?;
    let pipeline = settings.pipeline_without_policy()?;
    let Some(Download { listing, folder, .. }) =
        download(&args.source, &args.registries, settings, &pipeline)?
    else {
        return Ok(false);
    };
    let drop = Escaped::path(&Doorstep::open(layout)?.deliver(folder, &listing)?);
    if listing.suspicious {
        tracing::warn!("the registry marks this skill as suspicious, so it will be held");
    }
    if args.json {
        say(json!({"drop": drop, "origin": Origin::Fetched(Box::new(listing))}))?;
    } else {
        say(format!("fetched    {listing}\n  written to {drop}"))?;
    }
    Ok(true)
}

/// The checked files of `source`, or `None` once the user has been told why there are none.
pub fn download(
    source: &str,
    args: &RegistryArgs,
    settings: &Settings,
    pipeline: &Pipeline,
) -> Result<Option<Download>> {
    let found = connect(args, settings)?.fetch(source, pipeline);
    match found.with_context(|| format!("cannot fetch {source}")) {
        Err(error) if error.is::<Failure>() => {
            super::complain(&error);
            Ok(None)
        }
        found => found.map(Some),
    }
}

pub fn connect(args: &RegistryArgs, settings: &Settings) -> Result<Sources> {
    let file = &settings.file;
    let hosts = choose(args.allow_hosts.clone(), "ALLOW_HOSTS", Some(file.allow_hosts.join(",")))?;
    let hosts = hosts.iter().flat_map(|hosts| hosts.split(',')).map(str::trim);
    let private = choose(args.allow_private.then(|| "true".to_owned()), "ALLOW_PRIVATE", None)?;
    let timeout = choose(args.fetch_timeout, "FETCH_TIMEOUT", file.fetch_timeout)?;
    let network = sources::Settings {
        allow_hosts: hosts.filter(|host| !host.is_empty()).map(String::from).collect(),
        allow_private: match private.map(|it| it.to_ascii_lowercase()).as_deref() {
            None => file.allow_private,
            Some("1" | "true" | "yes" | "on") => true,
            Some("0" | "false" | "no" | "off") => false,
            Some(_) => bail!("VAULT_SKILLS_ALLOW_PRIVATE must be true or false"),
        },
        timeout: Duration::from_secs(timeout.map_or(DEFAULT_TIMEOUT_SECONDS, u32::from).into()),
    };
    Sources::new(&network, |registry: &Registry| {
        let name = registry.name.to_uppercase();
        let (flag, url, token) = match name.as_str() {
            "CLAWHUB" => (&args.clawhub_url, &file.clawhub_url, &file.clawhub_token),
            "GITHUB" => (&args.github_url, &file.github_url, &file.github_token),
            _ => (&None, &None, &None),
        };
        Ok(Account {
            url: choose(flag.clone(), &format!("{name}_URL"), url.clone())?,
            // No flag: other users can read a command line.
            token: choose(None, &format!("{name}_TOKEN"), token.clone())?,
        })
    })
}
