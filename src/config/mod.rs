//! One `Config`, resolved and checked once, and the parts of the program that are built from it.
//!
//! A flag beats a variable, which beats the user's config file, which beats the vault's own.

mod doctor;
mod exam;
mod layers;
mod limits;
mod models;
mod review;
mod role;
mod settings;
mod status;
mod variables;
mod vault_file;
mod vault_record_v1;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use confique::{Config as _, Layer as _};

pub use self::doctor::Check;
use self::layers::merge;
use self::settings::{Layer, Settings};
pub use self::settings::{Level, LogFormat};
use crate::firewall::daemon::QueueSettings;
use crate::firewall::monitor::{Monitor, Webhook};
use crate::firewall::vault::{Layout, VaultReader};
use crate::list::{Downloader, Upstream};
use crate::scanner::Scanner;
use crate::scanner::policy::PolicySource;
use crate::skill::{Limits, RewordPlan, Rules, read_rule_folders};
use crate::sources::relay::Relay;
use crate::sources::{self, Account, Registry, Sources};

/// What the command line says.
pub struct Flags {
    pub settings: Layer,
    pub config_file: Option<PathBuf>,
    /// Each is `NAME=VALUE`.
    pub limits: Vec<String>,
    /// Such a command also reads the vault's own config file.
    pub works_on_a_vault: bool,
    /// Leaves out what that file says about how skills are judged.
    pub other_settings: bool,
    pub no_sandbox: bool,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            settings: Layer::empty(),
            config_file: None,
            limits: Vec::new(),
            works_on_a_vault: false,
            other_settings: false,
            no_sandbox: false,
        }
    }
}

pub struct Config {
    pub settings: Settings,
    pub limits: Limits,
    /// From every source but the vault's own file, which is where they may be saved.
    given: Layer,
    other_settings: bool,
    no_sandbox: bool,
}

impl Config {
    /// Reads no file but the config files, so that a faulty policy stops only what needs it.
    pub fn load(mut flags: Flags) -> Result<Self> {
        flags.settings.limits = Some(limits::from_flags(&flags.limits)?);
        let from_file = layers::from_users_file(flags.config_file)?;
        let mut given = merge(merge(flags.settings, layers::from_variables()?), from_file);
        models::settle_level(&mut given);

        if flags.works_on_a_vault && given.vault.is_none() {
            given.vault = users_vault();
        }
        let from_vault = match given.vault.as_deref().filter(|_| flags.works_on_a_vault) {
            Some(root) => vault_file::read(&Layout::new(root), flags.other_settings)?,
            None => Layer::empty(),
        };
        let from_vault = vault_file::inherited(from_vault, &given)?;
        let all = merge(merge(given.clone(), from_vault), Layer::default_values());
        let mut settings = Settings::from_layer(all)?;
        let limits = limits::resolve(&settings.limits.take().unwrap_or_default())?;
        check_ranges(&settings)?;
        let Flags { other_settings, no_sandbox, .. } = flags;
        Ok(Self { settings, limits, given, other_settings, no_sandbox })
    }

    pub fn layout(&self) -> Result<Layout> {
        let Settings { vault, key_file, public_key_file, .. } = &self.settings;
        let root = vault.clone().or_else(users_vault);
        let root =
            root.context("there is no home folder, so say where the vault is, with --vault DIR or VAULT_SKILLS_VAULT")?;
        Ok(Layout::new(&root).with_keys(key_file.clone(), public_key_file.clone()))
    }

    /// For commands that must not take a mistyped path for an empty vault, or make one there.
    pub fn existing_layout(&self) -> Result<Layout> {
        let layout = self.layout()?;
        layout.require().map(|()| layout)
    }

    pub fn reader(&self) -> Result<VaultReader> {
        VaultReader::open(&self.layout()?)
    }

    /// The built-in rules and the operator's.
    pub fn rules(&self) -> Result<Arc<Rules>> {
        let added = read_rule_folders(&self.settings.rules)?;
        Ok(if added.is_empty() { Arc::clone(Rules::builtin()) } else { Rules::with(added).into() })
    }

    pub fn policy(&self) -> Result<PolicySource> {
        PolicySource::open(self.settings.policy.as_deref(), self.rules()?)
    }

    /// With the operator's rules and policy, and no model.
    pub fn scanner(&self) -> Result<Scanner> {
        self.scanner_under(self.policy()?)
    }

    /// For showing a skill's text. The rules say which credentials to star out.
    pub fn scanner_for_showing(&self) -> Result<Scanner> {
        self.scanner_under(PolicySource::without_file(self.rules()?))
    }

    /// For commands that judge nothing, and must work while a rule or policy file is faulty.
    pub fn scanner_for_unpacking(&self) -> Result<Scanner> {
        self.scanner_under(PolicySource::default())
    }

    /// Fails where there is no sandbox, unless the user has asked for none.
    pub fn scanner_under(&self, policy: PolicySource) -> Result<Scanner> {
        let scanner = if self.no_sandbox {
            tracing::warn!("workers run without Landlock and seccomp");
            Scanner::new(false, self.limits).context("cannot start a worker")?
        } else {
            Scanner::new(true, self.limits).map_err(|error| {
                anyhow!("{error:#}. With --no-sandbox, skills are parsed unconfined")
            })?
        };
        Ok(scanner.with_policy(policy))
    }

    pub fn queue_settings(&self) -> QueueSettings {
        QueueSettings {
            jobs: self.settings.jobs.get().into(),
            settle: Duration::from_millis(self.settings.settle_ms.into()),
            rescan: Duration::from_secs(self.settings.rescan_seconds.get().into()),
            push_timeout: self.fetch_timeout(),
        }
    }

    /// For one request to a registry of any kind.
    pub fn fetch_timeout(&self) -> Duration {
        Duration::from_secs(self.settings.fetch_timeout.get().into())
    }

    pub fn monitor(&self) -> Result<Monitor> {
        let Settings { metrics_listen, webhook_url, webhook_secret, .. } = &self.settings;
        let webhook = webhook_url.as_ref().map(|url| Webhook::new(url, webhook_secret.as_deref()));
        Ok(Monitor { metrics: *metrics_listen, webhook: webhook.transpose()? })
    }

    pub fn sources(&self) -> Result<Sources> {
        let settings = &self.settings;
        let hosts = settings.allow_hosts.iter().flat_map(|hosts| hosts.split(',')).map(str::trim);
        let network = sources::Settings {
            allow_hosts: hosts.filter(|host| !host.is_empty()).map(String::from).collect(),
            allow_private: settings.allow_private,
            timeout: self.fetch_timeout(),
        };
        Sources::new(&network, |registry| self.account(registry))
    }

    /// Where the sources of a list are got from.
    pub fn upstream<'a>(&'a self, scanner: &'a Scanner) -> Upstream<'a> {
        let connect = || match &self.settings.fetcher_socket {
            Some(socket) => Relay::connect(socket, &self.limits).map(Downloader::Relayed),
            None => self.sources().map(|it| Downloader::Direct(it.remembering_answers().into())),
        };
        Upstream::new(scanner, self.settings.vault.as_deref(), connect)
    }

    /// A registry that has no keys in `Settings` still has its two variables.
    fn account(&self, registry: &Registry) -> Result<Account> {
        let Settings { clawhub_url, clawhub_token, github_url, github_token, .. } = &self.settings;
        let name = registry.name.to_uppercase();
        let variable =
            |end| variables::read(&format!("VAULT_SKILLS_{name}_{end}"), variables::value);
        Ok(match name.as_str() {
            "CLAWHUB" => Account { url: clawhub_url.clone(), token: clawhub_token.clone() },
            "GITHUB" => Account { url: github_url.clone(), token: github_token.clone() },
            _ => Account { url: variable("URL")?, token: variable("TOKEN")? },
        })
    }
}

/// For when no other is named.
fn users_vault() -> Option<PathBuf> {
    Some(variables::user_folder("XDG_DATA_HOME", ".local/share")?.join("vault"))
}

fn check_ranges(Settings { review, reword_batch, .. }: &Settings) -> Result<()> {
    let most = RewordPlan::MAX_BATCH;
    ensure!((1..=most).contains(reword_batch), "reword_batch must be from 1 to {most}");
    ensure!((0.0..=1.0).contains(&review.threshold), "the review threshold must be from 0 to 1");
    ensure!(review.reply_tokens > 0, "the review's reply_tokens must be at least 1");
    Ok(())
}
