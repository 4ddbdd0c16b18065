//! What the adapters share as they read one package.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Start;
use crate::skill::{Finding, RuleId};
use crate::worker::document::{Document, Role};
use crate::worker::formats::json;
use crate::worker::package::references::resolve;

/// Placing a command reads its whole file, so those after these point at the file's start.
const MAX_PLACED: usize = 200;
/// As deep as the strict parser goes.
const MAX_NESTING: usize = 128;

pub struct Survey<'a> {
    /// By path in lower case, as macOS and Windows would find them.
    documents: BTreeMap<String, &'a Document>,
    pub starts: Vec<Start>,
    pub listed: BTreeSet<String>,
    /// The files that were searched whole for commands.
    pub walked: BTreeSet<String>,
    pub faults: Vec<Finding>,
    /// Files and folders of Markdown that the host loads as it does a `SKILL.md`.
    pub prompts: BTreeSet<String>,
}

impl<'a> Survey<'a> {
    pub fn new(documents: &'a [Document]) -> Self {
        let loose = documents.iter().filter(|document| document.role != Role::Member);
        Self {
            documents: loose.map(|document| (document.path.to_lowercase(), document)).collect(),
            starts: Vec::new(),
            listed: BTreeSet::new(),
            walked: BTreeSet::new(),
            faults: Vec::new(),
            prompts: BTreeSet::new(),
        }
    }

    pub fn get(&self, path: &str) -> Option<&'a Document> {
        self.documents.get(&path.to_lowercase()).copied()
    }

    /// `test` is given each path in lower case.
    pub fn matching(&self, test: impl Fn(&str) -> bool) -> Vec<&'a Document> {
        self.documents.iter().filter(|(path, _)| test(path)).map(|(_, it)| *it).collect()
    }

    /// The content of a file whose hooks and servers the caller goes on to list.
    pub fn settings(&mut self, document: &Document) -> Value {
        self.listed.insert(document.path.clone());
        parse(document).unwrap_or_else(|| {
            self.faults.push(Finding::new(rule!("carrier.unreadable")).in_file(&document.path));
            Value::Null
        })
    }

    /// Null where there is no `package.json` that parses, which the carrier check reports.
    pub fn package_json(&self) -> Value {
        self.get("package.json").and_then(parse).unwrap_or_default()
    }

    /// Something that is run or reached, but is no command line.
    pub fn list(&mut self, file: &Document, summary: String) {
        self.starts.push(Start { summary, command: None, file: file.path.clone(), place: 0..0 });
    }

    /// `words` is a command line, or a program and its arguments.
    pub fn command(&mut self, file: &Document, label: &str, words: &[&str]) {
        let Some((program, arguments)) = words.split_first() else { return };
        let quoted = arguments.iter().map(|word| format!(" '{}'", word.replace('\'', r"'\''")));
        let command = quoted.fold((*program).to_owned(), |command, word| command + &word);
        // The longest piece that JSON spells as it is.
        let pieces = words.iter().flat_map(|word| word.split(['"', '\\', '\n']));
        let piece = pieces.max_by_key(|piece| piece.len()).unwrap_or_default();
        let text = file.text().filter(|_| self.starts.len() < MAX_PLACED);
        let at = text.and_then(|(_, text)| text.find(piece));
        self.starts.push(Start {
            summary: format!("{label}:{}", words.join(" ")),
            command: Some(command),
            file: file.path.clone(),
            place: at.map_or(0..0, |at| at..at + piece.len()),
        });
    }

    /// Code that the host loads, as `file` names it.
    pub fn entry_point(&mut self, file: &Document, path: &str) {
        self.list(file, format!("entry:{}", path.trim_start_matches("./")));
        if inside("", path).and_then(|path| self.get(&path)).is_none() {
            self.fault(rule!("plugin.part-elsewhere"), file, path);
        }
    }

    /// Raises `rule` where `file` says `words`.
    pub fn fault(&mut self, rule: &RuleId, file: &Document, words: &str) {
        let finding = Finding::new(rule).in_file(&file.path).because(words);
        let text = file.text().filter(|_| self.faults.len() < MAX_PLACED);
        self.faults.push(match text.and_then(|(_, text)| Some((text, text.find(words)?))) {
            Some((text, at)) => finding.at(text, at..at + words.len()),
            None => finding,
        });
    }
}

/// Hosts allow comments and trailing commas.
pub fn parse(document: &Document) -> Option<Value> {
    let (_, text) = document.text()?;
    if text.trim().is_empty() {
        return Some(Value::Null);
    }
    json::parse(text, MAX_NESTING)
}

/// `path` as seen from the package's folder `base`, unless it leaves the package.
pub fn inside(base: &str, path: &str) -> Option<String> {
    resolve(base, path.strip_prefix("${CLAUDE_PLUGIN_ROOT}/").unwrap_or(path))
}

/// The items of a list, or else the value alone.
pub fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    each(value).iter().filter_map(Value::as_str)
}
