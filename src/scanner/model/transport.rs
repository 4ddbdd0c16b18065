//! One HTTP exchange, bounded in time, size and tries.

use std::io::Read;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, InvalidHeaderValue};
use reqwest::{StatusCode, blocking};
use serde_json::Value;
use url::Url;

use super::endpoint::Endpoint;
use super::{ApiFormat, lock};
use crate::http::{self, root_cause};

const MAX_RESPONSE_BYTES: u64 = 256 * 1024;
/// The pause before each try after the first, unless the server names its own.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// If the server asks for longer, the skill is deferred and the thread is free for others.
const MAX_PAUSE: Duration = Duration::from_secs(10);

pub struct Response {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

pub struct Failure {
    pub cause: String,
    /// The server may have run the prompt, and so may bill for it.
    pub may_have_run: bool,
}

pub struct Transport {
    http: blocking::Client,
    url: Url,
    timeout: Duration,
    /// `Retry-After` binds every thread, and the skills that come later.
    retry_after: Mutex<Instant>,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, key: Option<&str>, timeout: Duration) -> anyhow::Result<Self> {
        let url = &endpoint.url;
        let headers = headers(endpoint.format, key)
            .context("the API key has a character that no header can carry")?;
        let builder = http::client_for(url).default_headers(headers);
        let http = builder.build().context("cannot set up the model client")?;
        Ok(Self { http, url: url.clone(), timeout, retry_after: Mutex::new(Instant::now()) })
    }

    /// Tries again after a temporary fault, but not after a timeout.
    pub fn post(&self, body: &Value) -> Result<Response, Failure> {
        let mut pauses = PAUSES.into_iter();
        loop {
            self.wait_for_retry_after().map_err(|cause| Failure { cause, may_have_run: false })?;
            // Set here, the timeout covers the whole body. On the client it covers each read.
            let sent = self.http.post(self.url.clone()).timeout(self.timeout).json(body).send();
            let is_transient = match &sent {
                Ok(response) => matches!(response.status().as_u16(), 408 | 429 | 500..),
                Err(error) => !error.is_timeout(),
            };
            if is_transient && let Some(wait) = sent.as_ref().ok().and_then(http::retry_after) {
                let mut until = lock(&self.retry_after);
                *until = (*until).max(Instant::now() + wait);
            }
            match pauses.next() {
                Some(pause) if is_transient => thread::sleep(pause),
                _ => {
                    let response = sent.map_err(|error| self.describe(error))?;
                    return read(response).map_err(|cause| Failure { cause, may_have_run: true });
                }
            }
        }
    }

    fn wait_for_retry_after(&self) -> Result<(), String> {
        let until = *lock(&self.retry_after);
        let wait = until.saturating_duration_since(Instant::now());
        if wait > MAX_PAUSE {
            return Err(format!("the server asks for no requests for {} s", wait.as_secs()));
        }
        thread::sleep(wait);
        Ok(())
    }

    fn describe(&self, error: reqwest::Error) -> Failure {
        let may_have_run = error.is_timeout() && !error.is_connect();
        let cause = if error.is_timeout() {
            format!("no reply within {:?}", self.timeout)
        } else {
            format!("cannot be reached: {}", root_cause(&error.without_url()))
        };
        Failure { cause, may_have_run }
    }
}

fn headers(format: ApiFormat, key: Option<&str>) -> Result<HeaderMap, InvalidHeaderValue> {
    let mut headers = HeaderMap::new();
    if format == ApiFormat::Anthropic {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    let Some(key) = key else { return Ok(headers) };
    let mut bare = HeaderValue::from_str(key)?;
    bare.set_sensitive(true);
    match format {
        ApiFormat::Anthropic => headers.insert("x-api-key", bare),
        // An Entra token, which is a JWT, goes as a bearer.
        ApiFormat::Azure if !key.starts_with("eyJ") => headers.insert("api-key", bare),
        _ => headers.insert(AUTHORIZATION, http::bearer(key)?),
    };
    Ok(headers)
}

fn read(response: blocking::Response) -> Result<Response, String> {
    let status = response.status();
    let mut body = Vec::new();
    let mut bounded = response.take(MAX_RESPONSE_BYTES + 1);
    bounded
        .read_to_end(&mut body)
        .map_err(|error| format!("the response broke off: {}", root_cause(&error)))?;
    if bounded.limit() == 0 {
        return Err(format!("the response is over {MAX_RESPONSE_BYTES} bytes"));
    }
    Ok(Response { status, body })
}
