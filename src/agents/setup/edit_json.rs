//! An operation on a JSON file, which keeps the order of its keys and its indent.

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Value, json};

use super::edit::Operation;

pub fn edit(text: &str, keys: &[String], operation: &Operation) -> Result<String> {
    let mut settings = if text.trim().is_empty() { json!({}) } else { serde_json::from_str(text)? };
    operate(&mut settings, keys, operation)?;

    let indent = text.lines().nth(1).map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indent.filter(|it| !it.is_empty()).unwrap_or("  ");
    let mut bytes = Vec::new();
    settings.serialize(&mut Serializer::with_formatter(
        &mut bytes,
        PrettyFormatter::with_indent(indent.as_bytes()),
    ))?;
    Ok(String::from_utf8(bytes)? + "\n")
}

/// A list or an object that a withdrawal leaves empty goes too.
fn operate(parent: &mut Value, keys: &[String], operation: &Operation) -> Result<()> {
    let Some((key, rest)) = keys.split_first() else { return Ok(()) };
    let members =
        parent.as_object_mut().with_context(|| format!("what holds {key} is no object"))?;
    let value = members.entry(key).or_insert(Value::Null);
    let not_a_list = || format!("{key} is no list");
    match operation {
        _ if !rest.is_empty() => {
            if value.is_null() {
                *value = json!({});
            }
            operate(value, rest, operation)?;
        }
        Operation::Set(new) => *value = (*new).clone(),
        Operation::Unset => *value = Value::Null,
        Operation::Append(new) if value.is_null() => *value = json!([new]),
        Operation::Append(new) => {
            value.as_array_mut().with_context(not_a_list)?.push((*new).clone())
        }
        Operation::Withdraw(old) => {
            value.as_array_mut().with_context(not_a_list)?.retain(|it| it != *old)
        }
    }
    let is_a_withdrawal = matches!(operation, Operation::Unset | Operation::Withdraw(_));
    if is_a_withdrawal && [Value::Null, json!({}), json!([])].contains(value) {
        members.shift_remove(key);
    }
    Ok(())
}
