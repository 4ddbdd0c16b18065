//! One change to a file of settings, which can be taken back whatever else has changed in it since.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{edit_json, edit_toml};
use crate::skill::saved_text;

/// No file of settings is larger. One in a project could be a link to anything.
const MAX_BYTES: u64 = 8 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// JSON, TOML, or else lines of a shell.
    pub file: PathBuf,
    keys: Vec<String>,
    change: Change,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Change {
    Set(Value),
    /// To a list.
    Append(Value),
    /// To a list of switches, in which a later one that is on could undo it.
    Overrule(Value),
    /// The agent will write this key because of another edit, so it goes when that does.
    Expect,
}

/// What is done to the value at some keys.
pub(super) enum Operation<'a> {
    Set(&'a Value),
    Unset,
    Append(&'a Value),
    Withdraw(&'a Value),
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    Toml,
    Lines,
}

impl Edit {
    pub fn set(file: &Path, keys: &[&str], value: Value) -> Self {
        Self::new(file, keys, Change::Set(value))
    }

    pub fn append(file: &Path, keys: &[&str], value: Value) -> Self {
        Self::new(file, keys, Change::Append(value))
    }

    pub fn overrule(file: &Path, keys: &[&str], value: Value) -> Self {
        Self::new(file, keys, Change::Overrule(value))
    }

    pub fn expect(file: &Path, keys: &[&str]) -> Self {
        Self::new(file, keys, Change::Expect)
    }

    fn new(file: &Path, keys: &[&str], change: Change) -> Self {
        Self { file: file.into(), keys: keys.iter().map(|&key| key.into()).collect(), change }
    }

    /// Null if there is none.
    pub fn present_value(&self) -> Result<Value> {
        Ok(self.keys.iter().fold(&read_settings(&self.file)?, |value, key| &value[key]).clone())
    }

    pub fn is_in_effect(&self) -> Result<bool> {
        let present = self.present_value()?;
        Ok(match &self.change {
            Change::Set(value) => present == *value,
            Change::Append(value) => present.as_array().is_some_and(|list| list.contains(value)),
            Change::Overrule(value) => {
                let mut latest_first = present.as_array().into_iter().flatten().rev();
                latest_first.find(|it| *it == value || it["enabled"] == true) == Some(value)
            }
            Change::Expect => !present.is_null(),
        })
    }

    /// Whether it switched something on, and the user has switched that off.
    pub(super) fn was_turned_off(&self) -> bool {
        self.change == Change::Set(true.into()) && self.present_value().is_ok_and(|it| it == false)
    }

    /// What must be put back later. An item that is appended replaces nothing.
    pub(super) fn replaced_value(&self) -> Result<Value> {
        if matches!(self.change, Change::Set(_)) { self.present_value() } else { Ok(Value::Null) }
    }

    /// The file's text once it is made. `None` if there is nothing to write.
    pub(super) fn made(&self) -> Result<Option<String>> {
        match &self.change {
            Change::Set(value) => self.text_after(&Operation::Set(value)).map(Some),
            Change::Append(value) | Change::Overrule(value) => {
                self.text_after(&Operation::Append(value)).map(Some)
            }
            Change::Expect => Ok(None),
        }
    }

    /// The same once it is taken back. What the user has changed since stays as they have it.
    pub(super) fn taken_back(&self, replaced: &Value) -> Result<Option<String>> {
        let operation = match &self.change {
            Change::Append(value) | Change::Overrule(value) => {
                if !self.present_value()?.as_array().is_some_and(|list| list.contains(value)) {
                    return Ok(None);
                }
                Operation::Withdraw(value)
            }
            _ if !self.is_in_effect()? => return Ok(None),
            _ if replaced.is_null() => Operation::Unset,
            _ => Operation::Set(replaced),
        };
        self.text_after(&operation).map(Some)
    }

    fn text_after(&self, operation: &Operation) -> Result<String> {
        let edit = || {
            let bytes = read_bytes(&self.file)?.unwrap_or_default();
            let saved = saved_text::read(&bytes)?;
            let text = saved.replace("\r\n", "\n");
            let has_crlf = saved.matches("\r\n").count() * 2 > saved.matches('\n').count();
            let edited = match (Format::of(&self.file), operation) {
                (Format::Json, _) => edit_json::edit(&text, &self.keys, operation),
                (Format::Toml, _) => edit_toml::edit(&text, &self.keys, operation),
                (Format::Lines, Operation::Append(Value::String(line))) => {
                    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                    Ok(format!("{text}{end}{line}\n"))
                }
                (Format::Lines, Operation::Withdraw(line)) => {
                    Ok(text.split_inclusive('\n').filter(|it| it.trim_end() != **line).collect())
                }
                (Format::Lines, _) => anyhow::bail!("it has no keys"),
            };
            edited.map(|text| if has_crlf { text.replace('\n', "\r\n") } else { text })
        };
        edit().with_context(|| format!("cannot change {}", self.file.display()))
    }
}

impl Format {
    fn of(file: &Path) -> Self {
        match file.extension().and_then(|it| it.to_str()) {
            Some("json") => Self::Json,
            Some("toml") => Self::Toml,
            _ => Self::Lines,
        }
    }
}

pub(super) fn check_writable(file: &Path) -> Result<()> {
    ensure!(file.exists() || !file.is_symlink(), "{} is a link that leads nowhere", file.display());
    let is_read_only = file.metadata().is_ok_and(|it| it.permissions().readonly());
    ensure!(!is_read_only, "{} is read-only", file.display());
    Ok(())
}

/// `None` if there is no such file.
pub(super) fn read_bytes(file: &Path) -> Result<Option<Vec<u8>>> {
    match file.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        found => ensure!(
            found.map(|it| it.is_file() && it.len() <= MAX_BYTES)?,
            "it is not a small, plain file"
        ),
    }
    let mut bytes = Vec::new();
    fs::File::open(file)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// Null if there is no such file. A shell's file is a list of its lines.
pub fn read_settings(file: &Path) -> Result<Value> {
    let read = || meaning(file, &read_bytes(file)?.unwrap_or_default());
    read().with_context(|| format!("cannot read {}", file.display()))
}

fn meaning(file: &Path, bytes: &[u8]) -> Result<Value> {
    let text = saved_text::read(bytes)?;
    Ok(match Format::of(file) {
        _ if text.trim().is_empty() => Value::Null,
        Format::Json => serde_json::from_str(&text)?,
        Format::Toml => serde_json::to_value(saved_text::read_toml::<toml::Table>(bytes)?)?,
        Format::Lines => text.lines().collect(),
    })
}

/// Whether two texts of this file say the same, but for their layout and any empty lists and tables.
pub(super) fn say_the_same(file: &Path, one: &[u8], other: &[u8]) -> bool {
    fn bare(value: Value) -> Value {
        match value {
            Value::Object(members) => {
                let members = members.into_iter().map(|(key, value)| (key, bare(value)));
                let members: serde_json::Map<_, _> =
                    members.filter(|(_, it)| !it.is_null()).collect();
                if members.is_empty() { Value::Null } else { members.into() }
            }
            Value::Array(items) if items.is_empty() => Value::Null,
            value => value,
        }
    }
    // A comment that was added since is worth keeping too, and each begins with a `#`.
    let comments = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'#').count();
    let [first, second] = [one, other].map(|bytes| meaning(file, bytes).ok().map(bare));
    first.is_some() && first == second && comments(one) == comments(other)
}
