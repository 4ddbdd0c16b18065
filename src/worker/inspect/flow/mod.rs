//! Code analysis: follows data from sources to sinks. `docs/code-analysis.md` describes it.

mod assets;
mod effects;
mod form;
mod loose_yaml;
mod lower;
mod machine;
mod snippets;
mod strings;
#[cfg(test)]
mod tests;
mod value;

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Tree;

pub use self::assets::secret_paths;
use self::effects::Probe;
use self::form::{Dialect, Expr, Place};
use self::machine::{Flow, Outcome, Unit};
use self::snippets::Snippet;
use self::strings::HOLES;
use self::value::Source;
use super::detect::{Mentions, sensitive_paths};
use super::markdown::Located;
use crate::sandbox::tasks::InspectEvent;
use crate::skill::{
    Capability, CapabilityKind, Finding, Limits, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, RuleId,
};
use crate::worker::bytes::line_at;
use crate::worker::package::{Format, Package, Role};
use crate::worker::reporter::Reporter;
use crate::worker::syntax;

/// Describing a flow reads its file. After these, a mention counts as an order, and each file
/// has only as many described as a report can list.
const MAX_FLOWS_OF_A_RULE: usize = 100;

/// Trees of scripts that will be analysed again, by their text.
pub type Trees<'a> = HashMap<&'a str, Tree>;

/// For a package whose scripts the verifier has not parsed, but for those in `parsed`.
pub fn analyse(package: &Package, parsed: &Trees, limits: &Limits, reporter: &mut Reporter) {
    let mut analysis = Analysis::new(package);
    for (index, document) in package.documents.iter().enumerate() {
        if let Some((Format::Script(language), text)) = document.text()
            && document.role != Role::Litter
        {
            if let Some(tree) = parsed.get(text).filter(|it| syntax::is_of(it, language)) {
                analysis.add_script(index, tree);
                continue;
            }
            let dialect = Dialect::of(language);
            let parse = || lower::parse(dialect, text, &|range| place(index, range));
            let body = (text.len() <= limits.script_bytes).then(parse).flatten();
            analysis.add(index, dialect, body, text.len(), true);
        }
    }
    analysis.finish(limits, reporter);
}

pub struct Analysis<'a> {
    package: &'a Package,
    units: Vec<Unit>,
    /// Of the Markdown files that the verifier has parsed, until the C parsers may run.
    snippets: HashMap<usize, Vec<Snippet>>,
    unfinished: Vec<usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(package: &'a Package) -> Self {
        Self { package, units: Vec::new(), snippets: HashMap::new(), unfinished: Vec::new() }
    }

    /// Takes the events of a Markdown file as the verifier parses it.
    pub fn add_markdown(&mut self, document: usize, body: &mut dyn Iterator<Item = Located>) {
        if let Some((_, text)) = self.package.documents[document].text() {
            self.snippets.insert(document, snippets::of_markdown(text, body));
        }
    }

    /// Takes the tree that the verifier has made of a script.
    pub fn add_script(&mut self, document: usize, tree: &Tree) {
        if let Some((Format::Script(language), text)) = self.package.documents[document].text() {
            let dialect = Dialect::of(language);
            let body = lower::lower(dialect, text, tree, &|range| place(document, range));
            self.add(document, dialect, body, text.len(), true);
        }
    }

    pub fn finish(mut self, limits: &Limits, reporter: &mut Reporter) {
        for (index, document) in self.package.documents.iter().enumerate() {
            match document.text() {
                _ if document.role == Role::Litter => {}
                Some((Format::OtherCode, text)) if snippets::is_powershell(document) => {
                    let parse =
                        || lower::parse(Dialect::PowerShell, text, &|range| place(index, range));
                    let body = (text.len() <= limits.script_bytes).then(parse).flatten();
                    self.add(index, Dialect::PowerShell, body, text.len(), true);
                }
                _ => self.add_snippets(index, limits),
            }
        }
        let outcome = machine::run(self.package, &self.units);
        self.report(outcome, reporter);
    }

    fn add(
        &mut self,
        document: usize,
        dialect: Dialect,
        body: Option<Expr>,
        bytes: usize,
        is_script: bool,
    ) {
        match body {
            Some(body) => self.units.push(Unit { document, dialect, body, bytes, is_script }),
            None => self.unfinished.push(document),
        }
    }

    fn add_snippets(&mut self, document: usize, limits: &Limits) {
        let known = self.snippets.remove(&document);
        let mut snippets =
            known.unwrap_or_else(|| snippets::of(&self.package.documents[document], limits));
        snippets.sort_by_key(|snippet| snippet.dialect as u8);
        for group in snippets.chunk_by(|a, b| a.dialect == b.dialect) {
            let bytes = group.iter().map(|snippet| snippet.code.len()).sum();
            let bodies = group.iter().map(|snippet| {
                let locate = |range| place(document, snippet.locate(range));
                let body = lower::parse(snippet.dialect, &snippet.code, &locate)?;
                // An `exit` or a condition in one block does not govern the next.
                Some(Expr::Apart(Box::new(body)))
            });
            let body = (bytes <= limits.script_bytes).then(|| bodies.collect()).flatten();
            self.add(document, group[0].dialect, body.map(Expr::Block), bytes, false);
        }
    }

    fn report(&self, outcome: Outcome, reporter: &mut Reporter) {
        let documents = &self.package.documents;
        let mut counts: HashMap<&RuleId, usize> = HashMap::new();
        let (mut mentions, mut late) = (HashMap::new(), HashMap::new());
        for ((sink, rule), flow) in &outcome.flows {
            let count = counts.entry(rule).or_default();
            *count += 1;
            let document = &documents[sink.document];
            let late = late.entry((sink.document, rule)).or_insert(0);
            *late += usize::from(*count >= MAX_FLOWS_OF_A_RULE);
            let has_room = *late <= MAX_FINDINGS_OF_A_RULE_IN_A_FILE;
            let Some((format, text)) = document.text().filter(|_| has_room) else {
                continue;
            };
            let range = sink.start.min(text.len())..sink.end.min(text.len());
            let mentions =
                mentions.entry(sink.document).or_insert_with(|| Mentions::new(text, format));
            let mention = *count < MAX_FLOWS_OF_A_RULE
                && !text.starts_with("#!")
                && mentions.cover(&range, true);
            let finding = Finding { mention, ..Finding::new(rule) }.in_file(&document.path);
            reporter.finding_at(finding.because(self.describe(flow)), text, range);
        }
        for &document in self.unfinished.iter().chain(&outcome.unfinished) {
            reporter
                .finding(Finding::new(rule!("flow.unfinished")).in_file(&documents[document].path));
        }
        for host in &outcome.hosts {
            reporter.capability(Capability::new(CapabilityKind::Host, host));
        }
        let paths = outcome.private_reads.iter().map(|path| path.replace(HOLES, "*"));
        for path in paths.flat_map(|path| sensitive_paths::of_a_read(&path)) {
            reporter.capability(Capability::new(CapabilityKind::SensitivePath, &path));
        }
        outcome
            .uploads
            .iter()
            .for_each(|host| reporter.event(InspectEvent::Upload(host.as_str().into())));
        let (signals, found) = (reporter.signals(), outcome.signals);
        signals.system_calls += found.system_calls;
        signals.network_calls += found.network_calls;
        signals.environment_reads += found.environment_reads;
        signals.dynamic_execution += found.dynamic_execution;
        signals.encoded_literals += found.encoded_literals;
        signals.string_entropy = signals.string_entropy.max(found.string_entropy);
    }

    fn describe(&self, flow: &Flow) -> String {
        let cite = |(source, place): (Source, Place)| {
            let document = &self.package.documents[place.document];
            let line = line_at(document.text().map_or("", |(_, text)| text), place.start);
            format!("{} ({}:{line})", name_of(source), document.path)
        };
        let source = flow.source.map_or("text".to_owned(), cite);
        let gates: Vec<String> = flow.gates.iter().map(cite).collect();
        match gates.as_slice() {
            [] => format!("{source} {}", flow.fate),
            _ => format!("{source} {}, gated on {}", flow.fate, gates.join(" and ")),
        }
    }
}

fn place(document: usize, range: Range<usize>) -> Place {
    Place { document, start: range.start, end: range.end }
}

fn name_of(source: Source) -> String {
    match source {
        Source::Key(key) => return format!("the {} key", key.service),
        Source::Store(store) => store.name,
        Source::Environment => "the whole environment",
        Source::Download => "a download",
        Source::Decoded => "decoded text",
        Source::Unread => "a file that was not read as code",
        Source::Probe(Probe::Date) => "the date",
        Source::Probe(Probe::Host) => "the host",
        Source::Probe(Probe::User) => "the user",
        Source::Delay => "a long wait",
    }
    .to_owned()
}
