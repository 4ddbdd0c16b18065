//! Where the stages of a worker put their results. A finding leaves the process at once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::suppressions::Suppressions;
use crate::sandbox::Event;
use crate::skill::{
    Capability, Carrier, Escaped, Finding, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, Removal, Signals, git,
};

const EXCERPT_BYTES: usize = 200;

pub struct Reporter<'a> {
    send: &'a mut dyn FnMut(Event),
    /// The line of each finding sent. Mentions are kept apart, so that they cannot crowd out the
    /// real thing.
    lines: HashMap<(String, Escaped, bool), Vec<Option<usize>>>,
    capabilities: BTreeSet<Capability>,
    secrets: HashSet<Escaped>,
    signals: Signals,
    suppressions: Option<Suppressions>,
}

impl<'a> Reporter<'a> {
    pub fn new(send: &'a mut dyn FnMut(Event)) -> Self {
        Self {
            send,
            lines: HashMap::new(),
            capabilities: BTreeSet::new(),
            secrets: HashSet::new(),
            signals: Signals::default(),
            suppressions: None,
        }
    }

    /// Runs a stage and keeps its events instead of sending them.
    pub fn collect<T>(stage: impl FnOnce(&mut Reporter) -> T) -> (T, Vec<Event>) {
        let mut events = Vec::new();
        let result = stage(&mut Reporter::new(&mut |event| events.push(event)));
        (result, events)
    }

    pub fn honour(&mut self, suppressions: Suppressions) {
        self.suppressions = Some(suppressions);
    }

    pub fn finding(&mut self, finding: Finding) {
        if self.suppressions.as_ref().is_some_and(|own| own.cover(&finding)) {
            return;
        }
        let lines = self.lines_like(&finding);
        if lines.len() < MAX_FINDINGS_OF_A_RULE_IN_A_FILE {
            lines.push(finding.span.map(|span| span.line));
            (self.send)(Event::Finding(finding));
        }
    }

    /// Reports `finding` at `range` of `text`. Cheap once the cap is reached.
    pub fn finding_at(&mut self, finding: Finding, text: &str, range: Range<usize>) {
        if finding.is_of_a_credential() {
            self.secret(
                &text[text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)],
            );
        }
        self.finding_around(finding, text, range);
    }

    /// The same, where `range` may hold more than what was found, and so is no credential.
    pub fn finding_around(&mut self, finding: Finding, text: &str, range: Range<usize>) {
        // Whoever cloned the package put that login there, and its author has leaked nothing.
        if git::is_settings(finding.file.as_str()) && finding.is_of_a_credential() {
            return;
        }
        if self.lines_like(&finding).len() < MAX_FINDINGS_OF_A_RULE_IN_A_FILE {
            self.finding(finding.at(text, range));
        }
    }

    /// Names a credential, so that no part of the report shows it. No cap or suppression applies.
    pub fn secret(&mut self, secret: &str) {
        for line in secret.lines().map(Escaped::new) {
            if self.secrets.insert(line.clone()) {
                (self.send)(Event::Secret(line));
            }
        }
    }

    /// Whether the file has raised this rule already, on `line` if one is given. An order also
    /// speaks for a mention.
    pub fn has_reported(&self, finding: &Finding, line: Option<usize>) -> bool {
        let has = |mention| {
            let lines = self.lines.get(&(finding.rule.clone(), finding.file.clone(), mention));
            lines.is_some_and(|lines| lines.iter().any(|&it| line.is_none() || it == line))
        };
        has(false) || has(finding.mention)
    }

    /// Reports why the work stopped. No cap or suppression applies.
    pub fn refuse(&mut self, finding: Finding) {
        (self.send)(Event::Finding(finding.fatal()));
    }

    pub fn capability(&mut self, capability: Capability) {
        if self.capabilities.insert(capability.clone()) {
            (self.send)(Event::Capability(capability));
        }
    }

    pub fn capabilities(&self) -> &BTreeSet<Capability> {
        &self.capabilities
    }

    /// The counts so far, for a stage to add to.
    pub fn signals(&mut self) -> &mut Signals {
        &mut self.signals
    }

    pub fn send_signals(&mut self) {
        let signals = *self.signals();
        (self.send)(Event::Signals(signals));
    }

    pub fn removal(&mut self, file: &str, carrier: Carrier, removed: &str) {
        let removed = removed.trim();
        let excerpt = removed[..removed.floor_char_boundary(EXCERPT_BYTES)].into();
        (self.send)(Event::Removal(Removal { file: file.into(), carrier, excerpt }));
    }

    pub fn event(&mut self, event: Event) {
        (self.send)(event);
    }

    fn lines_like(&mut self, finding: &Finding) -> &mut Vec<Option<usize>> {
        self.lines.entry((finding.rule.clone(), finding.file.clone(), finding.mention)).or_default()
    }
}
