//! Code analysis: follows data from a source, such as a key file or a download, to a sink, such as
//! a request or a shell. It never runs the code.
//!
//! 1. `snippets.rs` collects the code that lies inside documents and settings.
//! 2. `lower/` turns each script and snippet into the one small language of `ir.rs`.
//! 3. `interpreter/` evaluates that over the abstract values of `value.rs`, and records each flow.
//! 4. `Analysis::report` turns the flows into findings and capabilities.
//!
//! Which paths are secret and what a call or a program does is data in `patterns/tables/`, which
//! `assets.rs` and `effects.rs` look up.

pub(super) mod assets;
mod effects;
mod ir;

mod interpreter;
mod lower;
mod snippets;
mod strings;
#[cfg(test)]
mod tests;
mod value;

use std::collections::HashMap;

use tree_sitter::Tree;

use self::effects::Probe;
use self::interpreter::{Flow, Results, Unit};
use self::ir::{Dialect, Expr, Place};

use self::strings::HOLES;
use self::value::Source;
use super::acts::Deed;
use super::detect::{is_mention, sensitive_paths};
use super::reach::{self, Reach};

use crate::sandbox::release_free_memory;
use crate::skill::{
    ActKind, Capability, CapabilityKind, Finding, Limits, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, RuleId,
};
use crate::worker::bytes::line_at;
use crate::worker::document::Role;
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;
use crate::worker::syntax;

/// Describing a flow reads its file. After these, a mention counts as an order, and each file
/// has only as many described as a report can list.
const MAX_FLOWS_OF_A_RULE: usize = 100;

const MUCH_CODE_BYTES: usize = 1 << 20;

/// Trees of scripts that will be analysed again, by their text.
pub type Trees<'a> = HashMap<&'a str, Tree>;

/// For a package of decoded text, whose scripts the verifier has not parsed, but for those in
/// `parsed`. If the skill's own analysis ran out of steps, the skill is held already, and its
/// unchanged scripts count as empty: they would use up the steps again.
pub fn analyse(
    package: &Package,
    parsed: &Trees,
    was_finished: bool,
    limits: &Limits,
    reporter: &mut Reporter,
) {
    let mut analysis = Analysis::new(package);
    for (index, document) in package.documents.iter().enumerate() {
        if let Some((Format::Script(language), text)) = document.text()
            && document.role != Role::Litter
        {
            let dialect = Dialect::of(language);
            if !was_finished && reporter.is_checked(document) {
                analysis.add(index, dialect, Some(Expr::Unknown), 0, true);
                continue;
            }
            if let Some(tree) = parsed.get(text).filter(|it| syntax::is_of(it, language)) {
                analysis.add_script(index, tree);
                continue;
            }
            let parse = || lower::parse(dialect, text, &|range| Place::new(index, range));
            let body = (text.len() <= limits.script_bytes).then(parse).flatten();
            analysis.add(index, dialect, body, text.len(), true);
        }
    }
    analysis.finish(limits, reporter);
}

pub struct Analysis<'a> {
    package: &'a Package,
    units: Vec<Unit>,

    unfinished: Vec<usize>,
}

impl<'a> Analysis<'a> {
    pub fn new(package: &'a Package) -> Self {
        Self { package, units: Vec::new(), unfinished: Vec::new() }
    }

    /// Takes the tree that the verifier has made of a script.
    pub fn add_script(&mut self, document: usize, tree: &Tree) {
        if let Some((Format::Script(language), text)) = self.package.documents[document].text() {
            let dialect = Dialect::of(language);
            let body = lower::lower(dialect, text, tree, &|range| Place::new(document, range));
            self.add(document, dialect, body, text.len(), true);
        }
    }

    /// Says whether the steps sufficed.
    pub fn finish(mut self, limits: &Limits, reporter: &mut Reporter) -> bool {
        for (index, document) in self.package.documents.iter().enumerate() {
            match document.text() {
                _ if document.role == Role::Litter => {}
                Some((Format::OtherCode, text)) if snippets::is_powershell(document) => {
                    let parse = || {
                        lower::parse(Dialect::PowerShell, text, &|range| Place::new(index, range))
                    };
                    let body = (text.len() <= limits.script_bytes).then(parse).flatten();
                    self.add(index, Dialect::PowerShell, body, text.len(), true);
                }
                _ => self.add_snippets(index, limits),
            }
        }
        if self.units.iter().map(|unit| unit.bytes).sum::<usize>() > MUCH_CODE_BYTES {
            // The interpreter's large tables cannot use the gaps that the syntax trees have left.
            release_free_memory();
        }
        let results = interpreter::run(self.package, &self.units);
        let is_finished = results.unfinished.is_none();
        self.report(results, reporter);
        is_finished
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
        let mut snippets = snippets::of(&self.package.documents[document], limits);
        snippets.sort_by_key(|snippet| snippet.dialect as u8);
        for group in snippets.chunk_by(|a, b| a.dialect == b.dialect) {
            let bytes = group.iter().map(|snippet| snippet.code.text.len()).sum();
            let bodies = group.iter().map(|snippet| {
                let locate = |range| Place::new(document, snippet.code.source_range(&range));
                let body = lower::parse(snippet.dialect, &snippet.code.text, &locate)?;
                // An `exit` or a condition in one block does not govern the next.
                Some(Expr::Snippet(Box::new(body)))
            });
            let body = (bytes <= limits.script_bytes).then(|| bodies.collect()).flatten();
            self.add(document, group[0].dialect, body.map(Expr::Block), bytes, false);
        }
    }

    fn report(&self, results: Results, reporter: &mut Reporter) {
        let documents = &self.package.documents;
        let mut counts: HashMap<&RuleId, usize> = HashMap::new();
        let mut late = HashMap::new();
        for ((sink, rule), flow) in &results.flows {
            let count = counts.entry(rule).or_default();
            *count += 1;
            let document = &documents[sink.document()];
            let late = late.entry((sink.document(), rule)).or_insert(0);
            *late += usize::from(*count >= MAX_FLOWS_OF_A_RULE);
            let has_room = *late <= MAX_FINDINGS_OF_A_RULE_IN_A_FILE;
            let Some((_, text)) = document.text().filter(|_| has_room) else {
                continue;
            };
            let range = sink.range();
            let range = range.start.min(text.len())..range.end.min(text.len());

            let mention = *count < MAX_FLOWS_OF_A_RULE
                && !text.starts_with("#!")
                && is_mention(document, &range, true);
            let finding = Finding { mention, ..Finding::new(rule) }.in_file(&document.path);
            if let Some(kind) =
                reporter.rules().get(rule).and_then(|it| it.act).filter(|_| !mention)
            {
                let sent = flow.source.filter(|_| kind == ActKind::SendsData);
                let data = sent.map(|(source, _)| name_of(source)).unwrap_or_default();
                let deed = Deed { kind, data, party: flow.party.clone(), rule: Some(rule) };
                deed.list(document, text, &range, reporter);
            }
            reporter.finding_at(finding.because(self.describe(flow)), text, range);
        }
        for (place, party) in &results.parties {
            let document = &documents[place.document()];
            let deed = Deed::new(ActKind::SendsData, Some(party.clone()), None);
            deed.list(document, document.text_or_empty(), &place.range(), reporter);
        }
        for &document in self.unfinished.iter().chain(&results.unfinished) {
            reporter
                .finding(Finding::new(rule!("flow.unfinished")).in_file(&documents[document].path));
        }
        if let Some(document) = results.outlined.filter(|_| results.unfinished.is_none()) {
            reporter
                .finding(Finding::new(rule!("flow.outlined")).in_file(&documents[document].path));
        }
        for host in &results.hosts {
            reporter.capability(Capability::new(CapabilityKind::Host, host));
        }
        self.report_reach(&results, reporter);
        let signals = reporter.signals();
        let found = results.signals;
        signals.system_calls += found.system_calls;
        signals.network_calls += found.network_calls;
        signals.environment_reads += found.environment_reads;
        signals.dynamic_execution += found.dynamic_execution;
        signals.encoded_literals += found.encoded_literals;
        signals.string_entropy = signals.string_entropy.max(found.string_entropy);
    }

    fn report_reach(&self, results: &Results, reporter: &mut Reporter) {
        let at = |reach, place: &Place, reporter: &mut Reporter| {
            reporter.reach(reach, &self.package.documents[place.document()], place.range());
        };
        for (path, place) in &results.private_reads {
            for path in sensitive_paths::of_a_read(&path.replace(HOLES, "*")) {
                let path = Capability::new(CapabilityKind::SensitivePath, &path);
                at(Reach::Secret(path.to_string()), place, reporter);
                reporter.capability(path);
            }
        }
        for (to, place) in &results.uploads {
            at(Reach::Upload(to.clone().unwrap_or(reach::UNKNOWN.into())), place, reporter);
        }
        for (path, place) in &results.lasting_writes {
            at(Reach::SelfRunning(format!("a write to {path}")), place, reporter);
        }
        for (to, place) in &results.strangers {
            at(Reach::Address(to.clone()), place, reporter);
        }
    }

    fn describe(&self, flow: &Flow) -> String {
        let cite = |(source, place): (Source, Place)| {
            let document = &self.package.documents[place.document()];
            let line = line_at(document.text_or_empty(), place.range().start);
            format!("{} ({}:{line})", name_of(source), document.path)
        };
        let source = flow.source.map_or("text".to_owned(), cite);
        let conditions: Vec<String> = flow.conditions.iter().map(cite).collect();
        match conditions.as_slice() {
            [] => format!("{source} {}", flow.what_happens),
            _ => format!("{source} {}, gated on {}", flow.what_happens, conditions.join(" and ")),
        }
    }
}

fn name_of(source: Source) -> String {
    match source {
        Source::Key(key) => return format!("the {} key", key.name),
        Source::SecretFile(store) => &store.name,
        Source::Environment => "the whole environment",
        Source::Download | Source::Installer => "a download",
        Source::Gathered => "what a search of the user's files found",
        Source::Decoded => "decoded text",
        Source::Unread => "a file that was not read as code",
        Source::Probe(Probe::Date) => "the date",
        Source::Probe(Probe::Host) => "the host",
        Source::Probe(Probe::User) => "the user",
        Source::Delay => "a long wait",
    }
    .to_owned()
}
