//! One model on one server.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::ensure;
use serde_json::Value;

use super::budget::{Prices, Tokens};
use super::dialect::Dialect;
use super::endpoint::Endpoint;
use super::reply::Reading;
use super::secrets::Secrets;
use super::transport::Transport;
use super::{Unavailable, lock, reply, request};
use crate::scanner::slots::Slots;
use crate::skill::{Answer, Context, Digest, Prompt, Shape, Usage};

const MIN_CONTEXT_TOKENS: u32 = 2048;
const MAX_CONCURRENCY: usize = 64;
/// What a hosted model may think for one answer. Any other has what its context leaves.
const THINKING_TOKENS: u32 = 16_384;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum ApiFormat {
    Ollama,
    Openai,
    Anthropic,
    Azure,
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
    dialect: Mutex<Dialect>,
    transport: Transport,
    secrets: Secrets,
    pub(super) slots: Slots,
}

/// A prompt that is fit to send.
pub(super) struct Request {
    prompt: Prompt,
    /// In the API's first dialect, so that it names the same answer in every process.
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
            transport: Transport::new(&endpoint, key, settings.timeout)?,
            dialect: Mutex::new(Dialect::of(endpoint.api)),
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
        let body = self.body(Dialect::of(self.endpoint.api), &prompt);
        let body = body.map_err(|fault| Answer::Unusable(fault.into()))?;
        Ok(Request { prompt, body })
    }

    fn body(&self, dialect: Dialect, prompt: &Prompt) -> Result<Value, &'static str> {
        let max_tokens = self.reply_tokens(dialect, prompt);
        request::body(self.endpoint.api, dialect, &self.model, self.context, prompt, max_tokens)
    }

    fn reply_tokens(&self, dialect: Dialect, prompt: &Prompt) -> u32 {
        let read = Tokens::estimate(prompt).input.try_into().unwrap_or(u32::MAX);
        let most = prompt.max_tokens.saturating_add(THINKING_TOKENS);
        match (dialect.thinks, self.endpoint.is_hosted) {
            (false, _) => prompt.max_tokens,
            (true, true) => most,
            (true, false) => {
                self.context.tokens.saturating_sub(read).clamp(prompt.max_tokens, most)
            }
        }
    }

    /// A cache key that no other model or server shares, and that holds no credential.
    pub(super) fn key_of(&self, request: &Request) -> Digest {
        let (endpoint, body) = (self.endpoint.to_string(), request.body.to_string());
        Digest::of_parts([endpoint.as_str(), &self.model, "request", &body])
    }

    /// What a request counts for until its server says.
    pub(super) fn estimate(&self, request: &Request) -> Usage {
        self.prices.of(Tokens::estimate(&request.prompt))
    }

    /// Sends it again in a plainer dialect for as long as that may help. A request may be billed
    /// and still bring no answer.
    pub(super) fn send(&self, request: &Request) -> (Result<Answer, Unavailable>, Usage) {
        let wants_json = matches!(request.prompt.shape, Shape::Json(_));
        let mut dialect = *lock(&self.dialect);
        let mut usage = Usage::default();
        loop {
            let (reading, used) = self.exchange(dialect, &request.prompt);
            usage = Usage { calls: usage.calls.max(used.calls), ..usage + used };
            let next = match &reading {
                Reading::BadRequest { complaint, .. } => dialect.without(complaint, wants_json),
                Reading::SpentOnThinking => dialect.thinking(),
                // Only a dialect that has worked is kept, so that no one error can spoil it.
                Reading::Answer(Answer::Text(_)) => {
                    *lock(&self.dialect) = dialect;
                    None
                }
                _ => None,
            };
            match next {
                Some(next) => dialect = next,
                None => return (self.conclude(reading), usage),
            }
        }
    }

    fn exchange(&self, dialect: Dialect, prompt: &Prompt) -> (Reading, Usage) {
        let body = match self.body(dialect, prompt) {
            Ok(body) => body,
            Err(fault) => {
                return (Reading::Answer(Answer::Unusable(fault.into())), Usage::default());
            }
        };
        let output = self.reply_tokens(dialect, prompt).into();
        let estimate = Tokens { output, ..Tokens::estimate(prompt) };
        match self.transport.post(&body) {
            Ok(response) => {
                let most = 2 * u64::from(self.context.tokens) + output;
                let usage = self.prices.of(reply::tokens(estimate, most, &response));
                (reply::read(&self.endpoint, &self.model, prompt, &response), usage)
            }
            Err(failure) => {
                let usage = failure.may_have_run.then(|| self.prices.of(estimate));
                (Reading::Unavailable(failure.cause), usage.unwrap_or_default())
            }
        }
    }

    /// An answer goes to a worker, which must not learn the key from a server that echoes.
    fn conclude(&self, reading: Reading) -> Result<Answer, Unavailable> {
        let unusable = |cause: &str| Ok(Answer::Unusable(cause.into()));
        match reading {
            Reading::Answer(Answer::Text(text)) if self.secrets.appear_in(&text) => {
                unusable("the reply repeats a credential")
            }
            Reading::Answer(answer) => Ok(answer),
            Reading::SpentOnThinking => unusable("the reply was cut short, with room to think"),
            Reading::Refused(message) | Reading::BadRequest { message, .. } => {
                let message = self.secrets.redact(&message);
                Ok(Answer::Refused(format!("{} refused: {message}", self.model).into()))
            }
            Reading::Unavailable(cause) => {
                let cause = self.secrets.redact(&cause);
                Err(Unavailable(format!("{} at {}: {cause}", self.model, self.endpoint).into()))
            }
        }
    }
}
