//! What the server's response means: an answer, no answer to this prompt, or no usable server.

use reqwest::StatusCode;
use serde_json::Value;

use super::budget::Tokens;
use super::endpoint::Api;
use super::transport::Response;
use crate::skill::{Answer, Context, Prompt};

/// Tokenizers average about four visible characters a token. A server that counts under half
/// of that many tokens did not read the whole prompt.
const MAX_CHARS_A_TOKEN: usize = 8;
const SMALLEST_CONTEXT: u64 = 2048;

/// What an error says when this prompt is at fault, and not the server or its settings.
const OVERFLOWS: [&str; 4] = ["context length", "context_length", "context size", "context_size"];
const FILTERS: [&str; 2] = ["content_filter", "content_policy"];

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
        ("stop", _) if lost_part_of(prompt, &reply) => Ok(Answer::TooLong),
        ("stop", Some(text)) => Ok(Answer::Text(text.into())),
        ("stop", None) => unusable("the reply was empty"),
        _ => unusable("the reply was cut short"),
    }
}

/// What the server says that it read and wrote. A count that is missing, zero or past what was
/// possible gives way to the estimate, so that a server can neither evade a budget nor use it up.
pub fn tokens(prompt: &Prompt, context: Context, response: &Response) -> Tokens {
    if !response.status.is_success() {
        return Tokens::default();
    }
    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let count = |openai: &str, ollama: &str| {
        let counted = reply["usage"][openai].as_u64().or(reply[ollama].as_u64());
        counted.filter(|counted| (1..=2 * u64::from(context.tokens)).contains(counted))
    };
    let estimate = Tokens::estimate(prompt);
    Tokens {
        input: count("prompt_tokens", "prompt_eval_count").unwrap_or(estimate.input),
        output: count("completion_tokens", "eval_count").unwrap_or(estimate.output),
    }
}

fn failure(status: StatusCode, reply: &Value) -> Result<Answer, String> {
    let error = &reply["error"];
    let said = error.to_string().to_lowercase();
    let says = |faults: &[&str]| faults.iter().any(|fault| said.contains(fault));
    match status.as_u16() {
        400 | 422 if says(&OVERFLOWS) => Ok(Answer::TooLong),
        400 | 422 if says(&FILTERS) => {
            Ok(Answer::Unusable("the server refused this prompt".into()))
        }
        413 => Ok(Answer::TooLong),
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
    // A prompt that was cut to fit is exactly as long as the server's context.
    let fills_a_context = |counted: u64| counted >= SMALLEST_CONTEXT && counted.is_power_of_two();
    let counted = reply["usage"]["prompt_tokens"].as_u64();
    counted.is_some_and(|counted| counted < fewest || fills_a_context(counted))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::skill::Shape;

    fn prompt(bytes: usize) -> Prompt {
        Prompt {
            system: String::new(),
            user: "a".repeat(bytes),
            max_tokens: 50,
            shape: Shape::Line,
        }
    }

    #[test]
    fn a_count_that_is_too_low_or_fills_a_context_shows_a_cut_prompt() {
        for (counted, cut) in [(22, true), (4096, true), (4097, false), (6000, false)] {
            let reply = json!({ "usage": { "prompt_tokens": counted } });
            assert_eq!(lost_part_of(&prompt(24_000), &reply), cut, "{counted}");
        }
    }

    #[test]
    fn tokens_are_the_servers_count_if_that_can_be_true() {
        for (reply, input, output) in [
            (json!({ "prompt_eval_count": 70, "eval_count": 7 }), 70, 7),
            (json!({ "usage": { "prompt_tokens": 80, "completion_tokens": 8 } }), 80, 8),
            (json!({ "prompt_eval_count": 0, "eval_count": u64::MAX }), 100, 50),
            (json!("no counts"), 100, 50),
        ] {
            let response = Response { status: StatusCode::OK, body: reply.to_string().into() };
            let counted = tokens(&prompt(300), Context { tokens: 4096 }, &response);
            assert_eq!(counted, Tokens { input, output }, "{reply}");
        }
    }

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
