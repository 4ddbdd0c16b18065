//! The settings of each model, and of the cache and budgets that all share.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use serde::Deserialize;

use super::settings::{Settings, choice, choose, variable};
use crate::model::{self, ApiFormat, Budget, Budgets, Models, Prices};
use crate::skill::{Context, RewordPlan, Role};
use crate::vault::Layout;

const DEFAULT_TIMEOUT_SECONDS: u32 = 120;
const DEFAULT_CACHE_BYTES: u64 = 64 * 1024 * 1024;
const DEFAULT_BATCH: usize = 8;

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
    /// Hold a skill if the model fails on any sentence, even one with no finding
    #[arg(long)]
    reword_strict: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Structural,
    Model,
}

/// One role's keys in the config file. The rebuild's stand at the top, and the others' in tables.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoleFile {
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
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetFile {
    skill_tokens: Option<u64>,
    skill_cost: Option<f64>,
    day_tokens: Option<u64>,
    day_cost: Option<f64>,
}

impl RoleFile {
    /// Reads `VAULT_SKILLS_<prefix>MODEL` and the rest over the file. `None` if no model is named.
    pub fn settings(&self, prefix: &str) -> Result<Option<model::Settings>> {
        let role = Self::from_variables(prefix)?.or(self.clone());
        let complete = |model| role.complete(model, Context { tokens: 8192 }, 4);
        role.model.clone().map(complete).transpose()
    }

    /// No flag gives a key: other users can read a command line.
    fn from_variables(prefix: &str) -> Result<Self> {
        let name = |name: &str| format!("VAULT_SKILLS_{prefix}{name}");
        Ok(Self {
            model: variable(&name("MODEL"))?,
            endpoint: variable(&name("ENDPOINT"))?,
            api_format: choice(&name("API_FORMAT"))?,
            api_key: variable(&name("API_KEY"))?,
            api_key_file: variable(&name("API_KEY_FILE"))?,
            model_timeout: variable(&name("MODEL_TIMEOUT"))?,
            model_context: variable(&name("MODEL_CONTEXT"))?,
            model_concurrency: variable(&name("MODEL_CONCURRENCY"))?,
            input_price: variable(&name("INPUT_PRICE"))?,
            output_price: variable(&name("OUTPUT_PRICE"))?,
        })
    }

    fn or(self, weaker: Self) -> Self {
        // A key and a key file are one setting.
        let has_key = self.api_key.is_some() || self.api_key_file.is_some();
        Self {
            model: self.model.or(weaker.model),
            endpoint: self.endpoint.or(weaker.endpoint),
            api_format: self.api_format.or(weaker.api_format),
            api_key: if has_key { self.api_key } else { weaker.api_key },
            api_key_file: if has_key { self.api_key_file } else { weaker.api_key_file },
            model_timeout: self.model_timeout.or(weaker.model_timeout),
            model_context: self.model_context.or(weaker.model_context),
            model_concurrency: self.model_concurrency.or(weaker.model_concurrency),
            input_price: self.input_price.or(weaker.input_price),
            output_price: self.output_price.or(weaker.output_price),
        }
    }

    fn complete(
        &self,
        model: String,
        context: Context,
        concurrency: usize,
    ) -> Result<model::Settings> {
        let input = amount("input_price", self.input_price)?;
        let output = amount("output_price", self.output_price)?;
        ensure!(input.is_some() == output.is_some(), "give both input_price and output_price");
        let timeout = self.model_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        ensure!(timeout > 0, "the model timeout must be at least one second");
        Ok(model::Settings {
            model,
            endpoint: self.endpoint.as_deref().unwrap_or(model::DEFAULT_ENDPOINT).into(),
            format: self.api_format,
            api_key: self.key()?,
            timeout: Duration::from_secs(timeout.into()),
            context: self.model_context.map_or(context, |tokens| Context { tokens }),
            concurrency: self.model_concurrency.unwrap_or(concurrency),
            prices: input.zip(output).map(|(input, output)| Prices { input, output }),
        })
    }

    fn key(&self) -> Result<Option<String>> {
        let Some(path) = &self.api_key_file else { return Ok(self.api_key.clone()) };
        ensure!(self.api_key.is_none(), "give api_key or api_key_file, not both");
        // The working folder may be a skill. The path is not shown, in case it is the key itself.
        ensure!(path.is_absolute(), "api_key_file must be an absolute path");
        let key = fs::read_to_string(path);
        let key = key.with_context(|| format!("cannot read the key in {}", path.display()))?;
        ensure!(!key.trim().is_empty(), "there is no key in {}", path.display());
        Ok(Some(key))
    }
}

impl Settings {
    /// Has no client yet. Without a vault, the cache is the user's.
    pub fn models(&self, vault: Option<&Layout>) -> Result<Models> {
        let file = &self.file;
        let given = choose(None, "MODEL_STORE", file.model_store.clone())?;
        ensure!(given.iter().all(|it| it.is_absolute()), "model_store must be an absolute path");
        let folder = given.or(vault.map(Layout::model_store)).or_else(users_store);
        let cache_bytes = choose(None, "MODEL_CACHE_BYTES", file.model_cache_bytes)?;
        let budget = |scope: &str, tokens, cost| {
            let tokens = choose(None, &format!("BUDGET_{scope}_TOKENS"), tokens)?;
            let cost = choose(None, &format!("BUDGET_{scope}_COST"), cost)?;
            anyhow::Ok(Budget { tokens, cost: amount("a budget", cost)? })
        };
        let budgets = Budgets {
            skill: budget("SKILL", file.budget.skill_tokens, file.budget.skill_cost)?,
            day: budget("DAY", file.budget.day_tokens, file.budget.day_cost)?,
        };
        Ok(Models::new(folder.as_deref(), cache_bytes.unwrap_or(DEFAULT_CACHE_BYTES), budgets))
    }

    /// Adds the rebuild's model. `None` at the structural level.
    pub fn rewording(&self, args: &ModelArgs, models: &mut Models) -> Result<Option<RewordPlan>> {
        let flag = args.reword_strict.then_some(true);
        let strict = choose(flag, "REWORD_STRICT", self.file.reword_strict)?.unwrap_or_default();
        let Some(model) = self.rebuild_model(args)? else {
            ensure!(!strict, "reword_strict needs the model level: name a model or an endpoint");
            return Ok(None);
        };
        let batch = choose(None, "REWORD_BATCH", self.file.reword_batch)?.unwrap_or(DEFAULT_BATCH);
        let most = RewordPlan::MAX_BATCH;
        ensure!((1..=most).contains(&batch), "reword_batch must be from 1 to {most}");
        models.add(Role::Rebuild, model)?;
        Ok(models.client(Role::Rebuild).map(|client| RewordPlan {
            strict,
            batch,
            concurrency: client.concurrency(),
            context: client.context(),
        }))
    }

    /// `None` at the structural level, where no endpoint is ever contacted.
    pub fn rebuild_model(&self, args: &ModelArgs) -> Result<Option<model::Settings>> {
        let level = args.level.or(choice("VAULT_SKILLS_LEVEL")?).or(self.file.level);
        if level == Some(Level::Structural) {
            return Ok(None);
        }
        let flags = RoleFile {
            model: args.model.clone(),
            endpoint: args.endpoint.clone(),
            api_format: args.api_format,
            model_timeout: args.model_timeout,
            ..RoleFile::default()
        };
        let cdr = RoleFile {
            model: variable("CDR_MODEL")?,
            endpoint: variable("CDR_ENDPOINT")?,
            api_format: choice("CDR_API_FORMAT")?,
            api_key: variable("CDR_API_KEY")?,
            model_timeout: variable("CDR_TIMEOUT")?,
            ..RoleFile::default()
        };
        let role = flags.or(RoleFile::from_variables("")?).or(cdr).or(self.rebuild_role());
        if level.is_none() && role.model.is_none() && role.endpoint.is_none() {
            return Ok(None);
        }
        let model = role.model.as_deref().unwrap_or(model::DEFAULT_MODEL).into();
        // A local server answers in turn, and the wait would count against the timeout.
        role.complete(model, Context { tokens: 4096 }, 1).map(Some)
    }

    fn rebuild_role(&self) -> RoleFile {
        let file = &self.file;
        RoleFile {
            model: file.model.clone(),
            endpoint: file.endpoint.clone(),
            api_format: file.api_format,
            api_key: file.api_key.clone(),
            api_key_file: file.api_key_file.clone(),
            model_timeout: file.model_timeout,
            model_context: file.model_context,
            model_concurrency: file.model_concurrency,
            input_price: file.input_price,
            output_price: file.output_price,
        }
    }
}

fn users_store() -> Option<PathBuf> {
    let home = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let home = home.or_else(|| Some(env::home_dir()?.join(".cache")))?;
    home.is_absolute().then(|| home.join("vault-skills/model-store"))
}

fn amount(name: &str, value: Option<f64>) -> Result<Option<f64>> {
    ensure!(value.is_none_or(|it| it.is_finite() && it >= 0.0), "{name} must be 0 or more");
    Ok(value)
}
