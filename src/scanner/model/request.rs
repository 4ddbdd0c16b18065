//! What is sent to the server.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::endpoint::Api;
use super::schema;
use crate::skill::{Context, Prompt, Shape};

/// The prompt as it may be sent, or `None` if it is too long.
pub fn bounded(prompt: &Prompt, context: Context) -> Option<Prompt> {
    let room = context.prompt_bytes(prompt.max_tokens);
    (prompt.system.len() + prompt.user.len() <= room).then(|| Prompt {
        system: neutralise(&prompt.system),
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

pub fn body(
    api: Api,
    model: &str,
    context: Context,
    prompt: &Prompt,
) -> Result<Value, &'static str> {
    let mut body = match api {
        Api::ChatCompletions => json!({ "temperature": 0, "max_tokens": prompt.max_tokens }),
        // Left to itself, Ollama drops what does not fit the context and reports success.
        Api::OllamaChat | Api::OllamaGenerate => json!({
            "truncate": false,
            "shift": false,
            "think": false,
            "options": {
                "temperature": 0,
                // The same in every request, since Ollama loads the model again if it changes.
                "num_ctx": context.tokens,
                "num_predict": prompt.max_tokens,
            },
        }),
    };
    constrain(&mut body, api, &prompt.shape).ok_or("the reply's fields are past their bounds")?;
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
    Ok(body)
}

fn constrain(body: &mut Value, api: Api, shape: &Shape) -> Option<()> {
    let stop = json!([if *shape == Shape::Line { "\n" } else { "\n\n" }]);
    match (shape, api) {
        (Shape::Json(fields), Api::ChatCompletions) => {
            let schema = json!({ "name": "reply", "strict": true, "schema": schema::of(fields)? });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        (Shape::Json(fields), _) => body["format"] = schema::of(fields)?,
        (_, Api::ChatCompletions) => body["stop"] = stop,
        _ => body["options"]["stop"] = stop,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Field;

    const CONTEXT: Context = Context { tokens: 4096 };

    fn prompt(text: &str, max_tokens: u32) -> Prompt {
        Prompt { system: text.into(), user: text.into(), max_tokens, shape: Shape::Line }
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
            let body = body(api, "small", CONTEXT, &prompt).unwrap();
            assert_eq!(body.pointer(place), schema.as_ref());
            assert!(!body.to_string().contains("stop"));
        }
    }
}
