//! The HTTP client of every connector.
//!
//! It follows redirects itself, so that `Guard` checks each hop and a token reaches only its own
//! host. Every response is bounded in size and time, and a short rate limit is waited out.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use hyper_util::client::proxy::matcher::Matcher;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::StatusCode;
use reqwest::blocking::{self, Response};
use reqwest::header::{ACCEPT, AUTHORIZATION, LOCATION};
use serde::de::DeserializeOwned;
use url::Url;

use super::throttle::{is_throttled, wait_asked};
use super::{Failure, Guard, Server};
use crate::http::{self, root_cause};

pub const MAX_ARCHIVE_BYTES: u64 = 100_000_000;
const MAX_ANSWER_BYTES: u64 = 4_000_000;
/// How much of a refusal is quoted.
const QUOTED_BYTES: usize = 300;
const MAX_REDIRECTS: usize = 5;
/// How long a server may stay silent.
const MAX_SILENCE: Duration = Duration::from_secs(30);
/// After a 429 that names no wait of its own.
const PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];
/// If the server asks for longer, the user is told when to come back.
const MAX_PAUSE: Duration = Duration::from_secs(60);

pub struct Client {
    guard: Guard,
    proxies: Matcher,
    direct: blocking::Client,
    /// It resolves only the proxy's name, which the operator chose and may be private.
    proxied: blocking::Client,
    timeout: Duration,
    /// The latest answers, oldest first, if they are to be remembered.
    answers: Option<Mutex<Answers>>,
}

type Answers = VecDeque<(Url, Vec<u8>)>;

impl Client {
    pub fn new(guard: Guard, timeout: Duration) -> Result<Self> {
        let builder = || http::client().https_only(true).timeout(timeout.min(MAX_SILENCE));
        let cannot =
            "cannot set up HTTPS; check SSL_CERT_FILE, or install the system's CA certificates";
        let direct = builder().no_proxy().dns_resolver(Arc::new(guard.resolver()));
        Ok(Self {
            guard,
            // The matcher that `proxied` itself consults.
            proxies: Matcher::from_system(),
            direct: direct.build().context(cannot)?,
            proxied: builder().build().context(cannot)?,
            timeout,
            answers: None,
        })
    }

    pub fn remembering(self) -> Self {
        Self { answers: Some(Mutex::default()), ..self }
    }

    fn once(
        &self,
        url: &Url,
        ask: impl FnOnce() -> Result<Vec<u8>, Failure>,
    ) -> Result<Vec<u8>, Failure> {
        let Some(answers) = &self.answers else { return ask() };
        let mut answers = answers.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, answer)) = answers.iter().find(|(asked, _)| asked == url) {
            return Ok(answer.clone());
        }
        let answer = ask()?;
        answers.push_back((url.clone(), answer.clone()));
        while answers.iter().map(|(_, it)| it.len() as u64).sum::<u64>() > MAX_ARCHIVE_BYTES {
            answers.pop_front();
        }
        Ok(answer)
    }

    pub fn json<T: DeserializeOwned>(&self, server: &Server, url: &Url) -> Result<T, Failure> {
        parse(server, &self.answer(server, url, "application/json")?)
    }

    pub fn answer(&self, server: &Server, url: &Url, accept: &str) -> Result<Vec<u8>, Failure> {
        self.up_to(MAX_ANSWER_BYTES, server, url, accept)
    }

    pub fn up_to(
        &self,
        limit: u64,
        server: &Server,
        url: &Url,
        accept: &str,
    ) -> Result<Vec<u8>, Failure> {
        self.once(url, || {
            let (response, deadline) = self.get(server, url, accept)?;
            read(response, limit, deadline, &ProgressBar::hidden())
        })
    }

    /// For what begins now.
    pub fn deadline(&self) -> Instant {
        Instant::now() + self.timeout
    }

    /// Shows its progress if standard error is a terminal.
    pub fn archive(&self, server: &Server, url: &Url) -> Result<Vec<u8>, Failure> {
        self.once(url, || self.download(server, url))
    }

    fn download(&self, server: &Server, url: &Url) -> Result<Vec<u8>, Failure> {
        let (response, deadline) = self.get(server, url, "*/*")?;
        let (bar, template) = match response.content_length() {
            Some(length) => (ProgressBar::new(length), "{wide_bar} {bytes}/{total_bytes} {eta}"),
            None => (ProgressBar::no_length(), "{spinner} {bytes} {bytes_per_sec}"),
        };
        let style = ProgressStyle::with_template(template).map_err(Failure::because)?;
        let bar = bar.with_style(style).with_finish(ProgressFinish::AndClear);
        read(response, MAX_ARCHIVE_BYTES, deadline, &bar)
    }

    /// A successful response, and the time by which its body must have come.
    fn get(
        &self,
        server: &Server,
        url: &Url,
        accept: &str,
    ) -> Result<(Response, Instant), Failure> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let deadline = self.deadline();
            let response = self.follow(server, url.clone(), accept, deadline)?;
            if response.status() == StatusCode::OK {
                return Ok((response, deadline));
            }
            let throttled = is_throttled(server.registry, &response);
            match pauses.next().map(|pause| wait_asked(&response).unwrap_or(pause)) {
                Some(pause) if throttled && pause <= MAX_PAUSE => {
                    let name = server.registry.name;
                    tracing::info!("{name} limits the rate; waiting {} s", pause.as_secs());
                    thread::sleep(pause);
                }
                _ => return Err(refusal(server, response, deadline)),
            }
        }
    }

    fn follow(
        &self,
        server: &Server,
        mut url: Url,
        accept: &str,
        deadline: Instant,
    ) -> Result<Response, Failure> {
        let mut token = server.token.as_ref();
        for _ in 0..=MAX_REDIRECTS {
            self.guard.check(&url)?;
            // The token is not sent again after a redirect to another host, which could then choose
            // what is requested with it.
            token = token.filter(|_| url.origin() == server.base.origin());
            let proxied =
                url.as_str().parse().is_ok_and(|uri| self.proxies.intercept(&uri).is_some());
            let client = if proxied { &self.proxied } else { &self.direct };
            let mut request = client.get(url.clone()).header(ACCEPT, accept);
            if let Some(token) = token {
                request = request.header(AUTHORIZATION, token);
            }
            let response = request.send().map_err(|error| unreachable(&url, proxied, error))?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            if Instant::now() > deadline {
                return Err(timed_out(&url));
            }
            let location = response.headers().get(LOCATION).and_then(|it| it.to_str().ok());
            url = location.and_then(|location| url.join(location).ok()).ok_or_else(|| {
                Failure::because(format!("{} sent a redirect that leads nowhere", url.authority()))
            })?;
        }
        Err(Failure::because(format!("gave up after {MAX_REDIRECTS} redirects")))
    }
}

pub fn parse<T: DeserializeOwned>(server: &Server, json: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(json).map_err(|error| {
        let name = server.registry.name;
        Failure::because(format!("{name}'s answer is not understood; check its URL ({error})"))
    })
}

fn read(
    mut response: Response,
    limit: u64,
    deadline: Instant,
    bar: &ProgressBar,
) -> Result<Vec<u8>, Failure> {
    let too_large = || {
        let limit = match limit % 1_000_000 {
            0 => format!("{} MB", limit / 1_000_000),
            _ => format!("{limit} bytes"),
        };
        Failure::because(format!(
            "the download is over the limit of {limit}; get the skill's folder another way, \
             and put it in inbound"
        ))
    };
    if response.content_length().is_some_and(|length| length > limit) {
        return Err(too_large());
    }
    let mut body = Vec::new();
    let mut buffer = vec![0; 64 * 1024];
    while Instant::now() < deadline {
        match response.read(&mut buffer) {
            Ok(0) => return Ok(body),
            Ok(count) if (body.len() + count) as u64 > limit => return Err(too_large()),
            Ok(count) => body.extend_from_slice(&buffer[..count]),
            Err(error) if is_timeout(&error) => break,
            Err(error) => {
                let cause = root_cause(&error);
                return Err(Failure::because(format!(
                    "the download broke off; try again ({cause})"
                )));
            }
        }
        bar.set_position(body.len() as u64);
    }
    Err(timed_out(response.url()))
}

fn is_timeout(error: &std::io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<reqwest::Error>());
    error.kind() == ErrorKind::TimedOut || inner.is_some_and(reqwest::Error::is_timeout)
}

/// Only the host is named: a redirect's query can hold a token.
fn timed_out(url: &Url) -> Failure {
    Failure::because(format!("{} timed out; try again, or raise --fetch-timeout", url.authority()))
}

fn unreachable(url: &Url, proxied: bool, error: reqwest::Error) -> Failure {
    if error.is_timeout() {
        return timed_out(url);
    }
    let cause = root_cause(&error.without_url());
    let advice = match proxied {
        _ if cause.contains("certificate") => "; for a CA of your own, set SSL_CERT_FILE",
        true => "; check that the proxy in HTTPS_PROXY is up and allows this host",
        false => "",
    };
    Failure::because(format!("cannot reach {}: {cause}{advice}", url.authority()))
}

fn refusal(server: &Server, response: Response, deadline: Instant) -> Failure {
    let name = server.registry.name;
    let status = response.status().as_u16();
    let throttled = is_throttled(server.registry, &response);
    let meaning =
        match ((server.registry.explain)(status), status, server.registry.token_variable()) {
            (_, _, Some(token)) if throttled => {
                format!("too many requests; wait, or set {token} for a higher limit")
            }
            (Some(meaning), ..) => meaning.to_owned(),
            (None, 401, Some(token)) => format!("it wants a valid token; check {token}"),
            (None, 500.., _) => "the server has a fault; try again later".to_owned(),
            (None, ..) => "that was not expected; check the registry's URL".to_owned(),
        };
    let mut message = format!("{name} answered {status}: {meaning}");
    if let Some(wait) = wait_asked(&response) {
        message += &format!(". It asks for a wait of {} s", wait.as_secs());
    }
    let body = read(response, MAX_ANSWER_BYTES, deadline, &ProgressBar::hidden());
    let mut said = String::from_utf8_lossy(&body.unwrap_or_default()).trim().to_owned();
    let secret = server.token.as_ref().and_then(|it| it.to_str().ok()?.strip_prefix("Bearer "));
    if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
        said = said.replace(secret, "***");
    }
    if !said.is_empty() {
        message += &format!(". It said: {}", &said[..said.floor_char_boundary(QUOTED_BYTES)]);
    }
    Failure { message, status: Some(status), is_gone: matches!(status, 404 | 410 | 451) }
}
