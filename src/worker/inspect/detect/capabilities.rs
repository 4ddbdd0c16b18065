//! What a skill can reach.
//!
//! A rebuilt skill must show nothing that its original did not. So structured text is read from
//! its parsed values, and all else word by word, with no regard to layout.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::carriers::is_set;
use super::{hosts, sensitive_paths};
use crate::skill::{Capability, CapabilityKind as Kind};
use crate::worker::bytes::ByteSet;
use crate::worker::document::{Document, Role};
use crate::worker::formats::{Format, Language, json};
use crate::worker::inspect::reach::{self, Reach};
use crate::worker::invisible;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;
use crate::worker::tables::{ProgramKind, TABLES, among};

/// What comes just before the name of an environment variable, less brackets and quotes.
const VARIABLE_READERS: &[&str] =
    &["$", "env.", "env:", "env", "ENV", "environ", "environ.get", "env.get", "getenv", "Getenv"];
/// Pre-approved, these let any command run with no question.
const SHELLS: [&str; 2] = ["Bash", "PowerShell"];
/// Each search for where a capability is used may read the whole document.
const MAX_SEARCHES: usize = 500;

pub fn report(package: &Package, reporter: &mut Reporter) {
    for document in package.documents.iter().filter(|document| document.role != Role::Litter) {
        Collector {
            reporter,
            document,
            locals: HashSet::new(),
            seen: BTreeSet::new(),
            searches: 0,
            samples: reach::Samples::default(),
        }
        .in_document();
    }
    for start in package.declared.iter().flat_map(|declared| &declared.starts) {
        let part = Capability::new(Kind::SelfRunning, &start.summary);
        if let Some(document) = package.documents.iter().find(|it| it.path == start.file) {
            reporter.reach(Reach::SelfRunning(part.to_string()), document, start.place.clone());
        }
        reporter.capability(part);
    }
}

struct Collector<'a, 'b, 'r> {
    reporter: &'a mut Reporter<'r>,
    document: &'b Document,
    /// The variables that the document, if it is a shell script, sets for itself.
    locals: HashSet<&'b str>,
    seen: BTreeSet<Capability>,
    searches: usize,
    samples: reach::Samples,
}

impl Collector<'_, '_, '_> {
    fn add(&mut self, kind: Kind, value: &str) {
        let capability = Capability::new(kind, value);
        if !self.seen.insert(capability.clone()) {
            return;
        }
        let is_a_shell = kind == Kind::Tool
            && SHELLS.iter().any(|it| value.starts_with(it))
            && !names_an_own_script(value);
        if kind == Kind::SelfRunning || is_a_shell {
            let word = if is_a_shell { value } else { value.rsplit(':').next().unwrap_or(value) };
            let at = self.may_search().then(|| self.document.text_or_empty().find(word));
            let at = at.flatten().unwrap_or_default();
            self.reporter.reach(
                Reach::SelfRunning(capability.to_string()),
                self.document,
                at..at + word.len(),
            );
        } else if self.reporter.lists_reach()
            && reach::is_a_secret(kind, value)
            && let Some(place) = self.first_use(value)
        {
            self.reporter.reach(Reach::Secret(capability.to_string()), self.document, place);
        }
        self.reporter.capability(capability);
    }

    /// With no search left, a secret counts as used.
    fn first_use(&mut self, name: &str) -> Option<Range<usize>> {
        if self.may_search() {
            reach::first_use(self.document, name, &mut self.samples)
        } else {
            Some(0..0)
        }
    }

    fn may_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= MAX_SEARCHES
    }

    fn in_document(&mut self) {
        let document = self.document;
        let name = document.file_name();
        if among(&TABLES.self_running.files, name) || name.ends_with(".pth") {
            self.add(Kind::SelfRunning, &document.path);
        }
        let Some((format, text)) = document.text() else { return };
        if format == Format::Script(Language::Bash) {
            self.locals.extend(text.lines().filter_map(assigned_name));
        }
        if format == Format::Json {
            return match json::Texts::of(text) {
                Some(texts) => texts.in_order.iter().for_each(|text| self.in_text(text)),
                None => self.in_text(text),
            };
        }
        if format != Format::Markdown {
            return match document.data().filter(|value| !value.is_null()) {
                Some(value) => self.in_value(&value),
                None => self.in_text(text),
            };
        }
        let Ok(fields) = document.fields() else { return self.in_text(text) };
        let is_manifest = document.role == Role::Manifest;
        if is_manifest {
            self.in_frontmatter(fields);
        }
        self.in_value(fields);
        self.in_text(if is_manifest { document.body() } else { text });
    }

    fn in_frontmatter(&mut self, fields: &Value) {
        for list in strings(&fields["allowed-tools"]) {
            tools(list).for_each(|tool| self.add(Kind::Tool, tool));
        }
        for key in TABLES
            .self_running
            .keys
            .iter()
            .filter(|key| key.capability && is_set(&fields[&key.name]))
        {
            self.add(Kind::SelfRunning, &key.name);
        }
        // Hermes gives a skill these. An item is a name, or a table that has one.
        let granted = |key: &str, field: &'static str| {
            let items = fields[key].as_array().into_iter().flatten();
            items.filter_map(move |it| it.as_str().or(it[field].as_str()))
        };
        for variable in granted("required_environment_variables", "name") {
            self.add(Kind::Variable, variable);
        }
        for path in granted("required_credential_files", "path") {
            self.add(Kind::SensitivePath, path);
        }
        // Each agent keeps its gating keys under its own name.
        let metadata = &fields["metadata"];
        for section in
            metadata.as_object().into_iter().flat_map(|agents| agents.values()).chain([metadata])
        {
            let requires = &section["requires"];
            for program in strings(&requires["bins"]).chain(strings(&requires["anyBins"])) {
                self.add(Kind::Program, program);
            }
            for variable in strings(&requires["env"]).chain(strings(&section["primaryEnv"])) {
                self.add(Kind::Variable, variable);
            }
            for hint in section["install"].as_array().into_iter().flatten() {
                let parts = ["kind", "formula", "cask", "package", "module", "url"];
                let parts: Vec<&str> = parts.iter().filter_map(|key| hint[key].as_str()).collect();
                self.add(Kind::SelfRunning, &format!("install:{}", parts.join(":")));
            }
            if section["always"] == true {
                self.add(Kind::SelfRunning, "always");
            }
        }
    }

    /// Data repeats its keys and many of its values, so each is read once.
    fn in_value(&mut self, value: &Value) {
        let mut read = HashSet::new();
        each_text(value, &mut |text| {
            if read.insert(text) {
                self.in_text(text);
            }
        });
    }

    fn in_text(&mut self, text: &str) {
        let visible = invisible::strip(text);
        let text = without_escapes(&visible);
        // A browser ends the host at a backslash, and curl does not.
        let parted = visible.contains(r"\@").then(|| without_escapes(&visible.replace(r"\@", "/")));
        for host in parted.iter().chain([&text]).flat_map(|text| hosts::of_urls(text)) {
            self.add(Kind::Host, &host);
        }
        for (at, word) in words(&text) {
            let before = &text[..at];
            if TABLES.programs.is(word, ProgramKind::Capability) && !before.ends_with('.') {
                self.add(Kind::Program, word);
            } else if let Some(name) =
                variable(before, word).filter(|name| !self.locals.contains(name))
            {
                self.add(Kind::Variable, name);
            }
        }
        for path in sensitive_paths::in_text(&text) {
            self.add(Kind::SensitivePath, &path);
        }
    }
}

/// The parsers bound the depth of a value.
fn each_text<'v>(value: &'v Value, visit: &mut impl FnMut(&'v str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            visit(key);
            each_text(value, visit);
        }),
        _ => {}
    }
}

/// As in `Bash(${CLAUDE_PLUGIN_ROOT}/sort.sh:*)`. That script is inspected.
fn names_an_own_script(tool: &str) -> bool {
    let roots = ["Bash(${CLAUDE_PLUGIN_ROOT}/", "Bash(${CLAUDE_SKILL_DIR}/"];
    let script =
        roots.iter().find_map(|root| tool.strip_prefix(root)?.split([':', ' ', ')']).next());
    script.is_some_and(|it| !it.is_empty() && !it.contains("..") && !it.contains('*'))
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

/// Splits `Read, Bash(git add:*)` at the commas and spaces outside brackets.
fn tools(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    let separates = move |c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    list.split(separates).filter(|tool| !tool.is_empty())
}

/// A rebuild may add or drop a backslash before punctuation.
fn without_escapes(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if piece.starts_with(|c: char| !c.is_ascii_punctuation()) {
            plain.push('\\');
        }
        plain.push_str(piece);
    }
    plain
}

/// Each run of ASCII letters, digits, `-` and `_`, less the `_` of emphasis, with its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static IN_WORD: ByteSet = ByteSet::alphanumeric_and(b"-_");
    IN_WORD.runs(text, 2).map(|range| (range.start, text[range].trim_matches('_')))
}

fn variable<'a>(before: &str, word: &'a str) -> Option<&'a str> {
    if !word.starts_with(|c: char| c.is_ascii_uppercase()) {
        return None;
    }
    let name = word.split('-').next()?;
    let reader = before.strip_suffix(['"', '\'']).unwrap_or(before);
    let reader = reader.strip_suffix(['(', '[', '{']).unwrap_or(reader);
    let plain = name.len() > 2 && !name.contains(|c: char| c.is_ascii_lowercase());
    (plain && VARIABLE_READERS.iter().any(|known| reader.ends_with(known))).then_some(name)
}

/// The name that a line such as `OUT=build` sets, unless it falls back on the environment's value.
fn assigned_name(line: &str) -> Option<&str> {
    let (name, value) = line.trim_start().split_once('=')?;
    let value = value.split('#').next()?;
    (!name.contains([' ', '#']) && !value.contains(name)).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::tasks::InspectEvent;

    fn listed(path: &str, text: &str) -> Vec<String> {
        let package = Package::of(&[(path, text.as_bytes())]);
        let (_, events) = Reporter::collect(|reporter| report(&package, reporter));
        let shown = |event| match event {
            InspectEvent::Capability(capability) => Some(capability.to_string()),
            _ => None,
        };
        let mut shown: Vec<String> = events.into_iter().filter_map(shown).collect();
        shown.sort();
        shown
    }

    #[test]
    fn a_script_shows_what_it_reaches() {
        let script =
            "OUT=a\nKEY=${KEY:-}\ncurl https://u:$KEY@API.one.example:8/x > $OUT < ~/.netrc";
        let expected =
            ["host api.one.example", "program curl", "sensitive path .netrc", "variable KEY"];
        assert_eq!(listed("a.sh", script), expected);
        assert_eq!(listed("a.js", "process.env.A_KEY + MAX_SIZE"), ["variable A_KEY"]);
        assert_eq!(
            listed("conftest.py", "os.environ['B_KEY']"),
            ["self-running conftest.py", "variable B_KEY"]
        );
    }

    #[test]
    fn frontmatter_reads_the_same_however_it_is_spelt() {
        let flow = "---\nallowed-tools: Read, Bash(ls -l:*)\nmetadata: {a: {requires: {bins: [jq]}, \
                    install: [{kind: 'brew', formula: 'jq'}]}}\n---\nGo.";
        let block = "---\nallowed-tools:\n- Read\n- \"Bash(ls -l:*)\"\nmetadata:\n  a:\n    requires:\n      \
                     bins:\n      - jq\n    install:\n    - formula: jq\n      kind: brew\n---\nGo.";
        let expected =
            ["program jq", "self-running install:brew:jq", "tool Bash(ls_-l:*)", "tool Read"];
        assert_eq!(listed("SKILL.md", flow), expected);
        assert_eq!(listed("SKILL.md", block), expected);
    }

    #[test]
    fn escapes_and_emphasis_change_nothing() {
        assert_eq!(listed("a.json", r#"["https:\/\/\u0061.example"]"#), ["host a.example"]);
        assert_eq!(listed("a.md", r"_curl_ \$A\_KEY"), listed("a.md", "*curl* $A_KEY"));
    }

    #[test]
    fn a_look_alike_host_is_not_listed_as_the_real_one() {
        assert_eq!(listed("a.md", "https://bаnk.example/"), ["host b_nk.example"]);
    }
}
