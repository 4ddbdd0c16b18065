//! From a packed original back to the drop that it was.

use anyhow::{Context, Result, ensure};

use super::vault::Packed;
use super::{Firewall, Progress};
use crate::scanner::policy::Report;
use crate::scanner::{Arrival, DropOrigin, Inspected, Inspection, Scanner};
use crate::skill::{Escaped, Snapshot};

/// Bytes that are known to have the digest that was recorded for them.
pub struct Restored {
    pub snapshot: Snapshot,
    source: Escaped,
    origin: DropOrigin,
}

impl Packed {
    /// Has a worker unpack it.
    pub fn restore(&self, scanner: &Scanner) -> Result<Restored> {
        let restore = || {
            let snapshot = self.wrap(scanner.unpack_original(self.read(scanner.limits())?)?);
            ensure!(snapshot.digest() == self.digest, "it does not hold the recorded bytes");
            Ok(snapshot)
        };
        Ok(Restored {
            snapshot: restore()
                .with_context(|| format!("cannot restore {}", self.path.display()))?,
            source: self.source.clone(),
            origin: DropOrigin { origin: self.origin.clone(), collection: self.collection },
        })
    }
}

impl Firewall {
    /// Inspects one skill as if it were dropped, with its origin and ruling, and writes nothing.
    pub fn inspect_restored(&self, restored: Restored) -> Result<Inspected<'_>> {
        let Restored { snapshot, source, origin } = restored;
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        let mut skill = self.scanner.inspect_one(drop, origin)?;
        self.apply_ruling(&mut skill)?;
        Ok(skill)
    }

    /// Sends it through every stage again, as if it had just been dropped.
    pub fn certify_restored(
        &self,
        Restored { snapshot, source, origin }: Restored,
        tell: impl FnMut(Report) -> Result<()>,
    ) -> Result<()> {
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        self.certify_from(drop, origin, &mut Progress::default(), tell)
    }

    /// Keeps all that `restore` needs of a skill that is about to be published.
    pub(super) fn keep_original(&self, skill: &Inspection) -> Result<()> {
        let Some(original) = skill.original() else { return Ok(()) };
        self.vault.keep_original(original)?;
        self.vault.label_original(original, &skill.report())
    }
}
