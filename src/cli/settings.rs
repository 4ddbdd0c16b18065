//! Settings come from flags, then `VAULT_SKILLS_*` variables, then one config file.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use serde::Deserialize;

use super::model_settings::{BudgetFile, Level, ModelArgs};
use super::review_settings::{ReviewArgs, ReviewFile};
use crate::model::ApiFormat;
use crate::pipeline::Pipeline;
use crate::skill::{Limits, saved_text};
use crate::vault::Layout;

const PREFIX: &str = "VAULT_SKILLS_";
const CONFIG_FILE: &str = "config.toml";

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
    /// Go on without the policy, rules, limits or models that the vault is run with
    #[arg(long, global = true)]
    other_settings: bool,
    /// Parse skills without Landlock and seccomp. Certificates record it
    #[arg(long, global = true)]
    no_sandbox: bool,
    /// How to write the log on standard error [default: text]
    #[arg(long, global = true, value_name = "FORMAT")]
    pub log_format: Option<super::logging::LogFormat>,
}

#[derive(clap::Args)]
pub struct VaultArgs {
    /// The vault's folder
    #[arg(long, value_name = "DIR")]
    vault: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConfigFile {
    version: Option<u32>,
    vault: Option<PathBuf>,
    key_file: Option<PathBuf>,
    public_key_file: Option<PathBuf>,
    pub level: Option<Level>,
    pub model: Option<String>,
    pub endpoint: Option<String>,
    pub api_format: Option<ApiFormat>,
    pub api_key: Option<String>,
    pub api_key_file: Option<PathBuf>,
    pub model_timeout: Option<u32>,
    pub model_context: Option<u32>,
    pub model_concurrency: Option<usize>,
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    pub reword_strict: Option<bool>,
    pub reword_batch: Option<usize>,
    pub model_store: Option<PathBuf>,
    pub model_cache_bytes: Option<u64>,
    pub budget: BudgetFile,
    pub review: ReviewFile,
    pub jobs: Option<std::num::NonZeroU16>,
    pub settle_ms: Option<u32>,
    pub rescan_seconds: Option<std::num::NonZeroU32>,
    pub clawhub_url: Option<String>,
    pub clawhub_token: Option<String>,
    pub github_url: Option<String>,
    pub github_token: Option<String>,
    pub allow_hosts: Vec<String>,
    pub allow_private: bool,
    pub fetch_timeout: Option<std::num::NonZeroU32>,
    pub log_format: Option<super::logging::LogFormat>,
    pub metrics_listen: Option<std::net::SocketAddr>,
    pub webhook_url: Option<String>,
    pub webhook_secret: Option<String>,
    #[cfg_attr(not(feature = "feishu"), allow(dead_code, reason = "one file serves every build"))]
    pub bot: BotFile,
    rules: Vec<PathBuf>,
    policy: Option<PathBuf>,
    limits: Limits,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(not(feature = "feishu"), allow(dead_code, reason = "one file serves every build"))]
pub struct BotFile {
    pub app_id: Option<String>,
    pub app_secret: Option<String>,
    pub url: Option<String>,
    pub state: Option<PathBuf>,
    pub daily_reviews: Option<u32>,
}

pub struct Settings {
    pub file: ConfigFile,
    pub limits: Limits,
    pub rule_folders: Vec<PathBuf>,
    pub policy_file: Option<PathBuf>,
    pub other_settings: bool,
    no_sandbox: bool,
}

impl Settings {
    pub fn load(args: &GlobalArgs) -> Result<Self> {
        // Never the working folder: that may be the very skill under inspection.
        let home =
            env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let home = home.or_else(|| Some(env::home_dir()?.join(".config")));
        let usual = home.and_then(|home| config_in(&home.join("vault-skills")));
        let file = match choose(args.config.clone(), "CONFIG", usual)? {
            Some(path) => read(&path).with_context(|| format!("cannot use {}", path.display()))?,
            None => ConfigFile::default(),
        };
        let rule_folders = match choose::<String>(None, "RULES", None)? {
            _ if !args.rules.is_empty() => args.rules.clone(),
            Some(list) => env::split_paths(&list).filter(|path| path != Path::new("")).collect(),
            None => file.rules.clone(),
        };
        let policy_file = choose(args.policy.clone(), "POLICY", file.policy.clone())?;
        let limits = limits(file.limits, &args.limit)?;
        let GlobalArgs { other_settings, no_sandbox, .. } = *args;
        Ok(Self { limits, rule_folders, policy_file, other_settings, no_sandbox, file })
    }

    pub fn layout(&self, args: &VaultArgs) -> Result<Layout> {
        let root = choose(args.vault.clone(), "VAULT", self.file.vault.clone())?;
        let root =
            root.context("say where the vault is, with --vault DIR or VAULT_SKILLS_VAULT")?;
        let key = choose(None, "KEY_FILE", self.file.key_file.clone())?;
        let public_copy = choose(None, "PUBLIC_KEY_FILE", self.file.public_key_file.clone())?;
        Ok(Layout::new(&root).with_keys(key, public_copy))
    }

    /// With the operator's policy and no model.
    pub fn pipeline(&self) -> Result<Pipeline> {
        let policy = self.policy()?;
        Ok(self.pipeline_without_policy()?.with_policy(policy))
    }

    /// Fails where there is no sandbox, unless the user has asked for none.
    pub fn pipeline_without_policy(&self) -> Result<Pipeline> {
        if self.no_sandbox {
            tracing::warn!("workers run without Landlock and seccomp");
            return Pipeline::new(false, self.limits).context("cannot start a worker");
        }
        Pipeline::new(true, self.limits)
            .map_err(|error| anyhow!("{error:#}. With --no-sandbox, skills are parsed unconfined"))
    }

    pub fn rebuilding_pipeline(
        &self,
        args: &ModelArgs,
        vault: Option<&Layout>,
    ) -> Result<Pipeline> {
        let mut models = self.models(vault)?;
        let reword = self.rewording(args, &mut models)?;
        // Whatever has a vault can sign, and so must review.
        let panel = vault.map(|_| self.panel(&ReviewArgs::default(), &mut models)).transpose()?;
        Ok(self.pipeline()?.asking(models).rewording(reword).reviewing(panel.flatten()))
    }
}

/// The flag, or else `VAULT_SKILLS_<name>`, or else the config file's value.
pub fn choose<T: FromStr<Err: ToString>>(
    flag: Option<T>,
    name: &str,
    file: Option<T>,
) -> Result<Option<T>> {
    match flag {
        Some(value) => Ok(Some(value)),
        None => Ok(variable(&format!("{PREFIX}{name}"))?.or(file)),
    }
}

/// An empty variable counts as unset, which is how compose passes one that has no value.
pub fn variable<T: FromStr<Err: ToString>>(name: &str) -> Result<Option<T>> {
    let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let value = value.to_str().with_context(|| format!("{name} is not UTF-8"))?;
    value.parse().map(Some).map_err(|error: T::Err| anyhow!("{name}: {}", error.to_string()))
}

pub fn choice<T: ValueEnum>(name: &str) -> Result<Option<T>> {
    let parse = |text: String| {
        T::from_str(&text, true).map_err(|_| {
            let values = T::value_variants().iter().filter_map(T::to_possible_value);
            let values: Vec<String> = values.map(|value| value.get_name().to_owned()).collect();
            anyhow!("{name} must be {}", values.join(" or "))
        })
    };
    variable(name)?.map(parse).transpose()
}

/// `config.toml`, or else that name in another letter case.
fn config_in(folder: &Path) -> Option<PathBuf> {
    let is_named = |entry: &fs::DirEntry| entry.file_name().eq_ignore_ascii_case(CONFIG_FILE);
    let respelt =
        || fs::read_dir(folder).ok()?.flatten().filter(is_named).map(|it| it.path()).max();
    Some(folder.join(CONFIG_FILE)).filter(|path| path.exists()).or_else(respelt)
}

fn read(path: &Path) -> Result<ConfigFile> {
    let mut file: ConfigFile = saved_text::read_toml(&fs::read(path)?)?;
    ensure!(file.version.is_none_or(|version| version == 1), "this release reads only version 1");
    // Beside the file, since the working folder may be a skill.
    let beside = file.rules.iter_mut().chain(&mut file.policy).chain(&mut file.review.fast_path);
    beside.for_each(|named| *named = path.with_file_name("").join(&*named));
    Ok(file)
}

fn limits(from_file: Limits, flags: &[String]) -> Result<Limits> {
    let mut table: std::collections::BTreeMap<String, usize> =
        serde_json::from_value(serde_json::to_value(from_file)?)?;
    for (name, value) in &mut table {
        *value = variable(&format!("{PREFIX}LIMIT_{}", name.to_uppercase()))?.unwrap_or(*value);
    }
    for flag in flags {
        let (name, value) = flag.split_once('=').context("--limit takes NAME=VALUE")?;
        let Some(slot) = table.get_mut(name) else {
            let names: Vec<&str> = table.keys().map(String::as_str).collect();
            bail!("there is no limit called {name}; choose from {}", names.join(", "));
        };
        *slot = value.parse().with_context(|| format!("--limit {name} needs a whole number"))?;
    }
    if let Some((name, _)) = table.iter().find(|&(_, &value)| value == 0) {
        bail!("the limit {name} must be at least 1");
    }
    Ok(serde_json::from_value(serde_json::to_value(table)?)?)
}
