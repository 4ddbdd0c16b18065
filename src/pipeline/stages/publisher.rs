//! The publisher's own signature, checked before the rebuild voids it.

use std::io;

use super::Inspected;
use crate::sandbox::{Event, Task, Worker, WorkerError};
use crate::skill::{Anchor, Finding, Signature, Snapshot};

impl Inspected<'_> {
    /// Does nothing unless the policy names a publisher.
    pub(super) fn check_publisher(&mut self) -> io::Result<()> {
        // The files that lie between skills are no package that a publisher could sign.
        let is_rest = self.job.scope != self.pipeline.scope && self.reply.package.is_some();
        if is_rest {
            return Ok(());
        }
        let signatures = &self.judge.policy().file.signatures;
        let anchors = signatures.anchors();
        let (Some(original), Some(_), false) =
            (self.original(), self.identity(), anchors.is_empty())
        else {
            return Ok(());
        };
        let job = self.pipeline.job(Task::Signature);
        let judged = match ask(self.pipeline.launcher.start(&job)?, &anchors, original) {
            Ok(signature) => signatures.judge(signature),
            Err(error) => Err(vec![Finding::new("worker.failed").because(error).fatal()]),
        };
        match judged {
            Ok(publisher) => self.publisher = Some(publisher),
            Err(findings) => self.reply.findings.extend(findings),
        }
        Ok(())
    }
}

fn ask(
    mut worker: Worker,
    anchors: &[&Anchor],
    skill: &Snapshot,
) -> Result<Signature, WorkerError> {
    worker.send(&anchors)?;
    worker.send(skill)?;
    match (worker.receive()?, worker.receive()?) {
        (Some(Event::Signature(signature)), None) => Ok(signature),
        _ => Err(WorkerError::Lied("it did not say what became of the signature".into())),
    }
}
