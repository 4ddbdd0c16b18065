//! Where a rebuild puts its files, what it removed, and what holds the skill.

use std::collections::HashMap;

use crate::sandbox::tasks::RebuildEvent;
use crate::skill::{Carrier, Escaped, Finding, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, Removal, RuleId};

pub struct RebuildReporter<'a> {
    send: &'a mut dyn FnMut(RebuildEvent),
    findings_sent: HashMap<(RuleId, Escaped), usize>,
}

impl<'a> RebuildReporter<'a> {
    pub fn new(send: &'a mut dyn FnMut(RebuildEvent)) -> Self {
        Self { send, findings_sent: HashMap::new() }
    }

    /// Runs a step and keeps its events instead of sending them.
    pub fn collect<T>(step: impl FnOnce(&mut RebuildReporter) -> T) -> (T, Vec<RebuildEvent>) {
        let mut events = Vec::new();
        let result = step(&mut RebuildReporter::new(&mut |event| events.push(event)));
        (result, events)
    }

    pub fn finding(&mut self, finding: Finding) {
        let kind = (finding.rule.clone(), finding.file.clone());
        let sent = self.findings_sent.entry(kind).or_default();
        if *sent < MAX_FINDINGS_OF_A_RULE_IN_A_FILE {
            *sent += 1;
            (self.send)(RebuildEvent::Finding(finding));
        }
    }

    pub fn removal(&mut self, file: &str, carrier: Carrier, removed: &str) {
        (self.send)(RebuildEvent::Removal(Removal::new(file, carrier, removed)));
    }

    pub fn event(&mut self, event: RebuildEvent) {
        (self.send)(event);
    }
}
