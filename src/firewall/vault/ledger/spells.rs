//! What was in service when, as the entries tell it.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::{Entry, Event, Ledger};
use crate::firewall::vault::publication::describe;
use crate::skill::SkillName;

/// From `since`, and before `until`. Either end may be open.
#[derive(Clone, Copy, Default)]
pub struct Period {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
}

impl Period {
    pub fn contains(&self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since) && self.until.is_none_or(|until| time < until)
    }

    pub fn is_bounded(&self) -> bool {
        self.since.is_some() || self.until.is_some()
    }
}

/// One unbroken stretch of one version in service.
pub struct Spell {
    pub name: SkillName,
    pub from: Timestamp,
    /// Absent while it lasts.
    pub until: Option<Timestamp>,
    pub began: Entry,
    /// The operator's last approval before it began: of these bytes, or of those that it carried over from.
    pub approved: Option<Entry>,
    pub ended: Option<Entry>,
}

impl Spell {
    /// Oldest first. Where the clock ran backwards, an entry counts as of the one before it.
    pub fn all(ledger: &Ledger) -> Result<Vec<Self>> {
        let mut spells: Vec<Self> = Vec::new();
        let mut open: BTreeMap<SkillName, usize> = BTreeMap::new();
        let mut approvals = HashMap::new();
        let mut time = Timestamp::MIN;
        let serving = ledger.certificates()?;
        let has_rulings = !ledger.needs_upgrade()?;
        for (_, entry) in ledger.entries()? {
            time = time.max(entry.time);
            if entry.event == Event::Approved {
                approvals.insert(entry.original, entry.clone());
            }
            let Some(name) = entry.name.clone().filter(|_| entry.certificate.is_some()) else {
                continue;
            };
            let begins = match entry.event {
                Event::Certified | Event::RolledBack | Event::Recovered => true,
                Event::Removed | Event::Revoked | Event::Rejected => false,
                _ => continue,
            };
            if let Some(before) = open.remove(&name) {
                (spells[before].until, spells[before].ended) = (Some(time), Some(entry.clone()));
            }
            if begins {
                open.insert(name.clone(), spells.len());
                let ruling = entry
                    .original
                    .filter(|_| has_rulings)
                    .map(|it| ledger.ruling_on(it))
                    .transpose()?
                    .flatten();
                let carried_from = ruling.and_then(|it| it.approval()?.carried_from);
                let approved = approvals.get(&carried_from.or(entry.original)).cloned();
                spells.push(Self {
                    name,
                    from: time,
                    until: None,
                    began: entry,
                    approved,
                    ended: None,
                });
            }
        }
        // 0.1.0 wrote no entry for what a new ledger took over from the volume.
        let known: HashSet<_> = spells.iter().filter_map(|it| it.began.certificate).collect();
        for serving in serving {
            let (name, from) = (serving.certificate.name.clone(), serving.certificate.issued);
            if !known.contains(&serving.id) {
                let began =
                    describe(Entry::new(Event::Recovered), serving.id, &serving.certificate);
                spells.push(Self { name, from, until: None, began, approved: None, ended: None });
            }
        }
        Ok(spells)
    }

    pub fn overlaps(&self, period: Period) -> bool {
        period.until.is_none_or(|until| self.from < until)
            && period.since.zip(self.until).is_none_or(|(since, until)| until > since)
    }

    /// The entry that names who let it in: a rollback, else an approval, else the publication.
    pub fn let_in_by(&self) -> &Entry {
        self.approved
            .as_ref()
            .filter(|_| self.began.event != Event::RolledBack)
            .unwrap_or(&self.began)
    }
}
