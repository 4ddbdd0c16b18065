//! What is sent to the server.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::dialect::{Dialect, JsonMode};
use super::endpoint::Api;
use super::schema;
use crate::skill::{Context, Prompt, Shape};

/// The prompt as it may be sent, or `None` if it is too long.
pub fn bounded(prompt: &Prompt, context: Context) -> Option<Prompt> {
    let room = context.prompt_bytes(prompt.max_tokens);
    (prompt.bytes() <= room).then(|| Prompt {
        system: neutralise(&prompt.system),
        examples: prompt.examples.iter().map(|(q, a)| (neutralise(q), neutralise(a))).collect(),
        user: neutralise(&prompt.user),
        max_tokens: context.reply_tokens(prompt.max_tokens),
        shape: prompt.shape.clone(),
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

/// `max_tokens` is the prompt's own, with any room for thinking.
pub fn body(
    api: Api,
    dialect: Dialect,
    model: &str,
    context: Context,
    prompt: &Prompt,
    max_tokens: u32,
) -> Result<Value, &'static str> {
    let mut options = json!({});
    if dialect.temperature {
        options["temperature"] = json!(0);
    }
    let limit = match api {
        Api::ChatCompletions if !dialect.max_tokens => "max_completion_tokens",
        Api::ChatCompletions | Api::Messages => "max_tokens",
        Api::OllamaChat | Api::OllamaGenerate => {
            // The same in every request, since Ollama loads the model again if it changes.
            options["num_ctx"] = json!(context.tokens);
            "num_predict"
        }
    };
    options[limit] = json!(max_tokens);
    match prompt.shape {
        Shape::Line if dialect.stop => options["stop"] = json!(["\n"]),
        Shape::Paragraph if dialect.stop => options["stop"] = json!(["\n\n"]),
        _ => {}
    }
    let mut body = match api {
        Api::ChatCompletions | Api::Messages => options,
        // Left to itself, Ollama drops what does not fit the context and reports success.
        Api::OllamaChat | Api::OllamaGenerate => {
            json!({ "truncate": false, "shift": false, "think": false, "options": options })
        }
    };
    if let Shape::Json(fields) = &prompt.shape {
        let schema = schema::of(fields).ok_or("the reply's fields are past their bounds")?;
        ask_for_json(&mut body, api, dialect.json, schema);
    }
    body["model"] = json!(model);
    body["stream"] = json!(false);
    let message = |role: &str, text: &String| json!({ "role": role, "content": text });
    let examples = prompt.examples.iter();
    let mut turns: Vec<Value> =
        examples.flat_map(|(q, a)| [message("user", q), message("assistant", a)]).collect();
    turns.push(message("user", &prompt.user));
    match api {
        // It has no turns.
        Api::OllamaGenerate => {
            let examples = prompt.examples.iter().map(|(q, a)| format!("\n\n{q}\n{a}"));
            body["system"] = json!(prompt.system.clone() + &examples.collect::<String>());
            body["prompt"] = json!(prompt.user);
        }
        Api::Messages => {
            body["system"] = json!(prompt.system);
            body["messages"] = json!(turns);
        }
        _ => body["messages"] = json!([vec![message("system", &prompt.system)], turns].concat()),
    }
    Ok(body)
}

fn ask_for_json(body: &mut Value, api: Api, mode: JsonMode, schema: Value) {
    let schema = match mode {
        JsonMode::Schema => Some(schema),
        JsonMode::SchemaWithoutBounds => Some(schema::without_bounds(schema)),
        JsonMode::AnyObject => None,
        JsonMode::PromptOnly => return,
    };
    match (api, schema) {
        (Api::ChatCompletions, Some(schema)) => {
            let schema = json!({ "name": "reply", "strict": true, "schema": schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        (Api::ChatCompletions, None) => body["response_format"] = json!({ "type": "json_object" }),
        (Api::Messages, Some(schema)) => {
            body["output_config"] =
                json!({ "format": { "type": "json_schema", "schema": schema } });
        }
        (Api::Messages, None) => {}
        (Api::OllamaChat | Api::OllamaGenerate, schema) => {
            body["format"] = schema.unwrap_or(json!("json"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Field;

    const CONTEXT: Context = Context { tokens: 4096 };

    fn prompt(text: &str, max_tokens: u32) -> Prompt {
        Prompt {
            system: text.into(),
            examples: Vec::new(),
            user: text.into(),
            max_tokens,
            shape: Shape::Line,
        }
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
                bounded(&prompt(&format!("a{token}{token} <x{token}> [{token}]"), 9), CONTEXT)
                    .unwrap();
            assert!(!sent.system.contains(token) && !sent.user.contains(token), "{sent:?}");
        }
    }

    #[test]
    fn ordinary_text_is_sent_as_it_is() {
        let plain = prompt("If a < b, see [1] and {2} | sort > out.", 9);
        assert_eq!(bounded(&plain, CONTEXT), Some(plain));
    }

    #[test]
    fn a_worker_cannot_ask_for_more_than_the_caps() {
        let granted = |asked| bounded(&prompt("a", asked), CONTEXT).unwrap().max_tokens;
        assert_eq!([0, 9, u32::MAX].map(granted), [1, 9, 2048]);

        let half = "a".repeat(CONTEXT.prompt_bytes(32) / 2);
        let full = prompt(&half, 32);
        let over = prompt(&format!("{half}a"), 32);
        assert!(bounded(&full, CONTEXT).is_some());
        assert_eq!(bounded(&over, CONTEXT), None);
        assert!(bounded(&over, Context { tokens: 8192 }).is_some());
    }

    #[test]
    fn each_api_gets_the_schema_where_it_reads_it() {
        let fields = vec![Field::one("risk", crate::skill::Value::Integer { max: 9 })];
        let schema = schema::of(&fields);
        let prompt = Prompt { shape: Shape::Json(fields), ..prompt("a", 9) };
        for (api, place) in [
            (Api::OllamaChat, "/format"),
            (Api::OllamaGenerate, "/format"),
            (Api::ChatCompletions, "/response_format/json_schema/schema"),
        ] {
            let body = body(api, Dialect::of(api), "small", CONTEXT, &prompt, 9).unwrap();
            assert_eq!(body.pointer(place), schema.as_ref());
            assert!(!body.to_string().contains("stop"));
        }
    }
}
