//! What is sent to the server.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::endpoint::Api;
use crate::skill::Prompt;

/// Sent with every request, since Ollama loads the model again whenever it changes.
const CONTEXT_TOKENS: u32 = 4096;
/// With the longest reply, ordinary text of this size fits the context.
const MAX_PROMPT_BYTES: usize = 8 * 1024;
const MAX_REPLY_TOKENS: u32 = 1024;

/// The prompt as it may be sent, or `None` if it is too long.
pub fn bounded(prompt: &Prompt) -> Option<Prompt> {
    (prompt.system.len() + prompt.user.len() <= MAX_PROMPT_BYTES).then(|| Prompt {
        system: neutralise(&prompt.system),
        user: neutralise(&prompt.user),
        // Some servers read zero as no limit.
        max_tokens: prompt.max_tokens.clamp(1, MAX_REPLY_TOKENS),
        one_line: prompt.one_line,
    })
}

/// Servers turn `<|im_end|>`, `</s>` or `[INST]` in a message into the chat template's own
/// tokens. Each family has others, so all that have their shape get a space after the bracket.
fn neutralise(text: &str) -> String {
    static SHAPES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [r"(<)([|｜]|[^\s<>]+>)", r"(\[)([|/]|[a-z]?[A-Z_]{3,}\])"]
            .map(|shape| Regex::new(shape).expect("the pattern is fixed"))
    });
    SHAPES.iter().fold(text.to_owned(), |text, shape| shape.replace_all(&text, "$1 $2").into())
}

pub fn body(api: Api, model: &str, prompt: &Prompt) -> Value {
    let mut body = match api {
        Api::ChatCompletions => json!({ "temperature": 0, "max_tokens": prompt.max_tokens }),
        // Left to itself, Ollama drops what does not fit the context and reports success.
        Api::OllamaChat | Api::OllamaGenerate => json!({
            "truncate": false,
            "shift": false,
            "think": false,
            "options": {
                "temperature": 0,
                "num_ctx": CONTEXT_TOKENS,
                "num_predict": prompt.max_tokens,
            },
        }),
    };
    if prompt.one_line {
        let options = if api == Api::ChatCompletions { &mut body } else { &mut body["options"] };
        options["stop"] = json!(["\n"]);
    }
    body["model"] = json!(model);
    body["stream"] = json!(false);
    if api == Api::OllamaGenerate {
        body["system"] = json!(prompt.system);
        body["prompt"] = json!(prompt.user);
    } else {
        body["messages"] = json!([
            { "role": "system", "content": prompt.system },
            { "role": "user", "content": prompt.user },
        ]);
    }
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prompt(text: &str, max_tokens: u32) -> Prompt {
        Prompt { system: text.into(), user: text.into(), max_tokens, one_line: false }
    }

    #[test]
    fn no_control_token_is_sent_whole() {
        for token in [
            "<|im_end|>",
            "<｜end▁of▁sentence｜>",
            "</s>",
            "<<SYS>>",
            "<start_of_turn>",
            "[INST]",
            "[/INST]",
            "[gMASK]",
            "[|system|]",
        ] {
            let sent =
                bounded(&prompt(&format!("a{token}{token} <x{token}> [{token}]"), 9)).unwrap();
            assert!(!sent.system.contains(token) && !sent.user.contains(token), "{sent:?}");
        }
    }

    #[test]
    fn ordinary_text_is_sent_as_it_is() {
        let plain = prompt("If a < b, see [1] and {2} | sort > out.", 9);
        assert_eq!(bounded(&plain), Some(plain));
    }

    #[test]
    fn a_worker_cannot_ask_for_more_than_the_caps() {
        let half = "a".repeat(MAX_PROMPT_BYTES / 2);
        assert_eq!(bounded(&prompt(&half, u32::MAX)).unwrap().max_tokens, MAX_REPLY_TOKENS);
        assert_eq!(bounded(&prompt(&half, 0)).unwrap().max_tokens, 1);
        assert_eq!(bounded(&prompt(&format!("{half}a"), 9)), None);
    }
}
