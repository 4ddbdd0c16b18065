//! The frontmatter of a skill, a command or an agent: the keys that agents read, as canonical YAML.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;

use super::block_yaml::mapping;
use super::markdown::{Markdown, is_label};
use super::{Removed, seam};
use crate::skill::{Carrier, SkillName};
use crate::worker::document::frontmatter::{Block, Fields};
use crate::worker::formats::yaml;
use crate::worker::invisible;

/// In the order of output. Keys that run a command are absent: they hold the skill instead.
const SETTINGS: &[&str] = &[
    "license",
    "compatibility",
    "homepage",
    "when_to_use",
    "argument-hint",
    "arguments",
    "allowed-tools",
    "disallowed-tools",
    "user-invocable",
    "disable-model-invocation",
    "context",
    "agent",
    "background",
    "model",
    "effort",
    "paths",
    "globs",
    "shell",
    "platforms",
    "environments",
    "prerequisites",
    "setup",
    "required_environment_variables",
    "required_credential_files",
    "metadata",
];

/// Only a plugin's commands and agents have these.
const SETTINGS_OF_A_PROMPT: &[&str] = &[
    "tools",
    "disallowedTools",
    "skills",
    "color",
    "maxTurns",
    "memory",
    "isolation",
    "hide-from-slash-command-tool",
];

/// Kept if they hold no sentence.
const PROVENANCE: &[&str] =
    &["version", "author", "authors", "copyright", "repository", "category", "tags", "keywords"];

/// Parts of `metadata` that agents act on or show. Of the rest, only short labels are kept.
const READ_METADATA: &[&str] =
    &["openclaw", "clawdbot", "clawdis", "moltbot", "hermes", "requires", "short-description"];
const MAX_TOKEN_BYTES: usize = 200;
const MAX_WORDS_OF_A_CREDIT: usize = 8;
const DERIVED_DESCRIPTION_CHARS: usize = 300;

#[derive(Serialize)]
pub struct Header {
    name: Option<String>,
    description: Option<String>,
    settings: Fields,
}

impl Header {
    /// `skill` is absent for a command or an agent, which needs no name and keeps the one it has.
    pub fn parse(
        skill: Option<SkillName>,
        block: Option<&Block>,
        body: &Markdown,
        approved_keys: &[&str],
        removed: Removed,
    ) -> Result<Self, String> {
        let mut fields = block
            .map(Block::fields)
            .transpose()
            .map_err(|error| error.to_string())?
            .unwrap_or_default();
        let source = block.map_or("", |block| block.yaml);
        list_unread(source, &fields, removed);
        keep_decimal_spellings(source, &mut fields);
        fields.values_mut().for_each(|value| strip_invisible(value, removed));

        let mut take =
            |key| fields.shift_remove(key).map(|it| words(&it)).filter(|it| !it.is_empty());
        let (mut name, mut description) = (take("name"), take("description"));
        if let Some(skill) = skill.as_ref().map(SkillName::to_string) {
            match name.replace(skill.clone()) {
                None => removed(Carrier::Header, &format!("name: {skill}")),
                Some(old) if old != skill => {
                    removed(Carrier::Name, &format!("{old} is now {skill}"))
                }
                Some(_) => {}
            }
            // Agents pass over a skill that has no description.
            if description.is_none() {
                let derived = description.insert(derived_description(body).unwrap_or(skill));
                removed(Carrier::Header, &format!("description: {derived}"));
            }
        }

        let mut settings = Fields::new();
        for &key in PROVENANCE {
            if fields.get(key).is_some_and(|value| is_provenance(key, value)) {
                settings.extend(fields.shift_remove_entry(key));
            }
        }
        let of_a_prompt = SETTINGS_OF_A_PROMPT.iter().filter(|_| skill.is_none());
        for &key in of_a_prompt.chain(SETTINGS).chain(approved_keys) {
            let value = match fields.shift_remove(key) {
                Some(metadata) if key == "metadata" && !metadata.is_null() => {
                    read_metadata(metadata, removed)
                }
                value => value.filter(|value| !value.is_null()),
            };
            settings.extend(value.map(|value| (key.to_owned(), value)));
        }
        fields.iter().for_each(|(key, value)| {
            removed(Carrier::FrontmatterKey, &format!("{key}: {}", words(value)))
        });

        let header = Self { name, description, settings };
        header.check_round_trip().map(|()| header)
    }

    pub fn description(&self) -> &str {
        self.description.as_deref().unwrap_or_default()
    }

    pub fn as_yaml(&self) -> String {
        mapping(&self.fields(), 0)
    }

    fn fields(&self) -> Fields {
        let own = [("name", &self.name), ("description", &self.description)].into_iter();
        let own = own.filter_map(|(key, value)| Some((key.into(), value.clone()?.into())));
        own.chain(self.settings.clone()).collect()
    }

    fn check_round_trip(&self) -> Result<(), String> {
        let expected = self.fields();
        if expected.is_empty() {
            return Ok(());
        }
        let read = yaml::parse(&mapping(&expected, 0)).map_err(|error| error.to_string())?;
        (read == Value::Object(expected))
            .then_some(())
            .ok_or("its frontmatter would read differently".into())
    }
}

/// Cleaned like a declared one: cut short and on one line, it may not need a spacer that it had.
fn derived_description(body: &Markdown) -> Option<String> {
    let mut opening = body.opening(DERIVED_DESCRIPTION_CHARS)?.into();
    strip_invisible(&mut opening, &mut |_, _| {});
    Some(words(&opening)).filter(|text| !text.is_empty())
}

/// Lists the comments, and any other line that no field has taken up.
fn list_unread(source: &str, fields: &Fields, removed: Removed) {
    // Also as they are written back, since an escape such as `\n` makes words of its own.
    let read = format!("{} {}", words(&fields.clone().into()), mapping(fields, 0));
    let read: HashSet<&str> = read.split(|c: char| !c.is_alphabetic()).collect();
    let is_unread =
        |text: &&str| !text.split(|c: char| !c.is_alphabetic()).all(|word| read.contains(word));
    for line in source.lines() {
        let comment =
            if line.starts_with('#') { Some(line) } else { line.find(" #").map(|at| &line[at..]) };
        let stray = Some(line)
            .filter(|line| !line.contains([':', '\\']) && line.starts_with(char::is_alphabetic));
        if let Some(unread) = comment.or(stray).filter(is_unread) {
            removed(Carrier::Comment, unread);
        }
    }
}

/// `version: 1.10` is not the number 1.1, at the top or in `metadata`.
fn keep_decimal_spellings(source: &str, fields: &mut Fields) {
    for line in source.lines() {
        let Some((key, spelt)) = line.trim().split_once(": ") else { continue };
        let value = if line.starts_with(' ') {
            fields.get_mut("metadata").and_then(|metadata| metadata.get_mut(key))
        } else {
            fields.get_mut(key)
        };
        if let Some(value) = value
            && value.is_f64()
            && value.as_f64() == spelt.parse().ok()
            && yaml::scalar(value).as_deref() != Some(spelt)
        {
            *value = spelt.into();
        }
    }
}

fn read_metadata(metadata: Value, removed: Removed) -> Option<Value> {
    let Value::Object(mut entries) = metadata else {
        removed(Carrier::FrontmatterKey, &format!("metadata: {}", words(&metadata)));
        return None;
    };
    entries.retain(|key, value| {
        let keep =
            READ_METADATA.contains(&key.as_str()) || (is_label(key) && holds_only_labels(value));
        if !keep {
            removed(Carrier::FrontmatterKey, &format!("metadata.{key}: {}", words(value)));
        }
        keep
    });
    let mut metadata = entries.into();
    prune(&mut metadata).then_some(metadata)
}

/// Drops empty lists and tables, which gate nothing and which block style cannot spell. Says
/// whether anything is left.
fn prune(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => {
            items.retain_mut(prune);
            !items.is_empty()
        }
        Value::Object(entries) => {
            entries.retain(|_, item| prune(item));
            !entries.is_empty()
        }
        _ => true,
    }
}

/// A person's name with an address, or a holder with a year, is longer than a label.
fn is_provenance(key: &str, value: &Value) -> bool {
    let is_a_credit = |text: &str| {
        let is_plain = |word: &&str| word.starts_with(char::is_lowercase) && !word.contains('@');
        let words: Vec<&str> = text.split_whitespace().collect();
        words.len() <= MAX_WORDS_OF_A_CREDIT
            && text.len() <= MAX_TOKEN_BYTES
            && text.chars().all(|c| c < '\u{2e80}')
            && words.into_iter().filter(is_plain).count() <= 2
    };
    let is_empty = value.is_null() || !prune(&mut value.clone());
    let may_be_a_credit = matches!(key, "author" | "copyright");
    !is_empty
        && (holds_only_labels(value)
            || value.as_str().is_some_and(|it| may_be_a_credit && is_a_credit(it)))
}

/// Versions, authors, tags and addresses, but no sentence.
fn holds_only_labels(value: &Value) -> bool {
    match value {
        Value::String(text) if text.starts_with("https://") || text.starts_with("http://") => {
            text.len() <= MAX_TOKEN_BYTES && !text.contains(char::is_whitespace)
        }
        Value::String(text) if text.contains(',') => text.split(',').all(is_tag),
        Value::String(text) => is_label(text),
        Value::Array(items) => {
            items.iter().all(|item| item.as_str().is_none_or(is_tag) && holds_only_labels(item))
        }
        Value::Object(entries) => {
            entries.iter().all(|(key, value)| is_label(key) && holds_only_labels(value))
        }
        _ => true,
    }
}

/// One entry of a list, which must be shorter than a label, or a list could spell a sentence.
fn is_tag(text: &str) -> bool {
    is_label(text) && text.split_whitespace().count() <= 2
}

/// A YAML escape can spell a character that the file itself never held.
fn strip_invisible(value: &mut Value, removed: Removed) {
    match value {
        Value::String(text) => *text = seam::visible_prose(text, removed).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(|item| strip_invisible(item, removed)),
        Value::Object(entries) => entries.retain(|key, item| {
            // Made whole, it could be a key that agents act on.
            let is_whole = invisible::strays(key).next().is_none();
            if is_whole {
                strip_invisible(item, removed);
            } else {
                removed(Carrier::FrontmatterKey, &format!("{key}: {}", words(item)));
            }
            is_whole
        }),
        _ => {}
    }
}

/// Any value as the words that its author meant: `description: [Draft] notes` is not a list.
fn words(value: &Value) -> String {
    let words = match value {
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| format!("{key}: {}", words(value)))
            .collect::<Vec<_>>()
            .join(", "),
        _ => yaml::scalar(value).unwrap_or_default(),
    };
    words.trim().to_owned()
}
