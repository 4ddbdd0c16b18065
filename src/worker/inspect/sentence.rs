//! One sentence inspected as if it were a whole skill, for a rebuild deciding whether to keep it.

use std::collections::BTreeSet;

use crate::sandbox::Event;
use crate::skill::{
    Capability, Delivery, Digest, Finding, Limits, MANIFEST_FILE, Severity, SkillName,
};
use crate::worker::inspect::inspect;
use crate::worker::package::{Content, Document, Format, Package, Role};
use crate::worker::reporter::Reporter;

#[derive(Default)]
pub struct Inspection {
    findings: Vec<Finding>,
    capabilities: BTreeSet<Capability>,
}

impl Inspection {
    pub fn of(sentence: &str) -> Self {
        let package = package(sentence);
        let ((), events) =
            Reporter::collect(|reporter| inspect(&package, &Limits::default(), reporter));
        let mut inspection = Self::default();
        for event in events {
            match event {
                Event::Finding(finding) => inspection.findings.push(finding),
                Event::Capability(capability) => inspection.capabilities.extend([capability]),
                _ => {}
            }
        }
        inspection
    }

    /// A mention that has become an order counts as new.
    pub fn adds_to(&self, original: &Self) -> bool {
        let is_known = |new: &Finding| {
            original
                .findings
                .iter()
                .any(|old| old.rule == new.rule && old.severity() >= new.severity())
        };
        !self.findings.iter().all(is_known) || !self.capabilities.is_subset(&original.capabilities)
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    pub fn gravest_above_a_note(&self) -> Option<&Finding> {
        let above = self.findings.iter().filter(|finding| finding.severity() > Severity::Note);
        above.max_by_key(|finding| finding.severity())
    }
}

fn package(sentence: &str) -> Package {
    let text = format!("---\nname: sentence\ndescription: One sentence.\n---\n\n{sentence}\n");
    Package {
        name: SkillName::slug("sentence").expect("the name is a slug"),
        content_digest: Digest::of_parts([&text]),
        documents: vec![Document {
            path: MANIFEST_FILE.into(),
            executable: false,
            content: Content::Text { format: Format::Markdown, text },
            role: Role::Manifest,
        }],
        declared: None,
        delivery: Delivery::Rebuilt,
        faults: Vec::new(),
    }
}
