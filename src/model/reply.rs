//! What the server's response means: an answer, no answer to this prompt, or no usable server.

use reqwest::StatusCode;
use serde_json::Value;

use super::endpoint::Api;
use super::transport::Response;
use crate::skill::{Answer, Prompt};

/// Tokenizers average about four visible characters a token. A server that counts under half
/// of that many tokens did not read the whole prompt.
const MAX_CHARS_A_TOKEN: usize = 8;

/// What an error says when this prompt is at fault, and not the server or its settings.
const PROMPT_FAULTS: [&str; 6] = [
    "context length",
    "context_length",
    "context size",
    "context_size",
    "content_filter",
    "content_policy",
];

/// An error is why the server cannot be used. It may quote the server, so redact it.
pub fn read(api: Api, model: &str, prompt: &Prompt, response: &Response) -> Result<Answer, String> {
    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    if !response.status.is_success() {
        return failure(response.status, &reply);
    }
    let choice = &reply["choices"][0];
    let (text, ending) = match api {
        Api::OllamaChat => (&reply["message"]["content"], &reply["done_reason"]),
        Api::OllamaGenerate => (&reply["response"], &reply["done_reason"]),
        Api::ChatCompletions => (&choice["message"]["content"], &choice["finish_reason"]),
    };
    let (Some(named), Some(ending)) = (reply["model"].as_str(), ending.as_str()) else {
        return Err("the response is not a reply in this API's format".into());
    };
    if !is_same_model(model, named) {
        return Err(format!("the reply came from another model, {named}"));
    }
    let unusable = |cause: &str| Ok(Answer::Unusable(cause.into()));
    match (ending, text.as_str().filter(|text| !text.trim().is_empty())) {
        ("load" | "unload", _) => Err("the server did not run the prompt".into()),
        ("stop", _) if lost_part_of(prompt, &reply) => unusable("the server cut the prompt"),
        ("stop", Some(text)) => Ok(Answer::Text(text.into())),
        ("stop", None) => unusable("the reply was empty"),
        _ => unusable("the reply was cut short"),
    }
}

fn failure(status: StatusCode, reply: &Value) -> Result<Answer, String> {
    let error = &reply["error"];
    let said = error.to_string().to_lowercase();
    match status.as_u16() {
        400 | 422 if PROMPT_FAULTS.iter().any(|fault| said.contains(fault)) => {
            Ok(Answer::Unusable("the server refused this prompt".into()))
        }
        413 => Ok(Answer::Unusable("the prompt is too long for the server".into())),
        // Servers quote part of a wrong key, which redaction would not recognise.
        401 | 403 => Err(format!("HTTP {status}: check the API key")),
        300..400 => Err(format!("HTTP {status}: redirects are not followed")),
        _ => Err(match error.as_str().or(error["message"].as_str()) {
            Some(message) => format!("HTTP {status}: {message}"),
            None => format!("HTTP {status}"),
        }),
    }
}

/// Ollama adds its default tag to a name, and hosted services add the date of a snapshot.
fn is_same_model(asked: &str, named: &str) -> bool {
    let plain = |name: &str| name.strip_suffix(":latest").unwrap_or(name).to_lowercase();
    let is_date = |end: &str| end.len() >= 4 && end.chars().all(|c| c.is_ascii_digit() || c == '-');
    plain(named)
        .strip_prefix(&plain(asked))
        .is_some_and(|rest| rest.is_empty() || rest.strip_prefix('-').is_some_and(is_date))
}

/// An OpenAI-compatible server cannot be told not to truncate; its count is the only sign.
fn lost_part_of(prompt: &Prompt, reply: &Value) -> bool {
    let sent = prompt.system.chars().chain(prompt.user.chars()).filter(|c| !c.is_whitespace());
    let fewest = (sent.count() / MAX_CHARS_A_TOKEN) as u64;
    reply["usage"]["prompt_tokens"].as_u64().is_some_and(|counted| counted < fewest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_tag_or_a_date_names_the_same_model_and_nothing_else_does() {
        for (asked, named, same) in [
            ("small", "small:latest", true),
            ("Small:latest", "small", true),
            ("small", "small-2025-01-31", true),
            ("small", "small-2", false),
            ("small", "small-mini", false),
            ("small:1.5b", "small:7b", false),
            ("small", "", false),
        ] {
            assert_eq!(is_same_model(asked, named), same, "{asked} and {named}");
        }
    }
}
