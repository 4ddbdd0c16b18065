//! One notice to the operator's receiver, signed as the Standard Webhooks specification says.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::blocking;
use reqwest::header::CONTENT_TYPE;
use serde_json::json;
use sha2::Sha256;
use url::Url;

use crate::firewall::vault::{Entry, Event};
use crate::http;
use crate::skill::{Digest, Escaped, RuleId};

const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_RULES: usize = 20;
/// What follows this in a secret is the key in base64.
const ENCODED_SECRET: &str = "whsec_";

/// Has no `Debug`, because the address is often a credential too.
pub struct Webhook {
    client: blocking::Client,
    url: Url,
    key: Option<Hmac<Sha256>>,
}

pub struct Notice {
    /// The same each time that one entry is sent.
    id: String,
    body: String,
}

pub struct Failure {
    pub cause: Escaped,
    pub retry_after: Option<Duration>,
}

impl Notice {
    /// `None` for an entry that calls for no notice. The drop's name and the entry's free text
    /// stay out: the receiver may be a chat, or an agent.
    pub fn of(sequence: i64, entry: &Entry) -> Option<Self> {
        let (Event::Held | Event::Blocked | Event::Revoked | Event::Tampered) = entry.event else {
            return None;
        };
        let event = entry.event.as_str();
        let rules: Vec<&str> = entry.reasons.iter().take(MAX_RULES).map(RuleId::as_str).collect();
        let nameless = match entry.event {
            Event::Tampered => "the certified volume",
            _ => "a skill with no name",
        };
        let name = entry.name.as_ref().map_or(nameless, |name| name.as_str());
        let why = if rules.is_empty() { String::new() } else { format!(" ({})", rules.join(", ")) };
        let body = json!({
            "version": 1,
            "type": format!("skill.{event}"),
            "timestamp": entry.time,
            "text": format!("vault-skills: {event}: {name}{why}"),
            "data": {
                "sequence": sequence,
                "name": entry.name,
                "digest": entry.original,
                "quarantine": entry.quarantine,
                "rules": rules,
            },
        })
        .to_string();
        Some(Self { id: format!("msg_{sequence}_{}", Digest::of(body.as_bytes()).short()), body })
    }
}

impl Webhook {
    /// Contacts nothing. No error repeats either argument.
    pub fn new(url: &str, secret: Option<&str>) -> Result<Self> {
        let url = Url::parse(url.trim()).context("the webhook's address is not a URL")?;
        ensure!(matches!(url.scheme(), "http" | "https"), "the webhook needs an http(s) URL");
        let key = secret.map(str::trim).map(|secret| {
            let decode = |encoded| BASE64_STANDARD.decode(encoded).ok();
            let key = secret.strip_prefix(ENCODED_SECRET).map_or(Some(secret.into()), decode);
            let key = key.filter(|key: &Vec<u8>| !key.is_empty());
            let key = key.context("the webhook's secret is empty, or not base64 after whsec_")?;
            anyhow::Ok(Hmac::new_from_slice(&key)?)
        });
        // Notices are rare, and an idle connection would cost a timer.
        let client = http::client_for(&url).pool_max_idle_per_host(0).build();
        Ok(Self {
            client: client.context("cannot set up the webhook")?,
            url,
            key: key.transpose()?,
        })
    }

    /// Only a 2xx answer counts as delivery. Its body is never read.
    pub fn send(&self, notice: &Notice) -> Result<(), Failure> {
        let now = Timestamp::now().as_second();
        let mut request = (self.client.post(self.url.clone()).timeout(TIMEOUT))
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &notice.id)
            .header("webhook-timestamp", now);
        if let Some(key) = &self.key {
            let signed = format!("{}.{now}.{}", notice.id, notice.body);
            let tag = key.clone().chain_update(signed).finalize().into_bytes();
            request =
                request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(tag)));
        }
        let (cause, retry_after) = match request.body(notice.body.clone()).send() {
            Ok(reply) if reply.status().is_success() => return Ok(()),
            Ok(reply) => (format!("it answered {}", reply.status()), http::retry_after(&reply)),
            Err(error) if error.is_timeout() => (format!("no answer within {TIMEOUT:?}"), None),
            Err(error) => {
                // A certificate error names the host, and some receivers keep their secret there.
                let cause = http::root_cause(&error.without_url());
                (cause.replace(self.url.host_str().unwrap_or("://"), "the receiver"), None)
            }
        };
        Err(Failure { cause: cause.into(), retry_after })
    }
}
