//! One pass over the certified volume at the operator's request: what the daemon does by itself.

use std::ffi::OsStr;

use anyhow::{Result, bail};

use super::{Action, Incident, RecheckScope};
use crate::firewall::Firewall;
use crate::firewall::vault::{Entry, Event, Layout};
use crate::scanner::Scanner;
use crate::skill::SkillName;

pub enum RecheckEvent {
    Incident(Incident),
    /// One folder could not be checked or repaired. The others still are.
    Failure(anyhow::Error),
}

pub struct RecheckSummary {
    pub inspected: usize,
    pub in_service: usize,
    /// There was nothing to repair or revoke, and nothing failed.
    pub passed: bool,
}

impl Firewall {
    /// Opens the vault, repairs the volume, and inspects the named skills again, or with no names
    /// all of them.
    pub fn open_and_recheck(
        scanner: Scanner,
        layout: Layout,
        names: &[SkillName],
        mut report: impl FnMut(RecheckEvent) -> Result<()>,
    ) -> Result<RecheckSummary> {
        let mut passed = true;
        let mut report = |event| {
            passed = false;
            report(event)
        };
        // Opening a vault repairs its index, and only the ledger tells of that.
        let before = layout.require_ledger()?.last_sequence()?;
        let firewall = Self::open(scanner, layout)?;
        let since = firewall.vault.read(|ledger| ledger.entries_after(before, u32::MAX))?;
        for incident in since.into_iter().filter_map(|(_, entry)| as_repair(entry)) {
            report(RecheckEvent::Incident(incident))?;
        }

        let mut folders = firewall.vault.lock()?.folders()?;
        if let Some(name) = names.iter().find(|name| !folders.contains(OsStr::new(name.as_str()))) {
            bail!("no skill called {name} is in service");
        }
        folders.retain(|it| names.is_empty() || names.iter().any(|name| it == name.as_str()));
        for folder in &folders {
            match firewall.repair(folder) {
                Ok(None) => {}
                Ok(Some(incident)) => report(RecheckEvent::Incident(incident))?,
                Err(error) => report(RecheckEvent::Failure(
                    error.context(format!("cannot check or repair {}", folder.display())),
                ))?,
            }
        }

        let scope = if names.is_empty() { RecheckScope::All } else { RecheckScope::Named(names) };
        let inspected = firewall.recheck(scope, |it| report(RecheckEvent::Incident(it)))?;
        let in_service = firewall.vault.read(|ledger| ledger.in_service())?.len();
        Ok(RecheckSummary { inspected, in_service, passed })
    }
}

fn as_repair(entry: Entry) -> Option<Incident> {
    matches!(entry.event, Event::Tampered | Event::Repaired).then(|| Incident {
        name: entry.name.map_or(entry.source, |name| name.as_str().into()),
        action: Action::Repaired,
        cause: entry.detail.unwrap_or_default(),
    })
}
