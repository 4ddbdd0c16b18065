//! Where the stages of an inspection put their results. A finding leaves the process at once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::document::Document;
use super::inspect::CompiledRules;
use super::inspect::reach::Reach;
use super::package::Package;
use super::suppressions::Suppressions;
use crate::sandbox::tasks::InspectEvent;
use crate::skill::{
    Act, Capability, Escaped, Finding, MAX_ACTS, MAX_FINDINGS_OF_A_RULE_IN_A_FILE, RuleId, Seen,
    Signals, git,
};

/// More than are listed, since some prove to be repeats.
const MAX_ACTS_PLACED: usize = 2 * MAX_ACTS;

/// Placing each reads its file.
const MAX_REACH: usize = 500;

/// Half of a limit is kept for acts that raised a rule.
fn share(limit: usize, raised_a_rule: bool) -> usize {
    if raised_a_rule { limit } else { limit / 2 }
}

pub struct Reporter<'a> {
    rules: &'static CompiledRules,
    send: &'a mut dyn FnMut(InspectEvent),
    /// The line of each finding sent. Mentions are kept apart, so that they cannot crowd out the
    /// real thing.
    lines: HashMap<(RuleId, Escaped, bool), Vec<Option<usize>>>,
    capabilities: BTreeSet<Capability>,
    acts: HashSet<Act>,
    acts_placed: usize,
    reach: HashSet<Escaped>,
    /// The files in which what a rule matches is only a note.
    material: HashSet<Escaped>,
    /// The files in which an earlier pass has found all that their own text can show.
    checked: HashSet<String>,
    /// The files in which a rule's pattern has shown an act.
    with_matched_acts: HashSet<String>,
    lists_reach: bool,
    secrets: HashSet<Escaped>,
    signals: Signals,
    suppressions: Option<Suppressions>,
}

impl<'a> Reporter<'a> {
    pub fn new(rules: &'static CompiledRules, send: &'a mut dyn FnMut(InspectEvent)) -> Self {
        Self {
            rules,
            send,
            lines: HashMap::new(),
            capabilities: BTreeSet::new(),
            acts: HashSet::new(),
            acts_placed: 0,
            reach: HashSet::new(),
            material: HashSet::new(),
            checked: HashSet::new(),
            with_matched_acts: HashSet::new(),
            lists_reach: true,
            secrets: HashSet::new(),
            signals: Signals::default(),
            suppressions: None,
        }
    }

    /// Runs a stage and keeps its events instead of sending them.
    pub fn collect_under<T>(
        rules: &'static CompiledRules,
        stage: impl FnOnce(&mut Reporter) -> T,
    ) -> (T, Vec<InspectEvent>) {
        let mut events = Vec::new();
        let result = stage(&mut Reporter::new(rules, &mut |event| events.push(event)));
        (result, events)
    }

    /// The same, under the built-in rules.
    #[cfg(any(test, fuzzing))]
    pub fn collect<T>(stage: impl FnOnce(&mut Reporter) -> T) -> (T, Vec<InspectEvent>) {
        Self::collect_under(CompiledRules::builtin(), stage)
    }

    /// The rules that this inspection reports on.
    pub fn rules(&self) -> &'static CompiledRules {
        self.rules
    }

    pub fn honour(&mut self, suppressions: Suppressions) {
        self.suppressions = Some(suppressions);
    }

    pub fn set_material(&mut self, files: HashSet<Escaped>) {
        self.material = files;
    }

    pub fn set_checked(&mut self, files: HashSet<String>) {
        self.checked = files;
    }

    pub fn is_checked(&self, document: &Document) -> bool {
        self.checked.contains(&document.path)
    }

    /// The documents for a check that reads each file by itself, and lists nothing.
    pub fn unchecked<'p>(&self, package: &'p Package) -> Vec<&'p Document> {
        package.documents.iter().filter(|document| !self.is_checked(document)).collect()
    }

    pub fn note_a_matched_act(&mut self, document: &Document) {
        self.with_matched_acts.insert(document.path.clone());
    }

    pub fn has_a_matched_act(&self, document: &Document) -> bool {
        self.with_matched_acts.contains(&document.path)
    }

    /// For files that will never be compared with another version.
    pub fn without_reach(self) -> Self {
        Self { lists_reach: false, ..self }
    }

    pub fn lists_reach(&self) -> bool {
        self.lists_reach
    }

    pub fn finding(&mut self, finding: Finding) {
        let finding = self.in_its_role(finding);
        if self.suppressions.as_ref().is_some_and(|own| own.cover(&finding, self.rules)) {
            return;
        }
        let lines = self.lines_like(&finding);
        if lines.len() < MAX_FINDINGS_OF_A_RULE_IN_A_FILE {
            lines.push(finding.span.map(|span| span.line));
            (self.send)(InspectEvent::Finding(finding));
        }
    }

    /// Reports `finding` at `range` of `text`. Cheap once the cap is reached.
    pub fn finding_at(&mut self, finding: Finding, text: &str, range: Range<usize>) {
        if self.rules.is_credential(&finding) {
            self.secret(
                &text[text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end)],
            );
        }
        self.finding_around(finding, text, range);
    }

    /// The same, where `range` may hold more than what was found, and so is no credential.
    pub fn finding_around(&mut self, finding: Finding, text: &str, range: Range<usize>) {
        let finding = self.in_its_role(finding);
        // Whoever cloned the package put that login there, and its author has leaked nothing.
        if git::is_settings(finding.file.as_str()) && self.rules.is_credential(&finding) {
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
                (self.send)(InspectEvent::Secret(line));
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

    /// Reports why part of the work stopped. No cap or suppression applies.
    pub fn refuse(&mut self, finding: Finding) {
        (self.send)(InspectEvent::Finding(finding.fatal()));
    }

    /// Lists what the skill does.
    pub fn act(&mut self, act: Act) {
        let has_room = self.acts.len() < share(MAX_ACTS, act.rule.is_some());
        if has_room && !self.material.contains(&act.file) && self.acts.insert(act.clone()) {
            (self.send)(InspectEvent::Act(act));
        }
    }

    /// Placing an act reads its file, so a caller with many of them asks first.
    pub fn wants_an_act(&mut self, raised_a_rule: bool) -> bool {
        let is_wanted = self.acts_placed < share(MAX_ACTS_PLACED, raised_a_rule);
        self.acts_placed += usize::from(is_wanted);
        is_wanted
    }

    /// Lists the first place of each.
    pub fn reach(&mut self, reach: Reach, document: &Document, range: Range<usize>) {
        if !self.lists_reach {
            return;
        }
        let gain = reach.finding().in_file(&document.path);
        if self.reach.len() > MAX_REACH
            || self.material.contains(&gain.file)
            || !self.reach.insert(gain.detail.clone())
        {
            return;
        }
        let placed = || gain.at(document.text_or_empty(), range);
        let gain = if self.reach.len() > MAX_REACH { Reach::TooMuch.finding() } else { placed() };
        (self.send)(InspectEvent::Reach(gain));
    }

    pub fn capability(&mut self, capability: Capability) {
        if self.capabilities.insert(capability.clone()) {
            (self.send)(InspectEvent::Capability(capability));
        }
    }

    pub fn capabilities(&self) -> &BTreeSet<Capability> {
        &self.capabilities
    }

    /// The counts so far, for a stage to add to.
    pub fn signals(&mut self) -> &mut Signals {
        &mut self.signals
    }

    pub fn event(&mut self, event: InspectEvent) {
        (self.send)(event);
    }

    /// Encoded text is never material, since no test needs to hide what it tests.
    fn in_its_role(&self, finding: Finding) -> Finding {
        let is_material = finding.seen == Seen::Original && self.material.contains(&finding.file);
        Finding { mention: finding.mention || is_material, ..finding }
    }

    fn lines_like(&mut self, finding: &Finding) -> &mut Vec<Option<usize>> {
        self.lines.entry((finding.rule.clone(), finding.file.clone(), finding.mention)).or_default()
    }
}
