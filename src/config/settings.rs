//! Every setting, with its key in a config file, its variable and its default.
//!
//! `confique` derives a `Layer` from these, in which each field is optional: what one source says.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::num::{NonZeroU16, NonZeroU32};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::limits::LimitName;
use super::role::RoleSettings;
use super::variables as parse;
use crate::scanner::model::ApiFormat;
use crate::scanner::policy::review::Aggregation;

pub type Layer = <Settings as confique::Config>::Layer;

#[derive(confique::Config)]
#[config(layer_attr(derive(Clone, Serialize)), layer_attr(serde(deny_unknown_fields)))]
pub struct Settings {
    #[expect(dead_code, reason = "it is checked in the file's layer")]
    pub version: Option<u32>,
    #[config(env = "VAULT_SKILLS_VAULT", parse_env = parse::value)]
    pub vault: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_KEY_FILE", parse_env = parse::value)]
    pub key_file: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_PUBLIC_KEY_FILE", parse_env = parse::value)]
    pub public_key_file: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_POLICY", parse_env = parse::value)]
    pub policy: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_RULES", parse_env = parse::paths, default = [])]
    pub rules: Vec<PathBuf>,
    /// Each has a variable `VAULT_SKILLS_LIMIT_<NAME>`.
    pub(super) limits: Option<BTreeMap<LimitName, usize>>,
    #[config(env = "VAULT_SKILLS_LOG_FORMAT", parse_env = parse::choice, default = "text")]
    pub log_format: LogFormat,

    // The rebuild's model. `RoleSettings` reads its variables.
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
    #[config(env = "VAULT_SKILLS_LEVEL", parse_env = parse::choice)]
    pub level: Option<Level>,
    #[config(env = "VAULT_SKILLS_REWORD_STRICT", parse_env = parse::switch, default = false)]
    pub reword_strict: bool,
    #[config(env = "VAULT_SKILLS_REWORD_BATCH", parse_env = parse::value, default = 8)]
    pub reword_batch: usize,
    #[config(env = "VAULT_SKILLS_REWORD_SECONDS", parse_env = parse::value)]
    pub reword_seconds: Option<NonZeroU32>,
    #[config(env = "VAULT_SKILLS_REWORD_GATE", parse_env = parse::choice, default = "exam")]
    pub reword_gate: GateChoice,

    // All models.
    #[config(env = "VAULT_SKILLS_MODEL_STORE", parse_env = parse::value)]
    pub model_store: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_MODEL_CACHE_BYTES", parse_env = parse::value, default = 67_108_864)]
    pub model_cache_bytes: u64,
    #[config(nested)]
    pub budget: BudgetSettings,
    #[config(nested)]
    pub review: ReviewSettings,

    // The daemon.
    #[config(env = "VAULT_SKILLS_JOBS", parse_env = parse::value, default = 2)]
    pub jobs: NonZeroU16,
    #[config(env = "VAULT_SKILLS_SETTLE_MS", parse_env = parse::value, default = 1000)]
    pub settle_ms: u32,
    #[config(env = "VAULT_SKILLS_RESCAN_SECONDS", parse_env = parse::value, default = 30)]
    pub rescan_seconds: NonZeroU32,
    #[config(env = "VAULT_SKILLS_METRICS_LISTEN", parse_env = parse::value)]
    pub metrics_listen: Option<SocketAddr>,
    #[config(env = "VAULT_SKILLS_WEBHOOK_URL", parse_env = parse::value)]
    pub webhook_url: Option<String>,
    #[config(env = "VAULT_SKILLS_WEBHOOK_SECRET", parse_env = parse::value)]
    pub webhook_secret: Option<String>,

    // Registries.
    #[config(env = "VAULT_SKILLS_CLAWHUB_URL", parse_env = parse::value)]
    pub clawhub_url: Option<String>,
    #[config(env = "VAULT_SKILLS_CLAWHUB_TOKEN", parse_env = parse::value)]
    pub clawhub_token: Option<String>,
    #[config(env = "VAULT_SKILLS_GITHUB_URL", parse_env = parse::value)]
    pub github_url: Option<String>,
    #[config(env = "VAULT_SKILLS_GITHUB_TOKEN", parse_env = parse::value)]
    pub github_token: Option<String>,
    /// An item may hold several hosts, with commas between them.
    #[config(env = "VAULT_SKILLS_ALLOW_HOSTS", parse_env = parse::list, default = [])]
    pub allow_hosts: Vec<String>,
    #[config(env = "VAULT_SKILLS_ALLOW_PRIVATE", parse_env = parse::switch, default = false)]
    pub allow_private: bool,
    #[config(env = "VAULT_SKILLS_FETCH_TIMEOUT", parse_env = parse::value, default = 300)]
    pub fetch_timeout: NonZeroU32,
    #[config(env = "VAULT_SKILLS_FETCHER_SOCKET", parse_env = parse::value)]
    pub fetcher_socket: Option<PathBuf>,

    #[config(nested)]
    #[cfg_attr(not(feature = "feishu"), expect(dead_code, reason = "one file serves every build"))]
    pub bot: BotSettings,
}

#[derive(confique::Config)]
#[config(layer_attr(derive(Clone, Serialize)), layer_attr(serde(deny_unknown_fields)))]
pub struct BudgetSettings {
    #[config(env = "VAULT_SKILLS_BUDGET_SKILL_TOKENS", parse_env = parse::value)]
    pub skill_tokens: Option<u64>,
    #[config(env = "VAULT_SKILLS_BUDGET_SKILL_COST", parse_env = parse::value)]
    pub skill_cost: Option<f64>,
    #[config(env = "VAULT_SKILLS_BUDGET_DAY_TOKENS", parse_env = parse::value)]
    pub day_tokens: Option<u64>,
    #[config(env = "VAULT_SKILLS_BUDGET_DAY_COST", parse_env = parse::value)]
    pub day_cost: Option<f64>,
}

#[derive(confique::Config)]
#[config(layer_attr(derive(Clone, Serialize)), layer_attr(serde(deny_unknown_fields)))]
pub struct ReviewSettings {
    #[config(env = "VAULT_SKILLS_REVIEW_ALL", parse_env = parse::switch, default = false)]
    pub all: bool,
    #[config(env = "VAULT_SKILLS_REVIEW_RULE", parse_env = parse::choice, default = "weighted")]
    pub rule: Aggregation,
    #[config(env = "VAULT_SKILLS_REVIEW_THRESHOLD", parse_env = parse::value, default = 0.4)]
    pub threshold: f64,
    #[config(env = "VAULT_SKILLS_REVIEW_CLEARS_HOLDS", parse_env = parse::switch, default = false)]
    pub clears_holds: bool,
    /// The longest reply that the schema allows, with room to spare.
    #[config(env = "VAULT_SKILLS_REVIEW_REPLY_TOKENS", parse_env = parse::value, default = 512)]
    pub reply_tokens: u32,
    #[config(env = "VAULT_SKILLS_REVIEW_FAST_PATH", parse_env = parse::value)]
    pub fast_path: Option<PathBuf>,
    pub reviewer: Option<RoleSettings>,
    pub jury: Option<Vec<RoleSettings>>,
}

#[derive(confique::Config)]
#[config(layer_attr(derive(Clone, Serialize)), layer_attr(serde(deny_unknown_fields)))]
#[cfg_attr(not(feature = "feishu"), expect(dead_code, reason = "one file serves every build"))]
pub struct BotSettings {
    #[config(env = "VAULT_SKILLS_BOT_APP_ID", parse_env = parse::value)]
    pub app_id: Option<String>,
    #[config(env = "VAULT_SKILLS_BOT_APP_SECRET", parse_env = parse::value)]
    pub app_secret: Option<String>,
    #[config(env = "VAULT_SKILLS_BOT_URL", parse_env = parse::value, default = "https://open.feishu.cn")]
    pub url: String,
    #[config(env = "VAULT_SKILLS_BOT_STATE", parse_env = parse::value)]
    pub state: Option<PathBuf>,
    #[config(env = "VAULT_SKILLS_BOT_DAILY_REVIEWS", parse_env = parse::value, default = 10)]
    pub daily_reviews: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Structural,
    Model,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GateChoice {
    Exam,
    Words,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}
