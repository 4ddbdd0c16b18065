//! The client for Ollama's native API and for OpenAI-compatible endpoints.
//!
//! It trusts neither side: a worker writes the prompt, and the server may answer anything.

mod endpoint;
mod reply;
mod request;
mod secrets;
mod transport;

use std::time::Duration;

use anyhow::ensure;

use self::endpoint::Endpoint;
use self::secrets::Secrets;
use self::transport::Transport;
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
    /// For one request, from connecting to the last byte of the reply.
    pub timeout: Duration,
}

/// The model cannot be used just now, so the skill waits.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(pub Escaped);

pub struct Client {
    model: String,
    endpoint: Endpoint,
    transport: Transport,
    secrets: Secrets,
}

impl Client {
    /// Contacts nothing. Neither this nor `ask` may be called from async code.
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        ensure!(!settings.model.trim().is_empty(), "the model's name is empty");
        ensure!(!settings.timeout.is_zero(), "the model's timeout is zero");
        let key = settings.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let endpoint = Endpoint::parse(&settings.endpoint, settings.format)?;
        Ok(Self {
            transport: Transport::new(&endpoint.url, key, settings.timeout)?,
            secrets: Secrets::new(&endpoint.url, key),
            model: settings.model,
            endpoint,
        })
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    /// Blocks until the model answers.
    pub fn ask(&self, prompt: &Prompt) -> Result<Answer, Unavailable> {
        let Some(prompt) = request::bounded(prompt) else {
            return Ok(Answer::Unusable("the prompt is too long to send".into()));
        };
        let body = request::body(self.endpoint.api, &self.model, &prompt);
        let answer = self
            .transport
            .post(&body)
            .and_then(|response| reply::read(self.endpoint.api, &self.model, &prompt, &response))
            .map_err(|cause| {
                let cause = self.secrets.redact(&cause);
                Unavailable(format!("{} at {}: {cause}", self.model, self.endpoint).into())
            })?;
        Ok(match answer {
            // The reply goes to a worker, which must not learn the key from a server that echoes.
            Answer::Text(text) if self.secrets.appear_in(&text) => {
                Answer::Unusable("the reply repeats a credential".into())
            }
            answer => answer,
        })
    }
}
