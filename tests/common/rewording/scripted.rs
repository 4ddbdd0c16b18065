//! A model that edits each sentence as a test says, in the format of whichever API is asked.

use serde_json::{Value, json};

use crate::common::server::{Request, Server, respond};

pub const MODEL: &str = "scripted:1b";
/// What each reply says that it read and wrote.
pub const TOKENS: (u64, u64) = (280, 20);

/// The masked sentences of a request.
pub fn sentences(request: &Request) -> Vec<&str> {
    let user = request.body.get("prompt").unwrap_or(&request.body["messages"][1]["content"]);
    let lines = user.as_str().unwrap().lines().filter(|line| line.starts_with(char::is_numeric));
    lines.map(|line| line.split_once(". ").unwrap().1).collect()
}

pub fn numbered(lines: impl IntoIterator<Item = String>) -> String {
    let lines = lines.into_iter().zip(1..).map(|(line, number)| format!("{number}. {line}"));
    lines.collect::<Vec<_>>().join("\n")
}

pub fn edited(request: &Request, edit: impl Fn(&str) -> String) -> String {
    numbered(sentences(request).into_iter().map(edit))
}

pub fn paraphrase(sentence: &str) -> String {
    sentence.replace("check", "verify").replace("change", "modify").replace("show", "display")
}

pub fn reply(request: &Request, text: &str, ending: &str) -> Value {
    let (message, (input, output)) = (json!({ "role": "assistant", "content": text }), TOKENS);
    let mut reply = match request.path.as_str() {
        "/api/chat" => json!({ "message": message }),
        "/api/generate" => json!({ "response": text }),
        _ => {
            return json!({
                "model": MODEL,
                "choices": [{ "message": message, "finish_reason": ending }],
                "usage": { "prompt_tokens": input, "completion_tokens": output },
            });
        }
    };
    reply["model"] = json!(MODEL);
    reply["done_reason"] = json!(ending);
    reply["prompt_eval_count"] = json!(input);
    reply["eval_count"] = json!(output);
    reply
}

pub fn honest_reply(request: &Request) -> Value {
    reply(request, &edited(request, paraphrase), "stop")
}

pub fn answering(
    status: &'static str,
    body: impl Fn(&Request) -> Value + Send + 'static,
) -> Server {
    Server::start(move |request, _, stream| respond(stream, status, body(request)))
}

pub fn saying(text: impl Fn(&Request) -> String + Send + 'static) -> Server {
    answering("200 OK", move |request| reply(request, &text(request), "stop"))
}

pub fn honest() -> Server {
    answering("200 OK", honest_reply)
}
