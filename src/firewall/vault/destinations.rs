//! The registries that the vault has pushed to, and that its daemon keeps up to date.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ledger::Fact;
use super::{Entry, Vault};
use crate::oci::Reference;
use crate::skill::{Interval, SkillName};

/// An index is renewed once this share of its life has passed, which leaves the rest for an outage.
const RENEWALS_IN_A_LIFETIME: u32 = 7;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    pub reference: Reference,
    /// Absent for all that is in service.
    pub group: Option<Group>,
    /// How long each index is valid.
    pub lifetime: Interval,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    pub name: SkillName,
    /// As of the last `sync` or `push`, since the daemon does not read the list.
    pub members: BTreeSet<SkillName>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Followed {
    #[serde(flatten)]
    pub destination: Destination,
    /// Of the last push. Absent once the group has changed.
    pub serial: Option<u64>,
    pub time: Timestamp,
}

impl Followed {
    fn is_due(&self, serial: u64) -> bool {
        let age = Timestamp::now().duration_since(self.time).unsigned_abs();
        self.serial != Some(serial)
            || age >= self.destination.lifetime.duration() / RENEWALS_IN_A_LIFETIME
    }
}

impl Vault {
    /// Each destination, and whether it needs a push.
    pub(in crate::firewall) fn destinations(&self) -> Result<Vec<(Destination, bool)>> {
        self.read(|ledger| {
            let followed: Vec<Followed> = ledger.json_fact(Fact::Destinations)?;
            let serial = if followed.is_empty() { 0 } else { ledger.serial()? };
            Ok(followed.iter().map(|it| (it.destination.clone(), it.is_due(serial))).collect())
        })
    }

    /// Gives each destination that has one of these groups its members of today.
    pub fn follow_groups(&self, groups: &BTreeMap<SkillName, BTreeSet<SkillName>>) -> Result<()> {
        self.change_destinations(None, |followed| {
            for Followed { destination, serial, .. } in followed {
                if let Some(Group { name, members }) = &mut destination.group
                    && let Some(listed) = groups.get(name).filter(|listed| *listed != members)
                {
                    members.clone_from(listed);
                    *serial = None;
                }
            }
        })
    }

    /// Says whether the daemon was pushing there.
    pub fn forget_destination(&self, reference: &Reference) -> Result<bool> {
        self.change_destinations(None, |followed| {
            followed.extract_if(.., |it| it.destination.reference == *reference).count() > 0
        })
    }

    pub(super) fn change_destinations<T>(
        &self,
        entry: Option<Entry>,
        change: impl FnOnce(&mut Vec<Followed>) -> T,
    ) -> Result<T> {
        self.lock()?.change_fact(Fact::Destinations, entry, change)
    }
}
