//! Telling a rate limit from a refusal, and how long it lasts.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::blocking::Response;

use super::Registry;
use crate::http;

pub fn is_throttled(registry: &Registry, response: &Response) -> bool {
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => true,
        StatusCode::FORBIDDEN => registry.throttles_with_403 && wait_asked(response).is_some(),
        _ => false,
    }
}

/// `Retry-After`, or else the time until a spent allowance is renewed.
pub fn wait_asked(response: &Response) -> Option<Duration> {
    let number = |name: &str| response.headers().get(name)?.to_str().ok()?.parse::<i64>().ok();
    http::retry_after(response).or_else(|| {
        number("x-ratelimit-remaining").filter(|&left| left == 0)?;
        let seconds = number("x-ratelimit-reset")?.saturating_sub(Timestamp::now().as_second());
        // One more, since the server's clock is not ours.
        Some(Duration::from_secs(seconds.max(0).unsigned_abs() + 1))
    })
}
