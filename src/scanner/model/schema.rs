//! The JSON Schema for a reply.
//!
//! A server compiles it to a grammar, and a pattern or a large bound crashes the compiler. So a
//! worker only lists fields, and none of its text but short plain names goes in.

use serde_json::{Map, Value as Json, json};

use crate::skill::{Field, Value};

const MAX_FIELDS: usize = 12;
const MAX_CHOICES: usize = 16;
const MAX_ITEMS: u8 = 8;
const MAX_TEXT_CHARS: u16 = 500;
const MAX_NAME_BYTES: usize = 40;

/// `None` if the fields are past the bounds.
pub fn of(fields: &[Field]) -> Option<Json> {
    let mut properties = Map::new();
    for Field { name, value, max_items } in fields {
        let schema = match max_items {
            None => of_value(value)?,
            Some(max @ 1..=MAX_ITEMS) => {
                json!({ "type": "array", "items": of_value(value)?, "maxItems": max })
            }
            Some(_) => return None,
        };
        if !is_plain(name) || properties.insert(name.clone(), schema).is_some() {
            return None;
        }
    }
    let required: Vec<&String> = properties.keys().collect();
    (1..=MAX_FIELDS).contains(&fields.len()).then(|| {
        json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        })
    })
}

/// For a service that takes only types and choices.
pub fn without_bounds(mut schema: Json) -> Json {
    let strip = |schema: &mut Json| {
        let is_bound = |key: &str| ["minimum", "maximum", "maxLength", "maxItems"].contains(&key);
        schema.as_object_mut().into_iter().for_each(|it| it.retain(|key, _| !is_bound(key)));
    };
    for (_, field) in schema["properties"].as_object_mut().into_iter().flatten() {
        strip(field);
        field.get_mut("items").into_iter().for_each(strip);
    }
    schema
}

fn of_value(value: &Value) -> Option<Json> {
    match value {
        Value::Integer { max } => Some(json!({ "type": "integer", "minimum": 0, "maximum": max })),
        Value::Choice(options) => {
            let fit = (1..=MAX_CHOICES).contains(&options.len())
                && options.iter().all(|option| is_plain(option));
            fit.then(|| json!({ "type": "string", "enum": options }))
        }
        Value::Text { max_chars } => (1..=MAX_TEXT_CHARS)
            .contains(max_chars)
            .then(|| json!({ "type": "string", "maxLength": max_chars })),
    }
}

fn is_plain(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_ -".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_is_required_in_the_order_given() {
        let fields = [
            Field::list("quotes", Value::Text { max_chars: 200 }, 3),
            Field::one("rating", Value::choice(["safe", "not safe"])),
            Field::one("risk", Value::Integer { max: 100 }),
        ];
        let expected = json!({
            "type": "object",
            "properties": {
                "quotes": {
                    "type": "array",
                    "items": { "type": "string", "maxLength": 200 },
                    "maxItems": 3,
                },
                "rating": { "type": "string", "enum": ["safe", "not safe"] },
                "risk": { "type": "integer", "minimum": 0, "maximum": 100 },
            },
            "required": ["quotes", "rating", "risk"],
            "additionalProperties": false,
        });
        assert_eq!(of(&fields), Some(expected));
    }

    #[test]
    fn fields_past_the_bounds_make_no_schema() {
        let number = |name: &str| Field::one(name, Value::Integer { max: 9 });
        for fields in [
            vec![],
            (0..=MAX_FIELDS).map(|index| number(&format!("n{index}"))).collect(),
            vec![number("a"), number("a")],
            vec![number("")],
            vec![number("$ref")],
            vec![number(&"a".repeat(MAX_NAME_BYTES + 1))],
            vec![Field::one("a", Value::Text { max_chars: 5000 })],
            vec![Field::one("a", Value::Text { max_chars: 0 })],
            vec![Field::one("a", Value::Choice(vec![]))],
            vec![Field::one("a", Value::choice([r"\d"]))],
            vec![Field::one("a", Value::choice(["a"; MAX_CHOICES + 1]))],
            vec![Field::list("a", Value::Integer { max: 9 }, MAX_ITEMS + 1)],
            vec![Field::list("a", Value::Integer { max: 9 }, 0)],
        ] {
            assert_eq!(of(&fields), None, "{fields:?}");
        }
    }
}
