//! Inspecting identical skills once. A repository often has a copy of one skill for each agent.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::tasks::InspectReply;
use crate::sandbox::tasks::Inspect;
use crate::skill::{Digest, Rules};

/// The replies to this many of the latest skills are kept, so a long run's memory stays level.
const KEPT_REPLIES: usize = 256;

/// Locked while its worker runs, so that a twin waits for the reply.
type Slot = Arc<Mutex<Option<InspectReply>>>;

#[derive(Default)]
pub struct Twins(Mutex<VecDeque<(Digest, Arc<Rules>, Slot)>>);

impl Twins {
    /// What a worker said of the same task, or else what `inspect` gives. `digest` is the drop's.
    pub fn reply_to(
        &self,
        Inspect { drop, mode, brief, own, checked }: &Inspect,
        digest: Digest,
        rules: &Arc<Rules>,
        inspect: impl FnOnce() -> Result<InspectReply>,
    ) -> Result<InspectReply> {
        let task = (digest, &drop.name, drop.is_folder, mode, brief, own, checked);
        let slot = self.slot(Digest::of(&serde_json::to_vec(&task)?), rules);
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reply) = &*slot {
            return Ok(reply.clone());
        }
        let reply = inspect()?;
        // Files would be too much to keep, and a worker may have failed through the machine's fault.
        let has_files = !reply.members.is_empty() || reply.rest.is_some();
        if !has_files && !reply.findings.iter().any(|finding| finding.fatal) {
            *slot = Some(reply.clone());
        }
        Ok(reply)
    }

    fn slot(&self, task: Digest, rules: &Arc<Rules>) -> Slot {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = kept.iter().position(|it| it.0 == task && Arc::ptr_eq(&it.1, rules));
        let entry = known.and_then(|place| kept.remove(place));
        let entry = entry.unwrap_or_else(|| (task, Arc::clone(rules), Slot::default()));
        let slot = Arc::clone(&entry.2);
        kept.push_front(entry);
        kept.truncate(KEPT_REPLIES);
        slot
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;
    use std::cell::Cell;

    use super::*;
    use crate::sandbox::Mode;
    use crate::sandbox::tasks::Brief;
    use crate::skill::{Finding, Snapshot};

    fn task(folder: &str, own: bool) -> Inspect<'static> {
        let drop = Cow::Owned(Snapshot { name: folder.into(), is_folder: true, entries: vec![] });
        Inspect { drop, mode: Mode::REBUILD, brief: Brief::default(), own, checked: Cow::default() }
    }

    #[test]
    fn a_reply_is_shared_only_for_the_same_task_and_only_if_the_worker_finished() {
        let twins = Twins::default();
        let workers = Cell::new(0);
        let starts_a_worker = |task: &Inspect, bytes: &[u8], rules: &Arc<Rules>, findings| {
            let before = workers.get();
            let inspect = || {
                workers.set(before + 1);
                Ok(InspectReply { findings, ..InspectReply::default() })
            };
            twins.reply_to(task, Digest::of(bytes), rules, inspect).unwrap();
            workers.get() > before
        };
        let rules = Rules::builtin();
        assert!(starts_a_worker(&task("a", false), b"one", rules, vec![]));
        assert!(!starts_a_worker(&task("a", false), b"one", rules, vec![]));
        assert!(starts_a_worker(&task("a", false), b"two", rules, vec![]));
        assert!(starts_a_worker(&task("b", false), b"one", rules, vec![]));
        assert!(starts_a_worker(&task("a", true), b"one", rules, vec![]));
        let others = Arc::new(Rules::with(Vec::new()));
        assert!(starts_a_worker(&task("a", false), b"one", &others, vec![]));

        let failed = || vec![Finding::new(rule!("worker.failed")).fatal()];
        assert!((0..2).all(|_| starts_a_worker(&task("c", false), b"one", rules, failed())));
    }
}
