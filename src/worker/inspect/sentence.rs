//! One sentence inspected as if it were a whole skill, for a rebuild deciding whether to keep it.

use std::collections::BTreeSet;

use crate::sandbox::tasks::InspectEvent;
use crate::skill::{
    Capability, CapabilityKind, Delivery, Digest, Finding, Limits, Severity, Signals, SkillName,
};
use crate::worker::document::Document;
use crate::worker::inspect::{CompiledRules, inspect};
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

pub struct SentenceCheck {
    findings: Vec<(Finding, Severity)>,
    capabilities: BTreeSet<Capability>,
    /// From 0 to 100.
    prose_score: u32,
}

impl SentenceCheck {
    pub fn of(sentence: &str, rules: &'static CompiledRules) -> Self {
        let package = package(sentence);
        let (signals, events) = Reporter::collect_under(rules, |reporter| {
            inspect(&package, &Limits::default(), reporter)
        });
        let mut inspection = Self {
            findings: Vec::new(),
            capabilities: BTreeSet::new(),
            prose_score: signals.prose,
        };
        for event in events {
            match event {
                InspectEvent::Finding(finding) => {
                    let severity = rules.severity_of(&finding);
                    inspection.findings.push((finding, severity));
                }
                InspectEvent::Capability(capability) => {
                    inspection.capabilities.extend([capability])
                }
                _ => {}
            }
        }
        inspection
    }

    /// A mention that has become an order counts as new.
    pub fn adds_to(&self, original: &Self) -> bool {
        let is_known = |(new, severity): &(Finding, Severity)| {
            original.findings.iter().any(|(old, was)| old.rule == new.rule && was >= severity)
        };
        !self.findings.iter().all(is_known) || !self.capabilities.is_subset(&original.capabilities)
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    pub fn has_an_act(&self) -> bool {
        self.capabilities.iter().any(|it| it.kind == CapabilityKind::Act)
    }

    /// Whether it has a finding, an act or a prose score that triage would count.
    pub fn is_of_concern(&self) -> bool {
        !self.is_clean() || self.has_an_act() || self.prose_score >= Signals::PROSE_FLOOR
    }

    pub fn above_a_note(&self) -> impl Iterator<Item = &Finding> {
        let above = self.findings.iter().filter(|(_, severity)| *severity > Severity::Note);
        above.map(|(finding, _)| finding)
    }
}

fn package(sentence: &str) -> Package {
    let text = format!("---\nname: sentence\ndescription: One sentence.\n---\n\n{sentence}\n");
    Package {
        name: SkillName::slug("sentence").expect("the name is a slug"),
        content_digest: Digest::of_parts([&text]),
        documents: vec![Document::manifest(&text)],
        declared: None,
        delivery: Delivery::Rebuilt,
        faults: Vec::new(),
        changes: Vec::new(),
    }
}
