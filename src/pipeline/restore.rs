//! From a packed original back to the drop that it was.

use anyhow::{Context, Result, bail, ensure};

use super::reply::Reply;
use super::{Arrival, Inspected, Pipeline, Progress, Whence};
use crate::policy::Report;
use crate::sandbox::Task;
use crate::skill::{Escaped, Snapshot};
use crate::vault::{Packed, Vault};

/// Bytes that are known to have the digest that was recorded for them.
pub struct Restored {
    pub snapshot: Snapshot,
    source: Escaped,
    whence: Whence,
}

impl Pipeline {
    pub fn restore(&self, packed: &Packed) -> Result<Restored> {
        let restore = || {
            let mut reply = Reply::of(self, Task::Restore, &packed.read(self.limits())?)?;
            let Some(Snapshot { entries, .. }) = reply.members.pop() else {
                bail!(reply.findings.pop().map(|finding| finding.detail).unwrap_or_default());
            };
            let snapshot = packed.wrap(entries);
            ensure!(snapshot.digest() == packed.digest, "it does not hold the recorded bytes");
            Ok(snapshot)
        };
        Ok(Restored {
            snapshot: restore()
                .with_context(|| format!("cannot restore {}", packed.path.display()))?,
            source: packed.source.clone(),
            whence: Whence { origin: packed.origin.clone(), collection: packed.collection },
        })
    }

    /// Inspects one skill as the vault would, with its origin and ruling, and writes nothing.
    pub fn inspect_restored(&self, restored: Restored, vault: &Vault) -> Result<Inspected<'_>> {
        let Restored { snapshot, source, whence } = restored;
        let mut skill = self.inspect_whole(Arrival { source, snapshot: Ok(snapshot) }, whence)?;
        let (members, _) = skill.take_parts();
        ensure!(members.is_empty(), "{} is a collection, not one skill", skill.source());
        skill.heed_ruling(vault)?;
        Ok(skill)
    }

    /// The whole way again, as if it had just been dropped.
    pub fn certify_restored(
        &self,
        restored: Restored,
        vault: &Vault,
        tell: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let Restored { snapshot, source, whence } = restored;
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        self.certify_from(drop, whence, vault, &mut Progress::default(), tell)
    }
}

impl Inspected<'_> {
    /// Keeps all that `restore` needs of a skill that is about to be published.
    pub(super) fn keep_original(&self, vault: &Vault) -> Result<()> {
        let Some(original) = self.original() else { return Ok(()) };
        vault.keep_original(original)?;
        vault.label_original(original, &self.report())
    }
}
