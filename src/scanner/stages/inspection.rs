//! One package, with all that a worker found in it.

use std::borrow::Cow;

use anyhow::Result;

use super::DropOrigin;
use super::judging::brief;
use crate::sandbox::Mode;
use crate::sandbox::tasks::{Identity, Inspect};
use crate::scanner::policy::review::Review;
use crate::scanner::policy::{Approval, Judge, Ruling};
use crate::scanner::tasks::InspectReply;
use crate::scanner::{Arrival, Scanner};
use crate::skill::{Digest, Escaped, FileLines, Finding, LeftOut, Publisher, Snapshot};

/// It gives a report, and leads to no rebuild.
pub struct Inspection<'a> {
    pub(super) scanner: &'a Scanner,
    pub(super) source: Escaped,
    pub(super) original: Option<(Snapshot, Digest)>,
    pub(super) mode: Mode,
    pub(super) drop_origin: DropOrigin,
    pub(super) judge: Judge,
    pub(super) publisher: Option<Publisher>,
    pub(super) review: Option<Review>,
    pub(super) reply: InspectReply,
}

impl<'a> Inspection<'a> {
    /// `own` honours the author's suppressions. The publisher's signature is not yet checked.
    pub(super) fn new(
        scanner: &'a Scanner,
        Arrival { source, snapshot }: Arrival,
        drop_origin: DropOrigin,
        mode: Mode,
        own: bool,
    ) -> Result<Self> {
        let policy = scanner.policy();
        let mut reply = InspectReply::default();
        let mut original = None;
        match snapshot {
            Ok(snapshot) => {
                let (drop, checked) = (Cow::Borrowed(&snapshot), Cow::default());
                let task = Inspect { drop, mode, brief: brief(&policy), own, checked };
                let digest = snapshot.digest();
                let inspect = || InspectReply::of(scanner, &policy.rules, &task);
                reply = match &scanner.twins {
                    Some(twins) => twins.reply_to(&task, digest, &policy.rules, inspect)?,
                    None => inspect()?,
                };
                original = Some((snapshot, digest));
            }
            Err(refusal) => reply.findings.push(refusal.fatal()),
        }
        let digest = original.as_ref().map(|&(_, digest)| digest);
        let judge = Judge::new(policy, drop_origin.origin(), digest);
        let mut inspection = Self {
            scanner,
            source,
            original,
            mode: mode.undivided(),
            drop_origin,
            judge,
            publisher: None,
            review: None,
            reply,
        };
        inspection.apply_policy();
        Ok(inspection)
    }

    /// Findings can be added, and never taken away.
    pub(super) fn add(&mut self, finding: Finding) {
        self.reply.findings.push(finding);
    }

    /// An approval waives what it lists, if it is of these bytes under this name.
    pub fn apply_ruling(&mut self, ruling: Ruling) {
        match ruling {
            Ruling::Approved(approval) => {
                let has_its_name = self.identity().is_some_and(|it| it.name == approval.name);
                if has_its_name && self.digest() == Some(approval.original) {
                    self.judge.apply_approval(approval);
                }
            }
            Ruling::Rejected(rejection) => self.add(rejection.finding()),
        }
    }

    pub fn approval(&self) -> Option<&Approval> {
        self.judge.approval()
    }

    pub fn source(&self) -> &Escaped {
        &self.source
    }

    /// Absent where the drop could not be read.
    pub fn original(&self) -> Option<&Snapshot> {
        self.original.as_ref().map(|(snapshot, _)| snapshot)
    }

    /// Of the original.
    pub fn digest(&self) -> Option<Digest> {
        self.original.as_ref().map(|&(_, digest)| digest)
    }

    /// Absent where the package could not be opened.
    pub fn identity(&self) -> Option<&Identity> {
        self.reply.identity.as_ref()
    }

    /// What gets no verdict, in the drop that this is the first package of.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.reply.left_out
    }

    /// The line verifier's count for each file.
    pub fn lines(&self) -> &[FileLines] {
        &self.reply.lines
    }
}
