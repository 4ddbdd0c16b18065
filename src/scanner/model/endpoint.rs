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
    /// Anthropic's.
    Messages,
}

/// A hosted service: the end of its host, its format, and the path that a bare host stands for.
const SERVICES: [(&str, ApiFormat, &str); 8] = [
    ("api.openai.com", ApiFormat::Openai, "/v1"),
    ("api.anthropic.com", ApiFormat::Anthropic, "/v1"),
    ("generativelanguage.googleapis.com", ApiFormat::Openai, "/v1beta/openai"),
    ("openrouter.ai", ApiFormat::Openai, "/api/v1"),
    ("api.deepseek.com", ApiFormat::Openai, "/v1"),
    ("openai.azure.com", ApiFormat::Azure, "/openai/v1"),
    ("services.ai.azure.com", ApiFormat::Azure, "/openai/v1"),
    ("cognitiveservices.azure.com", ApiFormat::Azure, "/openai/v1"),
];

pub struct Endpoint {
    pub url: Url,
    pub api: Api,
    pub format: ApiFormat,
    /// A service of that kind has room for any reply, and answers only for models that it has.
    pub is_hosted: bool,
}

pub fn is_hosted(endpoint: &str, format: Option<ApiFormat>) -> bool {
    Endpoint::parse(endpoint, format).is_ok_and(|it| it.is_hosted)
}

fn service(host: &str) -> Option<(ApiFormat, &'static str)> {
    let is_under =
        |end: &str| host.strip_suffix(end).is_some_and(|it| it.is_empty() || it.ends_with('.'));
    SERVICES.iter().find(|(end, ..)| is_under(end)).map(|&(_, format, path)| (format, path))
}

impl Endpoint {
    /// Errors do not quote `written`, which may hold a password.
    pub fn parse(written: &str, format: Option<ApiFormat>) -> anyhow::Result<Self> {
        let written = written.trim();
        let scheme = match service(written.split('/').next().unwrap_or_default()) {
            _ if written.contains("://") => "",
            Some(_) => "https://",
            None => "http://",
        };
        let mut url =
            Url::parse(&format!("{scheme}{written}")).context("the model endpoint is not a URL")?;
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the model endpoint is not http or https"
        );
        let service = url.host_str().and_then(service);
        let path = match (url.path().trim_end_matches('/'), service) {
            ("", Some((_, usual))) => usual,
            (path, _) => path,
        };
        let format = format.unwrap_or_else(|| format_of(path, service.map(|(format, _)| format)));
        let (api, path) = route(path, format);
        url.set_path(&path);
        let is_hosted =
            service.is_some() || matches!(format, ApiFormat::Anthropic | ApiFormat::Azure);
        Ok(Self { url, api, format, is_hosted })
    }
}

fn ollama_root(path: &str) -> Option<&str> {
    ["/api/generate", "/api/chat", "/api"].iter().find_map(|end| path.strip_suffix(end))
}

fn format_of(path: &str, of_host: Option<ApiFormat>) -> ApiFormat {
    let is_version = |part: &str| matches!(part.as_bytes(), [b'v', b'0'..=b'9', ..]);
    match of_host {
        _ if path.ends_with("/messages") => ApiFormat::Anthropic,
        _ if path.contains("/openai/deployments/") => ApiFormat::Azure,
        Some(ApiFormat::Azure) => ApiFormat::Azure,
        _ if path.ends_with("/chat/completions") => ApiFormat::Openai,
        Some(format) => format,
        None if ollama_root(path).is_none() && path.split('/').any(is_version) => ApiFormat::Openai,
        None => ApiFormat::Ollama,
    }
}

fn route(path: &str, format: ApiFormat) -> (Api, String) {
    let ollama_root = ollama_root(path);
    let openai_base = path.strip_suffix("/chat/completions");
    match format {
        ApiFormat::Anthropic => {
            let base = path.strip_suffix("/messages").unwrap_or(path);
            (Api::Messages, format!("{}/v1/messages", base.strip_suffix("/v1").unwrap_or(base)))
        }
        ApiFormat::Azure if path.is_empty() => {
            (Api::ChatCompletions, "/openai/v1/chat/completions".into())
        }
        ApiFormat::Ollama if path.ends_with("/api/generate") => (Api::OllamaGenerate, path.into()),
        ApiFormat::Ollama => {
            let base = openai_base.unwrap_or(path);
            let root = ollama_root.or(base.strip_suffix("/v1")).unwrap_or(base);
            (Api::OllamaChat, format!("{root}/api/chat"))
        }
        ApiFormat::Openai | ApiFormat::Azure if openai_base.is_some() => {
            (Api::ChatCompletions, path.into())
        }
        ApiFormat::Openai | ApiFormat::Azure => match ollama_root.or(path.is_empty().then_some(""))
        {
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
    fn a_hosted_service_is_known_by_its_host_alone() {
        for (host, path) in [
            ("api.openai.com", "/v1/chat/completions"),
            ("api.anthropic.com", "/v1/messages"),
            ("generativelanguage.googleapis.com", "/v1beta/openai/chat/completions"),
            ("openrouter.ai", "/api/v1/chat/completions"),
            ("api.deepseek.com", "/v1/chat/completions"),
            ("acme.openai.azure.com", "/openai/v1/chat/completions"),
        ] {
            let whole = format!("https://{host}{path}");
            for written in [host, &format!("https://{host}/"), &whole] {
                let endpoint = Endpoint::parse(written, None).unwrap();
                assert_eq!((endpoint.url.as_str(), endpoint.is_hosted), (whole.as_str(), true));
            }
        }
        assert!(!is_hosted("https://openrouter.ai.llm.example/api/v1", None));
        assert!(!is_hosted("https://llm.example/openai/v1", None));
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
