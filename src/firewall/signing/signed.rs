//! Writing a cleared skill's certificate, and signing it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use super::PrivateKey;
use crate::audit::{Approved, Certificate, FileRecord, ISSUER, Provenance, Rebuild};
use crate::scanner::policy::review::Review;
use crate::scanner::policy::{Approval, Report, Verdict, WaiverKind};
use crate::scanner::{ClearanceRecord, Cleared};
use crate::skill::{CERTIFICATE_FILE, Digest, File, RuleId, SafePath, Snapshot, Tree};

/// A skill with its certificate in it: the only thing that a vault will publish.
pub(in crate::firewall) struct Signed {
    tree: Tree,
    certificate: Certificate,
}

impl Signed {
    /// Also gives the skill's report, as certified.
    pub fn new(skill: Cleared, key: &PrivateKey) -> Result<(Self, Report)> {
        let (name, mut tree, record) = skill.into_parts();
        let file_record = |(path, file): (&SafePath, &File)| {
            let sha256 = Digest::of(&file.bytes);
            let rebuilt = !record.not_rebuilt.contains(path);
            (path.clone(), FileRecord { sha256, executable: file.executable, rebuilt })
        };
        let certificate = Certificate {
            name,
            digest: tree.digest(),
            issued: Timestamp::now(),
            issuer: ISSUER.into(),
            indexed: true,
            files: tree.files().iter().map(file_record).collect(),
            provenance: provenance(&record),
        };
        let bytes = key.seal(&certificate.payload()?)?;
        tree.insert(SafePath::new(CERTIFICATE_FILE)?, File { bytes, executable: false })?;
        Ok((Self { tree, certificate }, Report { verdict: Verdict::Certified, ..record.report }))
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The folder as it is published, for the length of `work`.
    pub fn lend<T>(&mut self, work: impl FnOnce(&Snapshot) -> T) -> T {
        self.tree.lend(self.certificate.name.as_str(), work)
    }

    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

fn provenance(record: &ClearanceRecord) -> Provenance {
    let report = &record.report;
    let mut removed = BTreeMap::new();
    for removal in &report.removals {
        *removed.entry(removal.carrier).or_default() += 1;
    }
    let approval = record.approval.as_ref().map(|Approval { id, decided, forced, .. }| Approved {
        id: *id,
        time: decided.time,
        forced: *forced,
        rules: waived_by(WaiverKind::Approval, report),
    });
    Provenance {
        original: record.original,
        origin: record.origin.clone(),
        plugin: record.report.package.is_some(),
        publisher: report.publisher.clone(),
        rules: record.rules,
        policy: record.policy,
        sandboxed: record.sandboxed,
        review: report.review.as_ref().map(Review::attestation),
        rebuild: Rebuild { level: record.level.clone(), removed },
        capabilities: report.capabilities.iter().cloned().collect(),
        acts: report.acts.iter().map(Into::into).collect(),
        approval,
        excepted: waived_by(WaiverKind::Exception, report),
    }
}

fn waived_by(kind: WaiverKind, report: &Report) -> BTreeSet<RuleId> {
    let findings = report.findings.iter();
    let waived = findings.filter(|it| it.waived.as_ref().is_some_and(|waiver| waiver.by == kind));
    waived.map(|it| it.rule.clone()).collect()
}
