//! From what the operator wrote to the address to post to, and the API spoken there.

use std::fmt;

use anyhow::{Context, ensure};
use url::Url;

use super::ApiFormat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    OllamaChat,
    OllamaGenerate,
    ChatCompletions,
}

pub struct Endpoint {
    pub url: Url,
    pub api: Api,
}

impl Endpoint {
    /// Errors do not quote `written`, which may hold a password.
    pub fn parse(written: &str, format: Option<ApiFormat>) -> anyhow::Result<Self> {
        let written = written.trim();
        let scheme = if written.contains("://") { "" } else { "http://" };
        let mut url =
            Url::parse(&format!("{scheme}{written}")).context("the model endpoint is not a URL")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the model endpoint is not http or https"
        );
        let (api, path) = route(url.path().trim_end_matches('/'), format);
        url.set_path(&path);
        Ok(Self { url, api })
    }
}

fn route(path: &str, format: Option<ApiFormat>) -> (Api, String) {
    let ollama_root =
        ["/api/generate", "/api/chat", "/api"].iter().find_map(|end| path.strip_suffix(end));
    let openai_base = path.strip_suffix("/chat/completions");
    let is_version = |part: &str| matches!(part.as_bytes(), [b'v', b'0'..=b'9', ..]);
    let looks_openai =
        openai_base.is_some() || (ollama_root.is_none() && path.split('/').any(is_version));

    match format.unwrap_or(if looks_openai { ApiFormat::Openai } else { ApiFormat::Ollama }) {
        ApiFormat::Ollama if path.ends_with("/api/generate") => (Api::OllamaGenerate, path.into()),
        ApiFormat::Ollama => {
            let base = openai_base.unwrap_or(path);
            let root = ollama_root.or(base.strip_suffix("/v1")).unwrap_or(base);
            (Api::OllamaChat, format!("{root}/api/chat"))
        }
        ApiFormat::Openai if openai_base.is_some() => (Api::ChatCompletions, path.into()),
        ApiFormat::Openai => match ollama_root.or(path.is_empty().then_some("")) {
            Some(root) => (Api::ChatCompletions, format!("{root}/v1/chat/completions")),
            None => (Api::ChatCompletions, format!("{path}/chat/completions")),
        },
    }
}

/// Leaves out the user, the password and the query.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.url.origin().ascii_serialization(), self.url.path())
    }
}

#[cfg(test)]
mod tests {
    use super::Api::{ChatCompletions, OllamaChat, OllamaGenerate};
    use super::ApiFormat::{Ollama, Openai};
    use super::*;

    #[test]
    fn the_path_gives_the_format_unless_one_is_named() {
        for (written, format, api, path) in [
            ("", None, OllamaChat, "/api/chat"),
            ("/proxied/", None, OllamaChat, "/proxied/api/chat"),
            ("/api/chat", None, OllamaChat, "/api/chat"),
            ("/api/generate", None, OllamaGenerate, "/api/generate"),
            ("/v1/", None, ChatCompletions, "/v1/chat/completions"),
            ("/api/v1", None, ChatCompletions, "/api/v1/chat/completions"),
            ("/v1beta/openai", None, ChatCompletions, "/v1beta/openai/chat/completions"),
            ("/x/chat/completions", None, ChatCompletions, "/x/chat/completions"),
            ("", Some(Openai), ChatCompletions, "/v1/chat/completions"),
            ("/gateway", Some(Openai), ChatCompletions, "/gateway/chat/completions"),
            ("/api/generate", Some(Openai), ChatCompletions, "/v1/chat/completions"),
            ("/v1/chat/completions", Some(Ollama), OllamaChat, "/api/chat"),
        ] {
            let endpoint = Endpoint::parse(&format!("llm.example:81{written}"), format).unwrap();
            assert_eq!(endpoint.api, api, "{written}");
            assert_eq!(endpoint.url.as_str(), format!("http://llm.example:81{path}"));
        }
    }

    #[test]
    fn keeps_credentials_for_the_server_and_shows_none() {
        let endpoint = Endpoint::parse("https://me:pw@llm.example/v1?key=k", None).unwrap();
        assert_eq!(endpoint.url.as_str(), "https://me:pw@llm.example/v1/chat/completions?key=k");
        assert_eq!(endpoint.to_string(), "https://llm.example/v1/chat/completions");
    }

    #[test]
    fn refuses_what_is_not_a_web_address_without_quoting_it() {
        for written in ["", "ftp://me:hunter2@llm.example", "http://me:hunter2@llm.example:port"] {
            let error = Endpoint::parse(written, None).err().unwrap();
            assert!(!format!("{error:#}").contains("hunter2"));
        }
    }
}
