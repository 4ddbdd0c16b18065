//! What an error from a server means: for this prompt, for this request's form, or for every skill.

use serde_json::Value;

use super::reply::Reading;
use crate::skill::Answer;

const OVERFLOWS: &[&str] = &[
    "context length",
    "context_length",
    "context size",
    "context_size",
    "context window",
    "prompt is too long",
    "maximum number of tokens allowed",
];
/// The service will not deal with this text.
const POLICIES: &[&str] = &[
    "content_filter",
    "content_policy",
    "cyber_policy",
    "invalid_prompt",
    "content exists risk",
    "content filtering",
    "moderation",
    "prohibited_content",
];
/// Some services answer 400 to a fault of the key, the account or the model's name.
const SETTINGS: &[&str] = &[
    "api key",
    "api_key",
    "credit",
    "billing",
    "quota",
    "usage limit",
    "location is not supported",
    "model not exist",
    "valid model",
    "model_not_found",
    "model names",
    "does not support chat",
];

/// The error in a response, if it has one. Gemini's is in a list, and vLLM's may be the body.
pub fn error_in(reply: &Value) -> Option<&Value> {
    let reply = reply.get(0).unwrap_or(reply);
    let places = [&reply["error"], &reply["choices"][0]["error"]];
    let nested = places.into_iter().find(|error| !error.is_null());
    nested.or((reply["object"] == "error").then_some(reply))
}

pub fn read(status: u16, error: Option<&Value>) -> Reading {
    let error = error.unwrap_or(&Value::Null);
    let said = error.to_string().to_lowercase();
    let says = |faults: &[&str]| faults.iter().any(|fault| said.contains(fault));
    // OpenRouter passes on its provider's words beside its own.
    let messages = [error, &error["message"], &error["metadata"]["raw"]].map(Value::as_str);
    let mut parts = vec![format!("HTTP {status}")];
    parts.extend(messages.into_iter().flatten().map(String::from));
    let message = parts.join(": ");
    match status {
        400 | 403 | 422 if says(POLICIES) => Reading::Refused(message),
        400 | 422 if says(OVERFLOWS) => Reading::Answer(Answer::TooLong),
        413 => Reading::Answer(Answer::TooLong),
        400 | 422 if !says(SETTINGS) => Reading::BadRequest { message, complaint: said },
        // Servers quote part of a wrong key, which redaction would not recognise.
        401 | 403 => Reading::Unavailable(format!("HTTP {status}: check the API key")),
        300..400 => Reading::Unavailable(format!("HTTP {status}: redirects are not followed")),
        _ => Reading::Unavailable(message),
    }
}
