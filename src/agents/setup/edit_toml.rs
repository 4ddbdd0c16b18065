//! An operation on a TOML file, which keeps its comments and its layout.

use anyhow::{Context, Result, bail};
use serde_json::Value;
use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, TableLike};

use super::edit::Operation;

pub fn edit(text: &str, keys: &[String], operation: &Operation) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    operate(document.as_table_mut(), keys, operation)?;
    Ok(document.to_string())
}

/// A list or a table that a withdrawal leaves empty goes too.
fn operate(table: &mut dyn TableLike, keys: &[String], operation: &Operation) -> Result<()> {
    let Some((key, rest)) = keys.split_first() else { return Ok(()) };
    match (operation, table.get_mut(key)) {
        _ if !rest.is_empty() => {
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            if !table.contains_key(key) {
                table.insert(key, Item::Table(unwritten));
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            operate(inner.with_context(|| format!("{key} is no table"))?, rest, operation)?;
        }
        (Operation::Set(new), Some(Item::Value(old))) => {
            let comment = old.decor().clone();
            *old = as_toml(new)?;
            *old.decor_mut() = comment;
        }
        (Operation::Set(new), _) => _ = table.insert(key, Item::Value(as_toml(new)?)),
        (Operation::Unset, _) => _ = table.remove(key),
        (Operation::Append(new), None) => {
            table.insert(key, Item::ArrayOfTables(ArrayOfTables::from_iter([as_table(new)?])));
        }
        (Operation::Append(new), Some(Item::ArrayOfTables(list))) => list.push(as_table(new)?),
        (Operation::Append(new), Some(Item::Value(toml_edit::Value::Array(list)))) => {
            list.push(as_toml(new)?)
        }
        (Operation::Withdraw(old), Some(Item::ArrayOfTables(list))) => {
            list.retain(|it| !is_same(it, old))
        }
        (Operation::Withdraw(old), Some(Item::Value(toml_edit::Value::Array(list)))) => {
            list.retain(|it| !it.as_inline_table().is_some_and(|it| is_same(it, old)));
        }
        _ => bail!("{key} is no list"),
    }
    let is_empty = |item: &Item| {
        item.as_table_like().is_some_and(|it| it.is_empty())
            || item.as_array_of_tables().is_some_and(|it| it.is_empty())
    };
    if matches!(operation, Operation::Unset | Operation::Withdraw(_))
        && table.get(key).is_some_and(is_empty)
    {
        table.remove(key);
    }
    Ok(())
}

fn as_toml(value: &Value) -> Result<toml_edit::Value> {
    Ok(toml::Value::try_from(value)?.to_string().parse()?)
}

fn as_table(value: &Value) -> Result<Table> {
    Item::Value(as_toml(value)?).into_table().ok().context("only a table can be added to a list")
}

/// For a table of texts and switches.
fn is_same(table: &dyn TableLike, wanted: &Value) -> bool {
    let has = |(key, item): (&str, &Item)| {
        item.as_str().is_some_and(|it| wanted[key] == it)
            || item.as_bool().is_some_and(|it| wanted[key] == it)
    };
    wanted.as_object().is_some_and(|it| it.len() == table.len()) && table.iter().all(has)
}
