//! The publisher's own signature, checked before the rebuild voids it.

use std::borrow::Cow;

use anyhow::Result;

use super::Inspection;
use crate::sandbox::tasks::CheckSignature;
use crate::skill::Finding;

impl Inspection<'_> {
    /// Does nothing unless the policy names a publisher.
    pub(super) fn check_publisher(&mut self) -> Result<()> {
        let policy = self.judge.policy();
        let signatures = &policy.file.signatures;
        let anchors: Vec<_> = signatures.anchors().into_iter().cloned().collect();
        let (Some(original), Some(_), false) =
            (self.original(), self.identity(), anchors.is_empty())
        else {
            return Ok(());
        };
        let task = CheckSignature { skill: Cow::Borrowed(original), mode: self.mode, anchors };
        let judged = match self.scanner.start(&policy.rules)?.output(&task) {
            Ok(signature) => signatures.judge(signature),
            // The package has opened once, so whatever the cause, it is the check that failed.
            Err(fault) => Err(vec![Finding { rule: rule!("worker.failed").clone(), ..fault }]),
        };
        match judged {
            Ok(publisher) => self.publisher = Some(publisher),
            Err(findings) => self.reply.findings.extend(findings),
        }
        Ok(())
    }
}
