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
    /// The id of the list that has it.
    pub list: String,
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
    /// Those that need a push. `None` if there is no destination at all.
    pub(in crate::firewall) fn due_destinations(&self) -> Result<Option<Vec<Destination>>> {
        self.read(|ledger| {
            let followed: Vec<Followed> = ledger.json_fact(Fact::Destinations)?;
            if followed.is_empty() {
                return Ok(None);
            }
            let serial = ledger.serial()?;
            let due = followed.into_iter().filter(|it| it.is_due(serial));
            Ok(Some(due.map(|it| it.destination).collect()))
        })
    }

    /// Gives each destination that has a group of this list its members of today. Returns those
    /// whose group the list no longer has, which keep the members that they had.
    pub fn follow_groups(
        &self,
        list: &str,
        groups: &BTreeMap<SkillName, BTreeSet<SkillName>>,
    ) -> Result<Vec<(Reference, SkillName)>> {
        self.change_destinations(None, |followed| {
            let mut orphans = Vec::new();
            for Followed { destination: Destination { reference, group, .. }, serial, .. } in
                followed
            {
                let Some(group) = group.as_mut().filter(|it| it.list == list) else { continue };
                match groups.get(&group.name) {
                    Some(members) if *members == group.members => {}
                    Some(members) => (group.members, *serial) = (members.clone(), None),
                    None => orphans.push((reference.clone(), group.name.clone())),
                }
            }
            orphans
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
