//! Making the certified volume what the ledger says that it is.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use super::{Action, Incident, joined};
use crate::audit::Problem;
use crate::durable;
use crate::firewall::Firewall;
use crate::firewall::memory::Cost;
use crate::firewall::vault::{Ending, Entry, Event, Lock, Update, name_of};
use crate::scanner::Arrival;
use crate::scanner::policy::Report;
use crate::skill::{Escaped, Finding, Origin, RuleId, Scope, Size, Snapshot};

const RULE: &RuleId = rule!("volume.tampered");

impl Firewall {
    /// Checks one name in the volume. What is wrong there goes to quarantine, and the signed
    /// version takes its place if there is one.
    pub fn repair(&self, folder: &OsStr) -> Result<Option<Incident>> {
        let _room = self.memory.reserve(Cost::of_reading(self.size_on_volume(folder).bytes));
        self.repair_locked(&self.vault.lock()?, folder)
    }

    /// The same for a name that an event was about, as each publication raises. If its folder is
    /// sound and it has a kept copy, reading that back is left to the sweep.
    pub fn repair_after_a_change(&self, folder: &OsStr) -> Result<Option<Incident>> {
        let _room = self.memory.reserve(Cost::of_reading(self.size_on_volume(folder).bytes));
        let lock = self.vault.lock()?;
        let is_kept = || -> Result<bool> {
            let serving = name_of(folder).map(|name| lock.ledger().serving(&name)).transpose()?;
            let kept =
                serving.flatten().map(|it| lock.store()?.find(&it.certificate)).transpose()?;
            Ok(kept.flatten().is_some_and(|kept| kept.has_files))
        };
        if self.faults(&lock, folder)?.causes.is_empty() && is_kept()? {
            return Ok(None);
        }
        self.repair_locked(&lock, folder)
    }

    /// It is only for an estimate, so all of it is taken for text.
    pub(super) fn size_on_volume(&self, folder: &OsStr) -> Size {
        let walk =
            WalkDir::new(self.vault.layout().certified().join(folder)).follow_root_links(false);
        let files = walk.into_iter().take(self.volume_limits().drop_files).flatten();
        let bytes =
            files.filter_map(|it| it.path().symlink_metadata().ok()).map(|it| it.len()).sum();
        Size { bytes, text_bytes: bytes }
    }

    pub(super) fn repair_locked(&self, lock: &Lock, folder: &OsStr) -> Result<Option<Incident>> {
        let path = lock.layout().certified().join(folder);
        let name = name_of(folder);
        let mut faults = self.faults(lock, folder)?;
        // What a crashed writer left is not tampering.
        if !faults.causes.is_empty() && lock.recover()? {
            faults = self.faults(lock, folder)?;
        }
        let serving = name.as_ref().map(|name| lock.ledger().serving(name)).transpose()?.flatten();
        if serving.is_none() && path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let in_service = name.as_ref().filter(|_| serving.is_some());
        if faults.causes.is_empty() {
            return in_service
                .map(|name| self.kept_in_service(lock, name))
                .transpose()
                .map(|_| None);
        }

        durable::reopen(&path);
        let kept = in_service.map(|name| self.kept_in_service(lock, name)).transpose()?.flatten();
        let found = faults.is_foreign.then(|| Snapshot::read(&path, &self.volume_limits()));
        if let Some(Err(refusal)) = &found {
            faults.causes.push(format!("no copy was kept: {}", refusal.detail));
        }
        let shown = Escaped::path(Path::new(folder));
        let cause = joined(faults.causes);
        let entry = |event| Entry {
            source: shown.clone(),
            name: name.clone(),
            reasons: vec![RULE.clone()],
            ..Entry::new(event).detail(cause.clone())
        };
        let mut quarantine = None;
        if let Some(Ok(found)) = &found {
            quarantine = lock.set_aside(&self.evidence(found, &cause)?, Some(found));
        }
        let tampered = Entry { quarantine, ..entry(Event::Tampered) };
        let done =
            |action| Ok(Some(Incident { name: shown.clone(), action, cause: cause.clone() }));
        let Some(serving) = serving else {
            lock.withdraw(folder, tampered, &[])?;
            return done(Action::Withdrawn);
        };

        lock.record(tampered)?;
        match kept.map(|(_, signed)| lock.republish(&signed, entry(Event::Repaired), &[])) {
            Some(Ok(())) => return done(Action::Repaired),
            Some(Err(error)) => {
                let error = Escaped::from(format!("{error:#}"));
                tracing::error!(skill = %shown, "cannot put it back: {error}");
            }
            None => {}
        }
        let damaged = lock.store()?.find(&serving.certificate)?;
        let ending = damaged.as_ref().map(|kept| Update::End(kept, Ending::Revoked));
        lock.withdraw(folder, entry(Event::Revoked), ending.as_slice())?;
        done(Action::Withdrawn)
    }

    /// Nameless, so that the operator cannot take it for the skill or for an update of it.
    fn evidence(&self, found: &Snapshot, cause: &Escaped) -> Result<Report> {
        let source = format!("certified/{}", found.name).into();
        let refusal = Err(Finding::new(RULE).because(cause));
        let refused = self.scanner.inspect_one(
            Arrival { source, snapshot: refusal },
            Origin::Local.into(),
            Scope::OneUnit,
        )?;
        Ok(Report { digest: Some(found.digest()), origin: None, ..refused.report() })
    }

    fn faults(&self, lock: &Lock, folder: &OsStr) -> Result<Faults> {
        let path = lock.layout().certified().join(folder);
        let problems = lock.check(folder, &self.volume_limits())?;
        let causes = match problems.is_empty() {
            true => durable::deviations(&path)?,
            false => problems.iter().map(ToString::to_string).collect(),
        };
        Ok(Faults { causes, is_foreign: problems.iter().any(brings_content) })
    }
}

struct Faults {
    causes: Vec<String>,
    /// It holds bytes that the vault has not seen, which someone may want to read.
    is_foreign: bool,
}

fn brings_content(problem: &Problem) -> bool {
    use Problem::{Missing, NotInService, OtherVersion, Removed, RunBit};
    !matches!(problem, Removed(_) | RunBit(_) | Missing | NotInService | OtherVersion)
}
