//! Following the rules and the policy as they change, and revoking what no longer passes.

use std::fs;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;

use super::job::Firewall;
use super::shown;
use crate::pipeline::{Action, Which};
use crate::skill::{Catalogue, Digest, read_rule_folders};
use crate::vault::{Entry, Event};

/// The longest pause is 128 rescans, which is about an hour.
const MOST_DOUBLINGS: u32 = 7;
const RULES_STAY: &str = "the rules stay as they were";

/// Looks at each rescan, and when `asked`. Returns once the operator's rules have changed: a
/// process loads its rules once, so the daemon must start again.
pub fn run(firewall: &Firewall, rule_folders: &[PathBuf], rescan: Duration, asked: &Receiver<()>) {
    let (mut rule_files, mut last) = (None, Round::default());
    let mut waiting = None;
    loop {
        let now = Some(fingerprint(rule_folders));
        let is_news = std::mem::replace(&mut rule_files, now) != now;
        if is_news {
            waiting = new_rules(rule_folders).unwrap_or_else(|error| {
                refuse(firewall, RULES_STAY, &error);
                None
            });
        }
        // A daemon that stopped now would not start again under a policy that it cannot use.
        match waiting.as_ref().map(|rules| firewall.pipeline.policy_source().check_under(rules)) {
            Some(Ok(())) => return,
            Some(Err(error)) if is_news => refuse(firewall, RULES_STAY, &error),
            _ => {}
        }
        match firewall.pipeline.reload_policy() {
            Ok(false) => {}
            Ok(true) => {
                tracing::info!("the policy has changed");
                let digest = firewall.pipeline.policy().digest().ok();
                let detail = digest.map(|digest| format!("digest {digest}").into());
                record(firewall, Entry { detail, ..Entry::new(Event::PolicyLoaded) });
            }
            Err(error) => refuse(firewall, "the policy stays as it was", &error),
        }
        if let Err(error) = last.follow(firewall) {
            tracing::error!("the recheck will be tried again: {}", shown(&error));
        }
        if asked.recv_timeout(rescan) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
    }
}

/// What is remembered of the last recheck, so that an idle daemon reads next to nothing.
#[derive(Default)]
struct Round {
    basis: Option<Digest>,
    /// Of the ledger. Another writer may publish under other rules, so the basis does not say all.
    serial: Option<u64>,
    /// Rounds in a row that left a skill unchecked, and rescans to sit out before the next.
    failures: u32,
    pause: u32,
}

impl Round {
    fn follow(&mut self, Firewall { pipeline, vault, .. }: &Firewall) -> Result<()> {
        let (basis, serial) = (Some(pipeline.basis()?), Some(vault.lock()?.ledger().serial()?));
        self.pause = self.pause.saturating_sub(1);
        if (basis, serial) == (self.basis, self.serial) && (self.failures == 0 || self.pause > 0) {
            return Ok(());
        }
        let mut finished = true;
        let inspected = pipeline.recheck(vault, Which::Stale, |incident| {
            finished &= incident.action != Action::Unchecked;
            incident.log();
            Ok(())
        })?;
        if inspected > 0 {
            tracing::info!(skills = inspected, "inspected again");
        }
        let failures = if finished { 0 } else { self.failures.saturating_add(1) };
        *self = Self { basis, serial, failures, pause: 1 << failures.min(MOST_DOUBLINGS) };
        Ok(())
    }
}

/// `None` if they are those in force.
fn new_rules(folders: &[PathBuf]) -> Result<Option<Catalogue>> {
    let rules = read_rule_folders(folders)?;
    let differ = postcard::to_stdvec(&rules)? != postcard::to_stdvec(Catalogue::added())?;
    Ok(differ.then(|| Catalogue::with(rules)))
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

fn refuse(firewall: &Firewall, outcome: &str, error: &anyhow::Error) {
    tracing::error!("{outcome}: {}", shown(error));
    record(firewall, Entry::new(Event::PolicyRefused).detail(shown(error)));
}

fn record(firewall: &Firewall, entry: Entry) {
    if let Err(error) = firewall.vault.lock().and_then(|lock| lock.record(entry)) {
        tracing::error!("{}", shown(&error));
    }
}
