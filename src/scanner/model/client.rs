//! One model on one server.

use std::time::Duration;

use anyhow::ensure;
use serde_json::Value;

use super::budget::{Prices, Tokens};
use super::endpoint::Endpoint;
use super::secrets::Secrets;
use super::slots::Slots;
use super::transport::Transport;
use super::{Unavailable, reply, request};
use crate::skill::{Answer, Context, Digest, Prompt, Usage};

const MIN_CONTEXT_TOKENS: u32 = 2048;
const MAX_CONCURRENCY: usize = 64;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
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
    pub context: Context,
    /// Requests in flight at once, from the whole process.
    pub concurrency: usize,
    pub prices: Option<Prices>,
}

pub struct Client {
    model: String,
    context: Context,
    prices: Prices,
    endpoint: Endpoint,
    transport: Transport,
    secrets: Secrets,
    pub(super) slots: Slots,
}

/// A prompt that is fit to send.
pub(super) struct Request {
    prompt: Prompt,
    body: Value,
}

impl Client {
    /// Contacts nothing. Neither this nor `ask` may be called from async code.
    pub fn new(settings: Settings) -> anyhow::Result<Self> {
        ensure!(!settings.model.trim().is_empty(), "the model's name is empty");
        ensure!(!settings.timeout.is_zero(), "the model timeout must be at least one second");
        ensure!(
            settings.context.tokens >= MIN_CONTEXT_TOKENS,
            "model_context must be at least {MIN_CONTEXT_TOKENS}"
        );
        ensure!(
            (1..=MAX_CONCURRENCY).contains(&settings.concurrency),
            "model_concurrency must be from 1 to {MAX_CONCURRENCY}"
        );
        let key = settings.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let endpoint = Endpoint::parse(&settings.endpoint, settings.format)?;
        Ok(Self {
            transport: Transport::new(&endpoint.url, key, settings.timeout)?,
            secrets: Secrets::new(&endpoint.url, key),
            slots: Slots::new(settings.concurrency),
            model: settings.model,
            context: settings.context,
            prices: settings.prices.unwrap_or_default(),
            endpoint,
        })
    }

    pub fn model(&self) -> &str {
        &self.model
    }

    pub fn context(&self) -> Context {
        self.context
    }

    pub fn concurrency(&self) -> usize {
        self.slots.count()
    }

    /// Blocks until the model answers. It passes by the cache and the budgets, so it is for
    /// checking on a server; a skill's prompts go through `Models`.
    pub fn ask(&self, prompt: &Prompt) -> Result<Answer, Unavailable> {
        self.prepare(prompt).map_or_else(Ok, |request| self.send(&request).0)
    }

    /// A prompt that may not be sent has its answer already.
    pub(super) fn prepare(&self, prompt: &Prompt) -> Result<Request, Answer> {
        let prompt = request::bounded(prompt, self.context).ok_or(Answer::TooLong)?;
        let body = request::body(self.endpoint.api, &self.model, self.context, &prompt);
        let body = body.map_err(|fault| Answer::Unusable(fault.into()))?;
        Ok(Request { prompt, body })
    }

    /// A cache key that no other model or server shares, and that holds no credential.
    pub(super) fn key(&self, parts: &[&str]) -> Digest {
        Digest::of_parts([&[self.endpoint.to_string().as_str(), &self.model], parts].concat())
    }

    pub(super) fn key_of(&self, request: &Request) -> Digest {
        self.key(&["request", &request.body.to_string()])
    }

    /// What a request counts for until its server says.
    pub(super) fn estimate(&self, request: &Request) -> Usage {
        self.prices.of(Tokens::estimate(&request.prompt))
    }

    /// A request may be billed and still bring no answer.
    pub(super) fn send(&self, request: &Request) -> (Result<Answer, Unavailable>, Usage) {
        let (answer, usage) = match self.transport.post(&request.body) {
            Ok(response) => {
                let tokens = reply::tokens(&request.prompt, self.context, &response);
                let answer =
                    reply::read(self.endpoint.api, &self.model, &request.prompt, &response);
                (answer, self.prices.of(tokens))
            }
            Err(failure) if failure.may_have_run => (Err(failure.cause), self.estimate(request)),
            Err(failure) => (Err(failure.cause), Usage::default()),
        };
        let answer = match answer {
            // The reply goes to a worker, which must not learn the key from a server that echoes.
            Ok(Answer::Text(text)) if self.secrets.appear_in(&text) => {
                Ok(Answer::Unusable("the reply repeats a credential".into()))
            }
            Ok(answer) => Ok(answer),
            Err(cause) => {
                let cause = self.secrets.redact(&cause);
                Err(Unavailable(format!("{} at {}: {cause}", self.model, self.endpoint).into()))
            }
        };
        (answer, usage)
    }
}
