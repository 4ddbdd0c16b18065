//! A package made of decoded text, and the way back from it to the original bytes.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::readable;
use crate::sandbox::tasks::InspectEvent;
use crate::skill::{Escaped, Finding, Seen, Span};
use crate::worker::bytes::line_at;
use crate::worker::package::{Content, Document, Format, Package, Role, identify};
use crate::worker::reporter::Reporter;

/// Text put together from parts of a source.
#[derive(Clone, Default)]
pub struct Woven {
    pub text: String,
    parts: Vec<Part>,
}

#[derive(Clone)]
struct Part {
    /// Where it starts in the woven text.
    at: usize,
    origin: Range<usize>,
    /// How it was decoded. Without this it is a copy, byte for byte.
    how: Option<Rc<str>>,
}

impl Woven {
    pub fn push_copy(&mut self, source: &str, origin: Range<usize>) {
        self.parts.push(Part { at: self.text.len(), origin: origin.clone(), how: None });
        self.text.push_str(&source[origin]);
    }

    pub fn push_decoded(&mut self, text: &str, origin: Range<usize>, how: &str) {
        self.parts.push(Part { at: self.text.len(), origin, how: Some(how.into()) });
        self.text.push_str(text);
    }

    pub fn origin(&self, range: &Range<usize>) -> Range<usize> {
        let parts = self.parts_of(range);
        let (Some(first), Some(last)) = (parts.first(), parts.last()) else { return 0..0 };
        let copied = |part: &Part, offset: usize| {
            let there = part.origin.start + offset.saturating_sub(part.at);
            part.how.is_none().then_some(there.min(part.origin.end))
        };
        let start = copied(first, range.start).unwrap_or(first.origin.start);
        start..copied(last, range.end).unwrap_or(last.origin.end).max(start)
    }

    fn parts_of(&self, range: &Range<usize>) -> &[Part] {
        let first = self.parts.partition_point(|part| part.at <= range.start).saturating_sub(1);
        let end = self.parts.partition_point(|part| part.at < range.end.max(range.start + 1));
        &self.parts[first..end]
    }

    /// How the text at `range` was decoded, or else the nearest text that was.
    fn how(&self, range: &Range<usize>) -> Option<&str> {
        let decoded = self.parts.iter().filter(|part| part.how.is_some());
        let within = self.parts_of(range).iter().find(|part| part.how.is_some());
        within.or_else(|| decoded.min_by_key(|part| part.at.abs_diff(range.start)))?.how.as_deref()
    }
}

/// Which findings in a derived file are passed on.
#[derive(Clone, Copy, PartialEq)]
pub enum Reports {
    /// The text was hidden, so nothing in it is a mere mention.
    All,
    /// Those of a rule that the source has not raised on that line already.
    WhatIsNew,
    /// The same, and only where no single part holds the whole of it.
    WhatCrossesASeam,
}

struct Way<'a> {
    source: &'a Document,
    woven: Woven,
    reports: Reports,
}

pub struct Derived<'a> {
    package: Package,
    ways: HashMap<Escaped, Way<'a>>,
}

impl<'a> Derived<'a> {
    pub fn of(original: &Package) -> Self {
        let (name, content_digest) = (original.name.clone(), original.content_digest);
        Self {
            package: Package {
                name,
                content_digest,
                documents: Vec::new(),
                declared: original.declared.clone(),
                delivery: original.delivery,
                faults: Vec::new(),
            },
            ways: HashMap::new(),
        }
    }

    /// Adds a file of the type that `extension` names.
    pub fn add(&mut self, source: &'a Document, extension: &str, woven: Woven, reports: Reports) {
        let path = format!("decoded-{}.{extension}", self.ways.len());
        let Content::Text { format, .. } = identify(&path, Vec::new()) else { return };
        let role = if source.role == Role::Litter { Role::Litter } else { Role::Resource };
        self.insert(path, format, role, Way { source, woven, reports });
    }

    /// Adds another reading of `source`, under its own name.
    pub fn add_as_itself(&mut self, source: &'a Document, format: Format, woven: Woven) {
        let way = Way { source, woven, reports: Reports::WhatIsNew };
        self.insert(source.path.clone(), format, source.role, way);
    }

    /// A changed script may be the source for a sink in one that is not.
    pub fn add_unchanged_scripts(&mut self, original: &'a Package) {
        let script =
            |it: &Document| matches!(it.text(), Some((Format::Script(_) | Format::OtherCode, _)));
        if !self.package.documents.iter().any(script) {
            return;
        }
        for source in original.documents.iter().filter(|document| script(document)) {
            if let Some((format, text)) = source.text()
                && !self.ways.contains_key(&Escaped::new(&source.path))
            {
                let mut woven = Woven::default();
                woven.push_copy(text, 0..text.len());
                self.add_as_itself(source, format, woven);
            }
        }
    }

    pub fn has_unchanged(&self, source: &Document) -> bool {
        let way = self.ways.get(&Escaped::new(&source.path));
        way.zip(source.text()).is_some_and(|(way, (_, text))| way.woven.text == text)
    }

    fn insert(&mut self, path: String, format: Format, role: Role, way: Way<'a>) {
        let content = Content::Text { format, text: way.woven.text.clone() };
        let executable = way.source.executable && path == way.source.path;
        self.ways.insert(Escaped::new(&path), way);
        self.package.documents.push(Document { path, executable, content, role });
    }

    /// Capabilities and counts are left behind: they describe the skill as it is written.
    pub fn look(&self, reporter: &mut Reporter, stage: &impl Fn(&Package, &mut Reporter)) {
        if self.ways.is_empty() {
            return;
        }
        let rules = reporter.rules();
        let mut pass_on = |event| match event {
            InspectEvent::Secret(secret) => reporter.secret(secret.as_str()),
            InspectEvent::Finding(finding) => match self.ways.get(&finding.file) {
                Some(way) => way.report(finding, reporter),
                None => reporter.finding(finding),
            },
            _ => {}
        };
        stage(&self.package, &mut Reporter::new(rules, &mut pass_on));
    }
}

impl Way<'_> {
    fn report(&self, found: Finding, reporter: &mut Reporter) {
        let range = found.span.map_or(0..0, |span| bytes_of(span, &self.woven.text));
        let mention = found.mention && self.reports != Reports::All;
        let finding = Finding { mention, ..Finding::new(&found.rule) }.in_file(&self.source.path);
        let is_whole = found.span.is_some() && self.woven.parts_of(&range).len() < 2;
        let origin = self.woven.origin(&range);
        // By line, so that nothing hides behind a finding that the operator has accepted. Each
        // finding in a binary reads its strings anew, so there one speaks for a rule.
        let text = self.source.text().filter(|_| found.span.is_some());
        let line = || text.map(|(_, text)| line_at(text, origin.start));
        let repeats = self.reports == Reports::All && self.source.text().is_some();
        if (!repeats && reporter.has_reported(&finding, line()))
            || (self.reports == Reports::WhatCrossesASeam && is_whole)
        {
            return;
        }
        let how = self.woven.how(&range).unwrap_or("the other scripts");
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
        let text = readable(self.source);
        if reporter.rules().is_credential(&finding) {
            let encoded =
                &text[text.floor_char_boundary(origin.start)..text.ceil_char_boundary(origin.end)];
            let credential = self.woven.text.get(range).unwrap_or_default();
            spellings(credential, encoded).into_iter().for_each(|it| reporter.secret(it));
        }
        let finding = finding.because(format!("{cause}read from {how}: {shown}"));
        reporter.finding_around(finding, &text, origin);
    }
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

fn bytes_of(span: Span, text: &str) -> Range<usize> {
    let start: usize =
        text.split_inclusive('\n').take(span.line.saturating_sub(1)).map(str::len).sum();
    let at = |column: usize| {
        start
            + text[start..]
                .chars()
                .take(column.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>()
    };
    at(span.column)..at(span.end_column)
}
