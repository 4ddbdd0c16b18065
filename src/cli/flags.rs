//! The flags that are settings, in the groups that commands share.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::logging;
use crate::agents::{AGENTS, Agent};
use crate::config::{Config, Flags, Level, LogFormat};
use crate::firewall::vault::claim_to_be;
use crate::list::LIST_FILE;
use crate::scanner::model::ApiFormat;
use crate::scanner::policy::review::Aggregation;
use crate::skill::{Escaped, SkillName};

/// A group of flags.
pub trait SetsFlags {
    fn set(&self, flags: &mut Flags);
}

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub struct GlobalArgs {
    /// The config file [default: ~/.config/vault-skills/config.toml, if it exists]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Change a limit, such as file_bytes=33554432
    #[arg(long, global = true, value_name = "NAME=VALUE")]
    limit: Vec<String>,
    /// Also apply the rule files in this folder. May be given more than once
    #[arg(long, global = true, value_name = "DIR")]
    rules: Vec<PathBuf>,
    /// The policy file
    #[arg(long, global = true, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Go on without the policy, rules, limits and models in the vault's own config file
    #[arg(long, global = true)]
    other_settings: bool,
    /// Your name for the ledger, where the system cannot tell it. It is recorded as claimed
    #[arg(long = "as", global = true, value_name = "NAME", env = "VAULT_SKILLS_AS")]
    claimed: Option<String>,
    /// Parse skills without Landlock and seccomp. Certificates record it
    #[arg(long, global = true)]
    no_sandbox: bool,
    /// How to write the log on standard error [default: text]
    #[arg(long, global = true, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
}

#[derive(clap::Args)]
pub struct VaultArgs {
    /// The vault's folder [default: ~/.local/share/vault-skills/vault]
    #[arg(long, value_name = "DIR")]
    vault: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct ListArgs {
    /// The list of skills. Its lock lies beside it
    #[arg(long, value_name = "FILE", env = "VAULT_SKILLS_LIST", default_value = LIST_FILE)]
    pub list: PathBuf,
}

#[derive(clap::Args)]
pub struct ModelArgs {
    /// How to rebuild [default: model if a model or endpoint is configured, else structural]
    #[arg(long)]
    level: Option<Level>,
    /// The model that rewords the prose [default: qwen2.5-coder:1.5b]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The model server [default: http://localhost:11434]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// The server's protocol [default: told by the endpoint's path]
    #[arg(long, value_name = "FORMAT")]
    api_format: Option<ApiFormat>,
    /// How long one model call may take [default: 120]
    #[arg(long, value_name = "SECONDS")]
    model_timeout: Option<u32>,
    /// Hold a skill if the model fails on any passage, even one with no finding
    #[arg(long)]
    reword_strict: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model review")]
pub struct ReviewArgs {
    /// Send suspicious skills to the configured reviewer and jury
    #[arg(long)]
    pub review: bool,
    /// Review every skill, also those that are not suspicious or are blocked already
    #[arg(long, requires = "review")]
    review_all: bool,
    /// How the reviewer's four risks become one [default: weighted]
    #[arg(long, requires = "review", value_name = "RULE")]
    review_rule: Option<Aggregation>,
    /// The risk, from 0 to 1, that sends a skill to the jury [default: 0.4]
    #[arg(long, requires = "review", value_name = "RISK")]
    review_threshold: Option<f64>,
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

impl GlobalArgs {
    /// The config, under these flags and the command's `groups`. It also starts the log.
    pub fn load(&self, groups: &[&dyn SetsFlags]) -> Result<Config> {
        self.claimed.iter().map(|it| it.trim()).filter(|it| !it.is_empty()).for_each(claim_to_be);
        let mut flags = Flags {
            config_file: self.config.clone(),
            limits: self.limit.clone(),
            other_settings: self.other_settings,
            no_sandbox: self.no_sandbox,
            ..Flags::default()
        };
        flags.settings.rules = Some(self.rules.clone()).filter(|folders| !folders.is_empty());
        flags.settings.policy = self.policy.clone();
        flags.settings.log_format = self.log_format;
        groups.iter().for_each(|group| group.set(&mut flags));

        let config = Config::load(flags);
        // A fault in the config is reported in the format that was asked for, if that is known.
        let format = config.as_ref().map(|config| config.settings.log_format).ok();
        logging::start(format.or(self.log_format).unwrap_or_else(LogFormat::from_variable))?;
        config
    }
}

pub fn skill_name(text: &str) -> Result<SkillName> {
    SkillName::slug(text).context("a skill's name has a letter or a digit")
}

pub fn agent_by_name() -> impl TypedValueParser<Value = &'static Agent> {
    let names = PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name));
    names.try_map(|name| Agent::named(&name).ok_or("there is no such agent"))
}

impl VaultArgs {
    pub fn is_given(&self) -> bool {
        self.vault.is_some()
    }

    /// Another command on the same vault, for the user to type.
    pub fn in_command(&self, command: &str) -> String {
        let flag = self.vault.as_ref().map(|it| format!(" --vault {}", Escaped::path(it)));
        format!("vault-skills {command}{}", flag.unwrap_or_default())
    }
}

impl SetsFlags for VaultArgs {
    fn set(&self, flags: &mut Flags) {
        flags.works_on_a_vault = true;
        flags.settings.vault = self.vault.clone();
    }
}

impl SetsFlags for ModelArgs {
    fn set(&self, Flags { settings, .. }: &mut Flags) {
        settings.level = self.level;
        settings.model = self.model.clone();
        settings.endpoint = self.endpoint.clone();
        settings.api_format = self.api_format;
        settings.model_timeout = self.model_timeout;
        settings.reword_strict = self.reword_strict.then_some(true);
    }
}

impl SetsFlags for ReviewArgs {
    fn set(&self, Flags { settings, .. }: &mut Flags) {
        settings.review.all = self.review_all.then_some(true);
        settings.review.rule = self.review_rule;
        settings.review.threshold = self.review_threshold;
    }
}

impl SetsFlags for RegistryArgs {
    fn set(&self, Flags { settings, .. }: &mut Flags) {
        settings.clawhub_url = self.clawhub_url.clone();
        settings.github_url = self.github_url.clone();
        settings.allow_hosts = self.allow_hosts.clone().map(|hosts| vec![hosts]);
        settings.allow_private = self.allow_private.then_some(true);
        settings.fetch_timeout = self.fetch_timeout;
    }
}
