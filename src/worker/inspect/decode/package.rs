//! A package made of decoded text, and the way back from it to the original bytes.

use std::collections::{HashMap, HashSet};

use crate::sandbox::tasks::InspectEvent;
use crate::skill::{Escaped, Finding, Seen};
use crate::worker::bytes::line_at;
use crate::worker::document::MappedText;
use crate::worker::document::{Content, Document, Role};
use crate::worker::formats::Format;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

/// Which findings in a derived file are passed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Reports {
    /// The text was hidden, so nothing in it is a mere mention.
    All,
    /// Those of a rule that the source has not raised on that line already.
    WhatIsNew,
    /// The same, and only where no single part holds the whole of it.
    WhatSpansPieces,
}

struct Origin<'a> {
    source: &'a Document,
    mapped: MappedText,
    reports: Reports,
}

pub struct DecodedPackage<'a> {
    package: Package,
    origins: HashMap<Escaped, Origin<'a>>,
    /// The files that are here just as they are in the skill.
    pub unchanged: HashSet<String>,
}

impl<'a> DecodedPackage<'a> {
    pub fn of(original: &Package) -> Self {
        let name = original.name.clone();
        let content_digest = original.content_digest;
        Self {
            package: Package {
                name,
                content_digest,
                documents: Vec::new(),
                declared: original.declared.clone(),
                changes: Vec::new(),
                delivery: original.delivery,
                faults: Vec::new(),
            },
            origins: HashMap::new(),
            unchanged: HashSet::new(),
        }
    }

    /// Adds a file of the type that `extension` names.
    pub fn add(
        &mut self,
        source: &'a Document,
        extension: &str,
        mapped: MappedText,
        reports: Reports,
    ) {
        let path = format!("decoded-{}.{extension}", self.origins.len());
        let format = Format::of(&path, "");
        let role = if source.role == Role::Litter { Role::Litter } else { Role::Resource };
        self.insert(path, format, role, Origin { source, mapped, reports });
    }

    /// Adds another reading of `source`, under its own name.
    pub fn add_as_itself(&mut self, source: &'a Document, format: Format, mapped: MappedText) {
        let origin = Origin { source, mapped, reports: Reports::WhatIsNew };
        self.insert(source.path.clone(), format, source.role, origin);
    }

    /// A changed script may be the source for a sink in one that is not.
    pub fn add_unchanged_scripts(&mut self, original: &'a Package) {
        if !self.package.documents.iter().any(is_script) {
            return;
        }
        for source in original.documents.iter().filter(|document| is_script(document)) {
            if let Some((format, text)) = source.text()
                && !self.origins.contains_key(&Escaped::new(&source.path))
            {
                self.add_as_itself(source, format, MappedText::copy_of(text, 0));
                self.unchanged.insert(source.path.clone());
            }
        }
    }

    pub fn remove_scripts(&mut self) {
        for script in self.package.documents.extract_if(.., |it| is_script(it)) {
            self.origins.remove(&Escaped::new(&script.path));
        }
        self.unchanged.clear();
    }

    fn insert(&mut self, path: String, format: Format, role: Role, origin: Origin<'a>) {
        let content = Content::Text { format, text: origin.mapped.text.clone() };
        let mut document = Document::of(path, content, role);
        document.executable = origin.source.executable && document.path == origin.source.path;
        self.origins.insert(Escaped::new(&document.path), origin);
        self.package.documents.push(document);
    }

    /// Capabilities and counts are left behind: they describe the skill as it is written.
    pub fn run_stage(&self, reporter: &mut Reporter, stage: &impl Fn(&Package, &mut Reporter)) {
        if self.origins.is_empty() {
            return;
        }
        let rules = reporter.rules();
        let mut pass_on = |event| match event {
            InspectEvent::Secret(secret) => reporter.secret(secret.as_str()),
            InspectEvent::Finding(finding) => match self.origins.get(&finding.file) {
                Some(origin) => origin.report(finding, reporter),
                None => reporter.finding(finding),
            },
            _ => {}
        };
        let mut of_decoded = Reporter::new(rules, &mut pass_on).without_reach();
        of_decoded.set_checked(self.unchanged.clone());
        stage(&self.package, &mut of_decoded);
    }
}

impl Origin<'_> {
    fn report(&self, found: Finding, reporter: &mut Reporter) {
        let range = found.bytes.start as usize..found.bytes.end as usize;
        let mention = found.mention && self.reports != Reports::All;
        let finding = Finding { mention, ..Finding::new(&found.rule) }.in_file(&self.source.path);
        let is_whole = found.span.is_some() && !self.mapped.spans_several_pieces(&range);
        let origin = self.mapped.source_range(&range);
        // By line, so that nothing hides behind a finding that the operator has accepted. Each
        // finding in a binary reads its strings anew, so there one speaks for a rule.
        let text = self.source.text().filter(|_| found.span.is_some());
        let line = || text.map(|(_, text)| line_at(text, origin.start));
        let repeats = self.reports == Reports::All && self.source.text().is_some();
        if (!repeats && reporter.has_reported(&finding, line()))
            || (self.reports == Reports::WhatSpansPieces && is_whole)
        {
            return;
        }
        let how = self.mapped.how_decoded(&range).unwrap_or("the other scripts");
        let cause = if found.detail.as_str().is_empty() {
            String::new()
        } else {
            // The name of a derived file means nothing to the reader.
            let name =
                if found.file == finding.file { found.file.as_str() } else { "decoded text" };
            format!("{}; ", found.detail.as_str().replace(found.file.as_str(), name))
        };
        let shown = found.excerpt;
        let finding = Finding { seen: Seen::Decoded, ..finding };
        if self.source.text().is_none() && origin.is_empty() {
            let finding = finding.because(format!("{cause}read from {how}"));
            return reporter.finding(Finding { excerpt: shown, ..finding });
        }
        let text = self.source.readable();
        if reporter.rules().is_credential(&finding) {
            let encoded =
                &text[text.floor_char_boundary(origin.start)..text.ceil_char_boundary(origin.end)];
            let credential = self.mapped.text.get(range).unwrap_or_default();
            spellings(credential, encoded).into_iter().for_each(|it| reporter.secret(it));
        }
        let finding = finding.because(format!("{cause}read from {how}: {shown}"));
        reporter.finding_around(finding, &text, origin);
    }
}

fn is_script(document: &Document) -> bool {
    matches!(document.text(), Some((Format::Script(_) | Format::OtherCode, _)))
}

/// The parts of `encoded` that may spell `credential`. It can be a whole line or address, and a
/// skill must not be able to have that starred out by planting a credential in it.
fn spellings<'a>(credential: &str, encoded: &'a str) -> Vec<&'a str> {
    if encoded.contains(credential) {
        return Vec::new();
    }
    let words = encoded.split(|c: char| c.is_whitespace() || "\"'`;|&<>()$:?@,".contains(c));
    let long: Vec<&str> = words.filter(|word| word.len() >= credential.len()).collect();
    // With no word long enough, it is spelt in pieces.
    if long.is_empty() { vec![encoded] } else { long }
}
