//! One HTTP exchange, bounded in time, size and tries.

use std::error::Error;
use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{StatusCode, blocking, redirect};
use serde_json::Value;
use url::{Host, Url};

const MAX_RESPONSE_BYTES: u64 = 256 * 1024;
/// The pause before each try after the first, unless the server names its own.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];
/// If the server asks for longer, the skill is deferred and the thread is free for others.
const MAX_PAUSE: Duration = Duration::from_secs(10);
/// One bad header must not stop a daemon for good.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

pub struct Response {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

pub struct Transport {
    http: blocking::Client,
    url: Url,
    timeout: Duration,
    /// `Retry-After` binds every thread, and the skills that come later.
    quiet_until: Mutex<Instant>,
}

impl Transport {
    pub fn new(url: &Url, key: Option<&str>, timeout: Duration) -> anyhow::Result<Self> {
        // This fails only if a provider is installed already, which serves as well.
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = blocking::Client::builder()
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none());
        if let Some(key) = key {
            let mut bearer = HeaderValue::from_str(&format!("Bearer {key}"))
                .context("the API key has a character that no header can carry")?;
            bearer.set_sensitive(true);
            builder = builder.default_headers(HeaderMap::from_iter([(AUTHORIZATION, bearer)]));
        }
        if is_loopback(url) {
            builder = builder.no_proxy();
        }
        if url.scheme() == "http" {
            // Loading the system's roots is slow, and fails in an image that has none.
            builder = builder.tls_certs_only([]);
        }
        let http = builder.build().context("cannot set up the model client")?;
        Ok(Self { http, url: url.clone(), timeout, quiet_until: Mutex::new(Instant::now()) })
    }

    /// Tries again after a fault that may pass, but not after a timeout.
    pub fn post(&self, body: &Value) -> Result<Response, String> {
        let mut pauses = PAUSES.into_iter();
        loop {
            self.keep_quiet()?;
            // Set here, the timeout covers the whole body. On the client it covers each read.
            let sent = self.http.post(self.url.clone()).timeout(self.timeout).json(body).send();
            let may_pass = match &sent {
                Ok(response) => matches!(response.status().as_u16(), 408 | 429 | 500..),
                Err(error) => !error.is_timeout(),
            };
            if may_pass && let Some(wait) = sent.as_ref().ok().and_then(retry_after) {
                let mut until = self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
                *until = (*until).max(Instant::now() + wait);
            }
            match pauses.next() {
                Some(pause) if may_pass => thread::sleep(pause),
                _ => return read(sent.map_err(|error| self.describe(error))?),
            }
        }
    }

    fn keep_quiet(&self) -> Result<(), String> {
        let until = *self.quiet_until.lock().unwrap_or_else(PoisonError::into_inner);
        let wait = until.saturating_duration_since(Instant::now());
        if wait > MAX_PAUSE {
            return Err(format!("the server asks for no requests for {} s", wait.as_secs()));
        }
        thread::sleep(wait);
        Ok(())
    }

    fn describe(&self, error: reqwest::Error) -> String {
        if error.is_timeout() {
            return format!("no reply within {:?}", self.timeout);
        }
        format!("cannot be reached: {}", root_cause(&error.without_url()))
    }
}

fn read(response: blocking::Response) -> Result<Response, String> {
    let (status, mut body) = (response.status(), Vec::new());
    let mut bounded = response.take(MAX_RESPONSE_BYTES + 1);
    bounded
        .read_to_end(&mut body)
        .map_err(|error| format!("the response broke off: {}", root_cause(&error)))?;
    if bounded.limit() == 0 {
        return Err(format!("the response is over {MAX_RESPONSE_BYTES} bytes"));
    }
    Ok(Response { status, body })
}

fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

fn retry_after(response: &blocking::Response) -> Option<Duration> {
    wait_named(response.headers().get(RETRY_AFTER)?.to_str().ok()?, Timestamp::now())
}

/// The header holds a number of seconds, or a date.
fn wait_named(header: &str, now: Timestamp) -> Option<Duration> {
    let wait = header.parse().map(Duration::from_secs).ok().or_else(|| {
        DateTimeParser::new().parse_timestamp(header).ok()?.duration_since(now).try_into().ok()
    })?;
    Some(wait.min(MAX_RETRY_AFTER))
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_forms_of_retry_after_and_bounds_them() {
        let now = "2025-01-31T12:00:00Z".parse().unwrap();
        for (header, seconds) in [
            ("7", Some(7)),
            ("Fri, 31 Jan 2025 12:00:30 GMT", Some(30)),
            ("18446744073709551615", Some(MAX_RETRY_AFTER.as_secs())),
            ("Fri, 31 Jan 2025 11:00:00 GMT", None),
            ("soon", None),
        ] {
            assert_eq!(wait_named(header, now), seconds.map(Duration::from_secs), "{header}");
        }
    }
}
