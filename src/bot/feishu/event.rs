//! What Feishu tells the bot. A message's text is taken out of its envelope, and not interpreted.

use serde_json::Value;

pub enum Event {
    Message(Message),
    Click(Click),
    Other,
}

pub struct Message {
    pub id: String,
    pub user: String,
    pub chat: String,
    pub is_private: bool,
    /// Without the mentions that it starts with. Empty for a picture, a file and their like.
    pub text: String,
}

pub struct Click {
    pub user: String,
    pub card: String,
    pub value: Value,
}

impl Event {
    pub fn read(payload: &[u8]) -> Self {
        let whole: Value = serde_json::from_slice(payload).unwrap_or_default();
        let known = match whole["header"]["event_type"].as_str() {
            Some("im.message.receive_v1") => message(&whole["event"]).map(Self::Message),
            Some("card.action.trigger") => click(&whole["event"]).map(Self::Click),
            _ => None,
        };
        known.unwrap_or(Self::Other)
    }
}

fn click(event: &Value) -> Option<Click> {
    Some(Click {
        user: id(&event["operator"]["open_id"])?,
        card: id(&event["context"]["open_message_id"])?,
        value: event["action"]["value"].clone(),
    })
}

fn message(event: &Value) -> Option<Message> {
    let sender = &event["sender"];
    let message = &event["message"];
    let is_private = message["chat_type"] == "p2p";
    let mentions: Vec<&str> =
        items(&message["mentions"]).filter_map(|it| it["key"].as_str()).collect();
    // Two bots would answer each other for ever, and a group's own talk is not for us.
    if sender["sender_type"] != "user" || (!is_private && mentions.is_empty()) {
        return None;
    }
    let content: Value = serde_json::from_str(text(&message["content"])).unwrap_or_default();
    let written = match message["message_type"].as_str() {
        Some("text") => text(&content["text"]).to_owned(),
        Some("post") => rich_text(&content),
        _ => String::new(),
    };
    let mut rest = written.trim_start();
    while let Some(after) =
        mentions.iter().filter_map(|key| rest.strip_prefix(key)).min_by_key(|after| after.len())
        && after.len() < rest.len()
    {
        rest = after.trim_start();
    }
    Some(Message {
        id: id(&message["message_id"])?,
        user: id(&sender["sender_id"]["open_id"])?,
        chat: id(&message["chat_id"])?,
        is_private,
        text: rest.to_owned(),
    })
}

/// The Markdown that the editor turned into rich text, as nearly as it can be told.
fn rich_text(post: &Value) -> String {
    let translations = post.as_object().into_iter().flat_map(|it| it.values());
    let document = [post].into_iter().chain(translations).find(|it| it["content"].is_array());
    let paragraphs = document.into_iter().flat_map(|it| items(&it["content"]));
    let lines: Vec<String> = paragraphs.map(|it| items(it).map(element).collect()).collect();
    lines.join("\n")
}

fn element(element: &Value) -> String {
    let words = text(&element["text"]);
    let target = text(&element["href"]);
    // The editor links whatever looks like an address, a file's name included.
    let is_bare = target == words || target.split_once("://").is_some_and(|it| it.1 == words);
    match text(&element["tag"]) {
        "a" if !is_bare => format!("[{words}]({target})"),
        "code_block" => {
            format!("```{}\n{}\n```", text(&element["language"]).to_lowercase(), words.trim_end())
        }
        "hr" => "---".to_owned(),
        _ if items(&element["style"]).any(|style| style == "code") => format!("`{words}`"),
        _ => words.to_owned(),
    }
}

/// An id goes into a URL, the store and the log, so it must look like one.
pub(super) fn id(value: &Value) -> Option<String> {
    let id = value.as_str().filter(|id| (1..=128).contains(&id.len()))?;
    id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)).then(|| id.into())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
