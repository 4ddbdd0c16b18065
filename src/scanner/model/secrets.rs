//! Keeps credentials out of whatever a server sends back.

use std::cmp::Reverse;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};
use url::Url;

/// Local servers take any key, so people write `x` or `none`, and honest replies contain those.
const MIN_REAL_SECRET_BYTES: usize = 8;

/// Longest first, so that redacting one never leaves the rest of another.
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(url: &Url, key: Option<&str>) -> Self {
        let decode = |part: &str| percent_decode_str(part).decode_utf8_lossy().into_owned();
        let user = url.username();
        let password = url.password().unwrap_or_default();
        let query = url.query().unwrap_or_default().split('&');
        let values = query.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));

        let mut secrets: Vec<String> = key.into_iter().map(String::from).collect();
        secrets.extend(values.chain([user, password]).flat_map(|part| [part.into(), decode(part)]));
        if !user.is_empty() || !password.is_empty() {
            secrets.push(STANDARD.encode(decode(&format!("{user}:{password}"))));
        }
        secrets.retain(|secret| !secret.is_empty());
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    pub fn appear_in(&self, text: &str) -> bool {
        let forms = [text, &without_json_escapes(text)];
        let mut real = self.0.iter().filter(|secret| secret.len() >= MIN_REAL_SECRET_BYTES);
        real.any(|secret| forms.iter().any(|form| form.contains(secret)))
    }
}

/// A worker reads a reply as JSON, in which any character of a key may be escaped.
fn without_json_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\(?:u00([[:xdigit:]]{2})|["/\\])"#).expect("the pattern is fixed")
    });
    let plain = |escape: &Captures| {
        let byte = escape.get(1).and_then(|hex| u8::from_str_radix(hex.as_str(), 16).ok());
        byte.map_or_else(|| escape[0][1..].to_owned(), |byte| char::from(byte).into())
    };
    ESCAPE.replace_all(text, plain).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacts_each_form_that_a_server_was_sent() {
        let url = Url::parse("https://ann:p%40ss@llm.example/v1?token=t0k%2Fen").unwrap();
        let secrets = Secrets::new(&url, Some("ann-key-123"));
        let echoed = format!("ann-key-123 p@ss t0k/en t0k%2Fen {}", STANDARD.encode("ann:p@ss"));
        assert_eq!(secrets.redact(&echoed), "*** *** *** *** ***");
        assert!(secrets.appear_in("It is ann-key-123."));
        assert!(secrets.appear_in(r#"{"reasoning": "\u0061nn\u002Dkey-123"}"#));
        assert!(!secrets.appear_in("Announce the plan, ann."));
    }
}
