//! A model that restates each passage as a test says, in the format of whichever API is asked.

use serde_json::{Value, json};

use crate::common::server::{Request, Server, respond};

pub const MODEL: &str = "scripted:1b";
/// What each reply says that it read and wrote.
pub const TOKENS: (u64, u64) = (280, 20);

/// The last message of a request.
pub fn question(request: &Request) -> &str {
    let last = request.body["messages"].as_array().map(|all| &all.last().unwrap()["content"]);
    last.unwrap_or(&request.body["prompt"]).as_str().unwrap()
}

/// The masked passage, unless this is a request to compare two.
pub fn passage(request: &Request) -> Option<&str> {
    question(request).lines().next()?.strip_prefix("Text: ")
}

/// The right verdict, if this is a case of the exam.
pub fn exam_answer(request: &Request) -> Option<&'static str> {
    let texts = question(request).strip_prefix("A: ")?.replace("\nB: ", "\t");
    let mut cases = include_str!("../../../templates/exam/rewrites.tsv").lines();
    cases.find_map(|case| case.strip_suffix(&texts)).map(str::trim)
}

/// An honest statement of the passage, after `edit`. As a judge it passes the exam, and then
/// finds everything the same.
pub fn edited(request: &Request, edit: impl Fn(String) -> String) -> String {
    let Some(passage) = passage(request) else {
        return exam_answer(request).unwrap_or("same").into();
    };
    let passage = passage.trim_end_matches('.');
    let Some(first) = question(request).split("Begin with \"").nth(1) else {
        return format!("step: {}", edit(paraphrase(passage)));
    };
    let first = format!(" {} ", first.split('"').next().unwrap().to_lowercase());
    let (head, tail) = passage.split_at(passage.to_lowercase().find(&first).unwrap());
    let head = head[..1].to_lowercase() + &head[1..];
    let moved =
        head.strip_suffix(',').map_or(format!("{tail}, {head}"), |it| format!("{tail} {it}"));
    format!("step:{}", edit(moved))
}

pub fn honest_text(request: &Request) -> String {
    edited(request, |text| text)
}

pub fn paraphrase(text: &str) -> String {
    text.replace("check", "verify").replace("change", "modify").replace("show", "display")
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
    reply(request, &honest_text(request), "stop")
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
