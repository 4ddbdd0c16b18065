//! Feishu's HTTP API: the token, the cards, and the address of the long connection.
//!
//! All threads share one token and one rate limit. A transient fault is tried again after a pause.

use std::io::Read;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use reqwest::blocking::{self, RequestBuilder};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use super::event;
use crate::bot::lock;
use crate::http::{self, root_cause};
use crate::skill::{Digest, Escaped};

const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: u64 = 256 * 1024;
/// Four calls a second are under every limit: those of a chat, of a message and of the app.
const SPACING: Duration = Duration::from_millis(250);
/// After each failed try, unless the server names its own pause.
const PAUSE_SECONDS: [u64; 4] = [1, 2, 4, 8];
const MAX_PAUSE_SECONDS: u64 = 15 * 60;
const RENEW_EARLY: Duration = Duration::from_secs(5 * 60);
const THROTTLED: i64 = 99_991_400;
const BAD_TOKEN: i64 = 99_991_663;

/// A self-built app, and the service that it belongs to.
pub struct App {
    url: Url,
    id: String,
    secret: String,
}

impl App {
    pub fn new(url: &str, id: String, secret: String) -> Result<Self> {
        let url = Url::parse(url).context("the bot's URL is not valid")?;
        ensure!(is_protected(&url), "the bot's URL must begin with https://");
        Ok(Self { url, id, secret })
    }
}

/// Whether a secret may be sent there.
pub(super) fn is_protected(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && http::is_loopback(url))
}

pub struct Api {
    app: App,
    http: blocking::Client,
    /// With the time to renew it.
    token: Mutex<Option<(String, Instant)>>,
    next_turn: Mutex<Instant>,
}

pub enum Fault {
    Transient(anyhow::Error),
    /// Asking again would not help.
    Permanent(anyhow::Error),
}

impl Fault {
    pub fn into_error(self) -> anyhow::Error {
        let (Self::Transient(error) | Self::Permanent(error)) = self;
        error
    }
}

struct Reply {
    status: StatusCode,
    body: Value,
    reset_seconds: Option<u64>,
}

impl Api {
    pub fn new(app: App) -> Result<Self> {
        let http = http::client_for(&app.url).build().context("cannot set up HTTPS")?;
        Ok(Self { app, http, token: Mutex::new(None), next_turn: Mutex::new(Instant::now()) })
    }

    /// Returns the card's id. However often it is tried, one `cause` makes one card.
    pub fn send(&self, chat: &str, cause: &str, card: &Value) -> Result<String> {
        let uuid = &Digest::of(cause.as_bytes()).to_string();
        let body = json!({
            "receive_id": chat,
            "msg_type": "interactive",
            "content": card.to_string(),
            "uuid": uuid[uuid.len() - 32..],
        });
        let route = "/open-apis/im/v1/messages?receive_id_type=chat_id";
        let sent = self.call(&Method::POST, route, &body).map_err(Fault::into_error)?;
        event::id(&sent["data"]["message_id"]).context("Feishu gave the card no id")
    }

    pub fn patch(&self, id: &str, card: &Value) -> Result<(), Fault> {
        let body = json!({"content": card.to_string()});
        self.call(&Method::PATCH, &format!("/open-apis/im/v1/messages/{id}"), &body).map(drop)
    }

    /// Where to connect, and at what pace.
    pub(super) fn discover(&self) -> Result<Value, Fault> {
        let body = json!({"AppID": self.app.id, "AppSecret": self.app.secret});
        let mut reply =
            self.exchange(Method::POST, "/callback/ws/endpoint", |it| it.json(&body))?;
        match reply.body["code"].as_i64().filter(|_| reply.status.is_success()) {
            Some(0) => Ok(reply.body["data"].take()),
            None | Some(1 | 1_000_040_343 | THROTTLED) => {
                Err(Fault::Transient(self.refusal(&reply)))
            }
            Some(_) => Err(Fault::Permanent(self.refusal(&reply))),
        }
    }

    fn call(&self, method: &Method, route: &str, body: &Value) -> Result<Value, Fault> {
        let mut pauses = PAUSE_SECONDS.into_iter().map(Duration::from_secs);
        loop {
            let tried = self.token().and_then(|token| {
                self.paced(method.clone(), route, |it| it.bearer_auth(token).json(body))
            });
            match (tried, pauses.next()) {
                (Err(Fault::Transient(_)), Some(pause)) => thread::sleep(pause),
                (tried, _) => return tried,
            }
        }
    }

    fn token(&self) -> Result<String, Fault> {
        if let Some((token, _)) = lock(&self.token).clone().filter(|it| Instant::now() < it.1) {
            return Ok(token);
        }
        let body = json!({"app_id": self.app.id, "app_secret": self.app.secret});
        let route = "/open-apis/auth/v3/tenant_access_token/internal";
        let reply = self.paced(Method::POST, route, |it| it.json(&body))?;
        let token = reply["tenant_access_token"].as_str();
        let token = token.ok_or_else(|| Fault::Transient(anyhow!("Feishu gave no token")))?;
        let life = Duration::from_secs(reply["expire"].as_u64().unwrap_or_default().min(7200));
        *lock(&self.token) =
            Some((token.into(), Instant::now() + life.saturating_sub(RENEW_EARLY)));
        Ok(token.into())
    }

    /// One try, in its turn. A wait that the server asks for binds every thread.
    fn paced(
        &self,
        method: Method,
        route: &str,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Value, Fault> {
        while let Some(wait) = self.take_turn() {
            thread::sleep(wait);
        }
        let reply = self.exchange(method, route, fill)?;
        let code = reply.body["code"].as_i64();
        if code == Some(THROTTLED) || reply.status == StatusCode::TOO_MANY_REQUESTS {
            let seconds = reply.reset_seconds.unwrap_or(1).min(MAX_PAUSE_SECONDS);
            tracing::info!("Feishu limits the rate; waiting {seconds} s");
            let mut next = lock(&self.next_turn);
            *next = (Instant::now() + Duration::from_secs(seconds)).max(*next);
        } else if code == Some(BAD_TOKEN) {
            *lock(&self.token) = None;
        } else if code == Some(0) {
            return Ok(reply.body);
        } else if code.is_some() && !reply.status.is_server_error() {
            return Err(Fault::Permanent(self.refusal(&reply)));
        }
        Err(Fault::Transient(self.refusal(&reply)))
    }

    /// `None` once it is taken, or else how long until the next.
    fn take_turn(&self) -> Option<Duration> {
        let mut next = lock(&self.next_turn);
        let now = Instant::now();
        if now < *next {
            return Some(*next - now);
        }
        *next = now + SPACING;
        None
    }

    fn exchange(
        &self,
        method: Method,
        route: &str,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<Reply, Fault> {
        let url = self.app.url.join(route).map_err(|error| Fault::Permanent(error.into()))?;
        let response = fill(self.http.request(method, url).timeout(TIMEOUT)).send();
        let response = response.map_err(|error| unreachable(&self.app.url, error))?;
        let reset = response.headers().get("x-ogw-ratelimit-reset");
        Ok(Reply {
            status: response.status(),
            reset_seconds: reset.and_then(|it| it.to_str().ok()?.parse().ok()),
            body: serde_json::from_reader(std::io::BufReader::new(response.take(MAX_REPLY_BYTES)))
                .unwrap_or_default(),
        })
    }

    fn refusal(&self, Reply { status, body, .. }: &Reply) -> anyhow::Error {
        let said = body["msg"].as_str().unwrap_or_default().replace(&self.app.secret, "***");
        let code = body["code"].as_i64().map(|code| format!(", code {code}")).unwrap_or_default();
        anyhow!("Feishu answered {}{code}: {}", status.as_u16(), Escaped::from(said))
    }
}

/// Only the host is named: the long connection's query is a secret.
pub(super) fn unreachable(url: &Url, error: reqwest::Error) -> Fault {
    let host = url.host_str().unwrap_or_default();
    let cause = root_cause(&error.without_url());
    Fault::Transient(anyhow!("cannot reach {host}: {cause}"))
}
