//! Following the rules and the policy as they change, and revoking what no longer passes.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use super::job::Daemon;
use super::shown;
use super::troubles::{Part, Trouble};
use crate::firewall::vault::{Entry, Event};
use crate::firewall::{Action, Incident, RecheckScope};
use crate::skill::{Digest, Rules, read_rule_folders};

/// The longest pause is 128 rescans, which is about an hour.
const MOST_DOUBLINGS: u32 = 7;
const RULES_STAY: &str = "the rules stay as they were";

/// Looks at each rescan, and when `asked`.
pub fn run(daemon: &Daemon, rule_folders: &[PathBuf], rescan: Duration, asked: &Receiver<()>) {
    let source = daemon.firewall.scanner.policy_source();
    let mut rule_files = None;
    let mut last = LastRecheck::default();
    // New rules wait while the policy file cannot be used under them.
    let mut waiting = None;
    loop {
        let now = Some(fingerprint(rule_folders));
        let files_changed = std::mem::replace(&mut rule_files, now) != now;
        if files_changed {
            waiting = new_rules(rule_folders, &source.rules()).unwrap_or_else(|error| {
                refuse(daemon, RULES_STAY, &error);
                None
            });
        }
        match waiting.as_ref().map(|rules| source.replace_rules(Arc::clone(rules))) {
            Some(Ok(())) => {
                tracing::info!("the rules have changed");
                waiting = None;
                record_policy(daemon);
            }
            Some(Err(error)) if files_changed => refuse(daemon, RULES_STAY, &error),
            _ => {}
        }
        match source.reload() {
            Ok(false) => {}
            Ok(true) => {
                tracing::info!("the policy has changed");
                record_policy(daemon);
            }
            Err(error) => refuse(daemon, "the policy stays as it was", &error),
        }
        if let Err(error) = last.recheck_if_stale(daemon) {
            tracing::error!("the recheck will be tried again: {}", shown(&error));
            let cause = format!("skills cannot be rechecked: {}", shown(&error));
            daemon.troubles.set(Part::Recheck, Some(Trouble::stopping(cause)));
            last.basis = None;
        }
        if asked.recv_timeout(rescan) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}

/// What is remembered of the last recheck, so that an idle daemon reads next to nothing.
#[derive(Default)]
struct LastRecheck {
    basis: Option<Digest>,
    /// Of the ledger. Another writer may publish under other rules, so the basis does not say all.
    serial: Option<u64>,
    /// Rounds in a row that left a skill unchecked, and rescans to sit out before the next.
    failures: u32,
    pause: u32,
}

impl LastRecheck {
    fn recheck_if_stale(&mut self, Daemon { firewall, troubles, .. }: &Daemon) -> Result<()> {
        let basis = Some(firewall.basis()?);
        let serial = Some(firewall.vault.lock()?.ledger().serial()?);
        self.pause = self.pause.saturating_sub(1);
        if (basis, serial) == (self.basis, self.serial) && (self.failures == 0 || self.pause > 0) {
            return Ok(());
        }
        let mut unchecked = None;
        let inspected = firewall.recheck(RecheckScope::Stale, |incident| {
            if let Incident { name, action: Action::Unchecked, cause } = &incident {
                let cause = format!("{name} is in service unchecked under today's rules: {cause}");
                unchecked.get_or_insert(Trouble::lesser(cause));
            }
            incident.log();
            Ok(())
        })?;
        if inspected > 0 {
            tracing::info!(skills = inspected, "inspected again");
        }
        let failures = if unchecked.is_none() { 0 } else { self.failures.saturating_add(1) };
        troubles.set(Part::Recheck, unchecked);
        *self = Self { basis, serial, failures, pause: 1 << failures.min(MOST_DOUBLINGS) };
        Ok(())
    }
}

/// `None` if they are those in force.
fn new_rules(folders: &[PathBuf], in_force: &Rules) -> Result<Option<Arc<Rules>>> {
    let rules = read_rule_folders(folders)?;
    let differ = postcard::to_stdvec(&rules)? != postcard::to_stdvec(in_force.added())?;
    Ok(differ.then(|| Rules::with(rules).into()))
}

/// Cheaper than compiling the rules. What cannot be read is left for the loader to name.
fn fingerprint(folders: &[PathBuf]) -> Digest {
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.is_file());
    files.sort();
    Digest::of_parts(files.iter().flat_map(|path| {
        [path.as_os_str().as_encoded_bytes().to_vec(), fs::read(path).unwrap_or_default()]
    }))
}

fn record_policy(daemon: &Daemon) {
    let digest = daemon.firewall.scanner.policy().digest().ok();
    let detail = digest.map(|digest| format!("digest {digest}").into());
    record(daemon, Entry { detail, ..Entry::new(Event::PolicyLoaded) });
}

fn refuse(daemon: &Daemon, outcome: &str, error: &anyhow::Error) {
    tracing::error!("{outcome}: {}", shown(error));
    record(daemon, Entry::new(Event::PolicyRefused).detail(shown(error)));
}

fn record(daemon: &Daemon, entry: Entry) {
    if let Err(error) = daemon.firewall.vault.lock().and_then(|lock| lock.record(entry)) {
        tracing::error!("{}", shown(&error));
    }
}
