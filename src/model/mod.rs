//! The client for Ollama's native API and for OpenAI-compatible endpoints.

use std::time::Duration;

use crate::skill::{Answer, Escaped, Prompt};

pub const DEFAULT_MODEL: &str = "qwen2.5-coder:1.5b";
pub const DEFAULT_ENDPOINT: &str = "http://localhost:11434";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ApiFormat {
    Ollama,
    Openai,
}

pub struct Settings {
    pub model: String,
    pub endpoint: String,
    /// `None` leaves it to the endpoint's path.
    pub format: Option<ApiFormat>,
    pub api_key: Option<String>,
    pub timeout: Duration,
}

/// The model cannot be used just now, so the skill waits.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub Escaped);

pub struct Client {
    settings: Settings,
}

impl Client {
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        Ok(Self { settings })
    }

    pub fn model(&self) -> &str {
        &self.settings.model
    }

    /// Blocks until the model answers.
    pub fn ask(&self, _prompt: &Prompt) -> Result<Answer, Unavailable> {
        Err(Unavailable("no client".into()))
    }
}
