//! From a packed original back to the drop that it was.

use anyhow::{Context, Result, ensure};

use super::Firewall;
use super::vault::Packed;
use crate::scanner::{Arrival, DropOrigin, Inspected, Scanner};
use crate::skill::{Escaped, Scope, Snapshot};

/// Bytes that are known to have the digest that was recorded for them.
pub struct Restored {
    pub snapshot: Snapshot,
    pub(super) source: Escaped,
    pub(super) origin: DropOrigin,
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
    pub(super) fn inspect_restored(
        &self,
        restored: Restored,
        scope: Scope,
    ) -> Result<Inspected<'_>> {
        let Restored { snapshot, source, origin } = restored;
        let drop = Arrival { source, snapshot: Ok(snapshot) };
        let mut skill = self.scanner.inspect_one(drop, origin, scope)?;
        self.apply_ruling(&mut skill)?;
        Ok(skill)
    }
}
