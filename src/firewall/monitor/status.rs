//! How a vault is, read without its lock or its private key.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;

use super::status_file::{DaemonStatus, ModelUse, PolicyInForce};
use super::webhook_sender::{self, Backlog};
use super::{Health, shown};
use crate::audit::PublicKey;
use crate::firewall::daemon::{self, Load, Trouble};
use crate::firewall::vault::{CaseState, DaemonState, Event, Layout, Ledger};
use crate::scanner::policy::Verdict;
use crate::skill::{Digest, Escaped, Usage};

/// A part that cannot be read is `None`, and is named among the problems.
#[derive(Serialize)]
pub struct Status {
    pub daemon: Option<Daemon>,
    pub inbound: Option<Waiting>,
    pub certified: Option<usize>,
    pub quarantine: Option<Quarantine>,
    pub ledger: Option<History>,
    pub key: Option<Digest>,
    pub policy: Option<PolicyInForce>,
    pub models: BTreeMap<Escaped, ModelUse>,
    /// By every process that shares the model store. Only `status` knows where that is.
    pub spent_today: Option<Usage>,
    pub webhook: Option<Backlog>,
    pub problems: Vec<Escaped>,
}

#[derive(Serialize)]
pub struct Daemon {
    pub state: DaemonState,
    pub release: Option<Escaped>,
    pub started: Option<Timestamp>,
    #[serde(flatten)]
    pub load: Load,
}

#[derive(Serialize)]
pub struct Waiting {
    pub drops: usize,
    pub oldest: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct Quarantine {
    /// The held and the blocked together.
    pub undecided: usize,
    pub held: usize,
    pub blocked: usize,
    pub oldest: Option<Timestamp>,
    pub decided: usize,
}

#[derive(Serialize)]
pub struct History {
    pub entries: i64,
    pub latest: Option<Timestamp>,
    pub events: BTreeMap<Event, u64>,
}

#[derive(Default)]
struct Problems(Vec<Escaped>);

impl Problems {
    fn unless<T>(&mut self, part: Result<T>) -> Option<T> {
        part.map_err(|error| self.0.push(shown(&error))).ok()
    }
}

impl Status {
    /// Neither work that waits for the operator nor a daemon that was told to stop is a fault.
    pub fn is_ok(&self) -> bool {
        self.problems.is_empty()
    }

    /// Fails only if there is no vault.
    pub fn of(layout: &Layout) -> Result<Self> {
        layout.require()?;
        let mut problems = Problems::default();
        let health = problems.unless(Health::of(layout));
        let state = health.as_ref().map(|health| health.state);
        let running = state.filter(|&state| state != DaemonState::Absent);
        let reported = running.and_then(|_| problems.unless(DaemonStatus::read(layout))).flatten();
        let ledger = problems.unless(layout.ledger());
        let followed =
            ledger.as_ref().filter(|_| reported.as_ref().is_some_and(|it| it.has_webhook));
        let mut status = Self {
            daemon: state.map(|state| Daemon {
                state,
                release: reported.as_ref().map(|it| it.release.clone()),
                started: reported.as_ref().map(|it| it.started),
                load: reported.as_ref().map(|it| it.load).unwrap_or_default(),
            }),
            inbound: problems.unless(waiting(layout)),
            certified: problems.unless(certified(layout)),
            quarantine: quarantine(layout, &mut problems),
            ledger: ledger.as_ref().and_then(|ledger| {
                problems.unless(history(ledger).context("cannot read the ledger"))
            }),
            key: problems.unless(PublicKey::read(&layout.public_key())).map(|key| key.id()),
            webhook: followed
                .and_then(|ledger| problems.unless(webhook_sender::backlog(layout, ledger))),
            policy: reported.as_ref().map(|it| it.policy.clone()),
            models: reported.map(|it| it.models).unwrap_or_default(),
            spent_today: None,
            problems: problems.0,
        };
        for Trouble { cause, .. } in health.into_iter().flat_map(|health| health.troubles) {
            if !status.problems.contains(&cause) {
                status.problems.push(cause);
            }
        }
        let failing = status.webhook.as_ref().and_then(|it| it.failing.as_ref());
        let refused = status.policy.as_ref().and_then(|it| it.refused.as_ref());
        let faults = [
            failing.map(|it| format!("the webhook has failed since {:.0}: {}", it.since, it.cause)),
            refused.map(|cause| format!("the earlier policy is still in force: {cause}")),
        ];
        status.problems.extend(faults.into_iter().flatten().map(Escaped::from));
        Ok(status)
    }
}

fn waiting(layout: &Layout) -> Result<Waiting> {
    use std::os::unix::fs::MetadataExt;

    let inbound = layout.inbound();
    let names = daemon::drops_in(&inbound);
    let names = names.with_context(|| format!("cannot read {}", inbound.display()))?;
    // A copy can keep its source's time of modification, but not its time of change.
    let arrivals = names.iter().filter_map(|name| inbound.join(name).symlink_metadata().ok());
    let oldest = arrivals.filter_map(|it| Timestamp::from_second(it.ctime()).ok()).min();
    Ok(Waiting { drops: names.len(), oldest })
}

/// The folders that an agent would find. Verifying them is the job of `audit verify`.
fn certified(layout: &Layout) -> Result<usize> {
    let volume = layout.certified();
    let listing =
        fs::read_dir(&volume).with_context(|| format!("cannot read {}", volume.display()))?;
    let names = listing.flatten().map(|entry| entry.file_name());
    Ok(names
        .filter(|name| !name.as_encoded_bytes().starts_with(b".") && name != "lost+found")
        .count())
}

fn quarantine(layout: &Layout, problems: &mut Problems) -> Option<Quarantine> {
    let (cases, errors) = problems.unless(layout.quarantine().summaries())?;
    problems.0.extend(errors.iter().map(shown));
    let undecided = || cases.iter().filter(|case| case.state == CaseState::Pending);
    let count = |verdict| undecided().filter(|case| case.verdict == verdict).count();
    Some(Quarantine {
        undecided: undecided().count(),
        held: count(Verdict::Held),
        blocked: count(Verdict::Blocked),
        oldest: undecided().map(|case| case.time).min(),
        decided: cases.len() - undecided().count(),
    })
}

fn history(ledger: &Ledger) -> Result<History> {
    let entries = ledger.last_sequence()?;
    let latest = ledger.entries_after(entries - 1, 1)?.pop().map(|(_, entry)| entry.time);
    Ok(History { entries, latest, events: ledger.counts()? })
}
