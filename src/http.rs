//! What every HTTP client of ours has in common.

use std::error::Error;
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{HeaderValue, InvalidHeaderValue, RETRY_AFTER};
use reqwest::{blocking, redirect};
use url::{Host, Url};

pub const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
/// One bad header must not stop a daemon for good.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(15 * 60);

/// A client that follows no redirect by itself.
pub fn client() -> blocking::ClientBuilder {
    choose_tls_provider();
    blocking::Client::builder().user_agent(USER_AGENT).redirect(redirect::Policy::none())
}

/// Must come before any client is built.
pub fn choose_tls_provider() {
    // This fails only if a provider is installed already, which serves as well.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but is small to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// For one address that the operator chose. Loopback is reached without the proxy.
pub fn client_for(url: &Url) -> blocking::ClientBuilder {
    let builder = if is_loopback(url) { client().no_proxy() } else { client() };
    // Loading the system's roots is slow, and fails in an image that has none.
    if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    })
}

pub fn bearer(token: &str) -> Result<HeaderValue, InvalidHeaderValue> {
    let mut header = HeaderValue::from_str(&format!("Bearer {token}"))?;
    header.set_sensitive(true);
    Ok(header)
}

pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

pub fn retry_after(response: &blocking::Response) -> Option<Duration> {
    wait_named(response.headers().get(RETRY_AFTER)?.to_str().ok()?, Timestamp::now())
}

/// The header holds a number of seconds, or a date.
fn wait_named(header: &str, now: Timestamp) -> Option<Duration> {
    let wait = header.parse().map(Duration::from_secs).ok().or_else(|| {
        DateTimeParser::new().parse_timestamp(header).ok()?.duration_since(now).try_into().ok()
    })?;
    Some(wait.min(MAX_RETRY_AFTER))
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
