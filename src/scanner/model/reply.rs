//! What the server's response means: an answer, no answer to this prompt, or no usable server.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::budget::Tokens;
use super::endpoint::{Api, Endpoint};
use super::failure;
use super::transport::Response;
use crate::skill::{Answer, Prompt};

/// Tokenizers average about four visible characters a token. A server that counts under half
/// of that many tokens did not read the whole prompt.
const MAX_CHARS_A_TOKEN: usize = 8;
const SMALLEST_CONTEXT: u64 = 2048;

/// Each message may quote the server, so redact it.
pub enum Reading {
    Answer(Answer),
    /// The reply's tokens went on thinking, and left no answer.
    SpentOnThinking,
    /// The server objects to the request's form. `complaint` is its whole error, in lower case.
    BadRequest {
        message: String,
        complaint: String,
    },
    /// The service will not deal with this text.
    Refused(String),
    /// No skill can be served just now.
    Unavailable(String),
}

pub fn read(endpoint: &Endpoint, model: &str, prompt: &Prompt, response: &Response) -> Reading {
    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let error = failure::error_in(&reply);
    if !response.status.is_success() {
        return failure::read(response.status.as_u16(), error);
    }
    // OpenRouter has sent its 200 before its provider fails.
    if let Some(error) = error {
        let status = error["code"].as_u64().and_then(|code| code.try_into().ok());
        return failure::read(status.unwrap_or(502), Some(error));
    }
    let choice = &reply["choices"][0];
    let (message, content, ending) = match endpoint.api {
        Api::OllamaChat => (&reply["message"], "content", &reply["done_reason"]),
        Api::OllamaGenerate => (&reply, "response", &reply["done_reason"]),
        Api::ChatCompletions => (&choice["message"], "content", &choice["finish_reason"]),
        Api::Messages => (&reply, "content", &reply["stop_reason"]),
    };
    let (Some(named), Some(ending)) = (reply["model"].as_str(), ending.as_str()) else {
        return Reading::Unavailable("the response is not a reply in this API's format".into());
    };
    // A service answers under the name behind an alias or a deployment.
    if !endpoint.is_hosted && !is_same_model(model, named) {
        return Reading::Unavailable(format!("the reply came from another model, {named}"));
    }
    let explanations = [&message["refusal"], &reply["stop_details"]["explanation"]];
    let explanation = explanations.into_iter().find_map(filled);
    if explanation.is_some() || ending == "refusal" || ending.starts_with("content_filter") {
        return Reading::Refused(explanation.unwrap_or(ending).into());
    }

    let whole = text_of(&message[content]);
    let text = after_thinking(&whole).trim();
    let thoughts = ["reasoning_content", "reasoning", "thinking"].map(|field| &message[field]);
    let has_thought =
        text.len() < whole.trim().len() || thoughts.into_iter().any(|it| filled(it).is_some());
    let unusable = |cause: &str| Reading::Answer(Answer::Unusable(cause.into()));
    match ending {
        "load" | "unload" | "error" | "aborted" | "insufficient_system_resource" => {
            Reading::Unavailable(format!("the server did not run the prompt: {ending}"))
        }
        "model_context_window_exceeded" => Reading::Answer(Answer::TooLong),
        "stop" | "eos" | "end_turn" | "stop_sequence" => match text {
            _ if lost_part_of(prompt, &reply) => Reading::Answer(Answer::TooLong),
            "" if has_thought => Reading::SpentOnThinking,
            "" => unusable("the reply was empty"),
            text => Reading::Answer(Answer::Text(text.into())),
        },
        // Not every service shows its thinking, but no token is shorter than a byte.
        _ if has_thought || whole.len() < prompt.max_tokens as usize => Reading::SpentOnThinking,
        _ => unusable("the reply was cut short"),
    }
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty())
}

/// Content is a string, or blocks of which some are text.
fn text_of(content: &Value) -> String {
    match content.as_array() {
        Some(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        None => content.as_str().unwrap_or_default().into(),
    }
}

/// A server with no parser for a model's thinking leaves it in the reply. The last end counts,
/// since the thinking may quote a skill that has one.
fn after_thinking(text: &str) -> &str {
    match text.trim_start().strip_prefix("<think>") {
        Some(rest) => rest.rsplit_once("</think>").map_or("", |(_, answer)| answer),
        None => text,
    }
}

/// What the server says that it read and wrote. A count that is missing, zero or past `most` gives
/// way to the estimate, so that a server can neither evade a budget nor use it up.
pub fn tokens(estimate: Tokens, most: u64, response: &Response) -> Tokens {
    if !response.status.is_success() {
        return Tokens::default();
    }
    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let count = |places: &[&str]| {
        let counted = places.iter().find_map(|place| reply.pointer(place)?.as_u64());
        counted.filter(|counted| (1..=most).contains(counted))
    };
    let input = count(&["/usage/prompt_tokens", "/usage/input_tokens", "/prompt_eval_count"]);
    let output = count(&["/usage/completion_tokens", "/usage/output_tokens", "/eval_count"]);
    // Gemini counts its thinking only in the total.
    let rest = count(&["/usage/total_tokens"]).zip(input).and_then(|(all, it)| all.checked_sub(it));
    Tokens {
        input: input.unwrap_or(estimate.input),
        output: output.max(rest.filter(|rest| *rest > 0)).unwrap_or(estimate.output),
    }
}

/// Ollama adds its default tag to a name. A gateway adds a date or an owner, drops a variant such
/// as `:free`, and may put the parts in another order.
fn is_same_model(asked: &str, named: &str) -> bool {
    static DATE_OR_VARIANT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"-[0-9][0-9-]{3,}$|[-:]latest$|:(?:free|nitro|floor)$")
            .expect("the pattern is fixed")
    });
    let parts = |name: &str| {
        let name = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        let name = DATE_OR_VARIANT.replace_all(&name, "");
        let mut parts: Vec<String> = name.split(['-', ':']).map(String::from).collect();
        parts.sort();
        parts
    };
    parts(asked) == parts(named)
}

/// An OpenAI-compatible server cannot be told not to truncate; its count is the only sign.
fn lost_part_of(prompt: &Prompt, reply: &Value) -> bool {
    let sent = prompt.texts().flat_map(|text| text.chars()).filter(|c| !c.is_whitespace());
    let fewest = (sent.count() / MAX_CHARS_A_TOKEN) as u64;
    // A prompt that was cut to fit is exactly as long as the server's context.
    let fills_a_context = |counted: u64| counted >= SMALLEST_CONTEXT && counted.is_power_of_two();
    let counted = reply["usage"]["prompt_tokens"].as_u64();
    counted.is_some_and(|counted| counted < fewest || fills_a_context(counted))
}

#[cfg(test)]
mod tests {
    use reqwest::StatusCode;
    use serde_json::json;

    use super::*;
    use crate::skill::Shape;

    fn prompt(bytes: usize) -> Prompt {
        Prompt {
            system: String::new(),
            examples: Vec::new(),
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
            let counted = tokens(Tokens::estimate(&prompt(300)), 8192, &response);
            assert_eq!(counted, Tokens { input, output }, "{reply}");
        }
    }

    #[test]
    fn a_default_tag_or_a_date_names_the_same_model_and_nothing_else_does() {
        for (asked, named, same) in [
            ("small", "small:latest", true),
            ("Small:latest", "small", true),
            ("small", "small-2025-01-31", true),
            ("acme/small-4.5:free", "acme/4.5-small-20250131", true),
            ("small", "small-2", false),
            ("small", "small-mini", false),
            ("small:1.5b", "small:7b", false),
            ("small", "", false),
        ] {
            assert_eq!(is_same_model(asked, named), same, "{asked} and {named}");
        }
    }
}
