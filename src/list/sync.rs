//! Making a vault match a list.
//!
//! The locked version of a skill goes in first, so that an update is compared with it on a new
//! vault too. An update is taken only if its source has offered it throughout the wait: one that
//! is withdrawn never arrives, though git would still serve its commit.

use std::fs;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::file::{Item, List};
use super::lock::{Lock, Locked};
use super::outcome::{Outcome, State, Tell};
use super::upstream::{Offer, Unit, Upstream, unit_in};
use crate::firewall::vault::{Listed, Sighting};
use crate::firewall::{Action, Firewall, Incident};
use crate::scanner::Judged;
use crate::scanner::policy::Verdict;
use crate::skill::{Digest, Escaped, Origin, SkillName};
use crate::sources::{Failure, Pin};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Updates {
    /// Only what the lock has.
    None,
    AfterTheWait,
    Now,
}

pub struct Syncer<'a> {
    pub(super) firewall: &'a Firewall,
    pub(super) upstream: &'a Upstream<'a>,
    pub(super) list: List,
    pub(super) lock: Lock,
    updates: Updates,
    /// `add` applies none, since it may be run in someone else's checkout.
    pub(super) applies_approvals: bool,
    tell: Tell<'a>,
    /// The last download of a locked commit, with its source.
    pinned: Option<(String, Pin, Result<Offer, Failure>)>,
    /// Two commands on one list take turns.
    _turn: fs::File,
}

impl<'a> Syncer<'a> {
    pub fn new(
        firewall: &'a Firewall,
        upstream: &'a Upstream<'a>,
        list: &List,
        updates: Updates,
        tell: Tell<'a>,
    ) -> Result<Self> {
        let turn = fs::File::open(list.folder()).and_then(|it| it.lock().map(|()| it));
        let turn = turn.with_context(|| format!("cannot open {}", list.folder().display()))?;
        // Another command may have changed it while this one waited.
        let list = List::read_or_start(list.path())?;
        let lock = Lock::of(&list)?;
        let (applies_approvals, pinned) = (false, None);
        Ok(Self {
            firewall,
            upstream,
            list,
            lock,
            updates,
            applies_approvals,
            tell,
            pinned,
            _turn: turn,
        })
    }

    pub fn run(mut self) -> Result<()> {
        if self.updates == Updates::None && !self.lock_fits_the_list()? {
            return Ok(());
        }
        self.applies_approvals = true;
        self.take_out_what_must_go()?;
        for (reference, group) in
            self.firewall.vault().follow_groups(&self.lock.list, self.list.groups())?
        {
            let cause = format!(
                "the daemon pushes the group {group} there, which the list no longer has; put it \
                 back, or run `push --stop`"
            );
            self.say_of_source(
                None,
                &reference.to_string(),
                State::Failed { cause: cause.into() },
            )?;
        }

        for items in self.list.items_by_source() {
            if self.updates == Updates::None {
                items.iter().try_for_each(|item| self.put_locked(item))?;
                continue;
            }
            let latest =
                self.upstream.offer(&self.list, &items[0].source, Pin::default(), &items)?;
            for item in &items {
                self.follow(item, &latest)?;
            }
        }
        for name in self.firewall.names_in_service()? {
            if self.list.item(&name).is_none() {
                self.say_of(&name, State::NotListed)?;
            }
        }
        if self.updates == Updates::None {
            return Ok(());
        }
        self.lock.skills.retain(|name, _| self.list.item(name).is_some());
        self.lock.save(&self.list)
    }

    /// This comes first, and needs no network.
    fn take_out_what_must_go(&mut self) -> Result<()> {
        for name in self.firewall.listed_by(&self.lock.list)? {
            self.withdraw_what_is_no_longer_approved(&name)?;
            if self.list.item(&name).is_none()
                && self.firewall.unlist(self.lock.key(&name), "no longer in the list")?
            {
                self.say_of(&name, State::Removed)?;
            }
        }
        // There may be no daemon to follow a change of the policy.
        let stale = self.firewall.stale_among(self.firewall.listed_by(&self.lock.list)?)?;
        for Incident { name, action, cause } in self.firewall.recheck_skills(&stale)? {
            let name = SkillName::slug(name.as_str()).filter(|_| action == Action::Revoked);
            name.map(|name| self.say_of(&name, State::Revoked { cause })).transpose()?;
        }
        Ok(())
    }

    fn lock_fits_the_list(&mut self) -> Result<bool> {
        let items = self.list.items_by_source().concat();
        let lacking = items.into_iter().filter(|it| self.lock.get(it).is_none());
        let lacking = lacking.map(|it| (it.name, "the lock does not have it from this source"));
        let extra = self.lock.skills.keys().filter(|it| self.list.item(it).is_none());
        let extra = extra.map(|it| (it.clone(), "the lock has it, and the list does not"));
        let faults: Vec<_> = lacking.chain(extra).collect();
        for (name, fault) in &faults {
            let cause = format!("{fault}. Nothing was changed; run `sync` without --locked").into();
            self.say_of(name, State::Failed { cause })?;
        }
        Ok(faults.is_empty())
    }

    /// Brings one skill up to what its source has today. Gives the verdict on that, if it got one.
    pub(super) fn follow(
        &mut self,
        item: &Item,
        latest: &Result<Offer, Failure>,
    ) -> Result<Option<Verdict>> {
        let unit = unit_in(latest, item);
        let newest = unit.as_ref().ok().map(|it| it.digest);
        let base = self.base_for(item, newest)?;
        let unit = match unit {
            Ok(unit) => unit,
            Err(state) => {
                if matches!(state, State::Gone { .. }) {
                    self.note(item, |it| it.update = None)?;
                }
                return self.say(item, state).map(|()| None);
            }
        };

        if base.is_none_or(|base| base == unit.digest) {
            self.note(item, |it| it.update = None)?;
        } else if let Some(until) = self.wait_for(item, &unit)? {
            let update = Locked::new(item, &unit.offer.origin, unit.digest).in_brief().into();
            let in_service = self.firewall.certificate_in_service(&item.name)?.is_some();
            return self.say(item, State::Waiting { update, until, in_service }).map(|()| None);
        }
        let verdict = self.put(item, &unit)?;
        // A new skill that is held is locked too, so that an approval is of what will be installed.
        if verdict.is_success() || (base.is_none() && verdict != Verdict::Blocked) {
            self.lock.set(item, &unit.offer.origin, unit.digest);
        }
        Ok(Some(verdict))
    }

    /// The original that anything else is an update of: the one in service, or else the locked one,
    /// which is put in first. `None` for a new skill. `newest` is what its source has today.
    fn base_for(&mut self, item: &Item, newest: Option<Digest>) -> Result<Option<Digest>> {
        let serving = self.firewall.certificate_in_service(&item.name)?.map(|it| it.provenance);
        match (serving, self.lock.get(item).cloned()) {
            (Some(serving), Some(locked)) => {
                // An update was approved by hand, or the lock of an earlier sync was not kept.
                if locked.origin == serving.origin.address()
                    && self.firewall.replaced_version(&item.name, locked.digest)?.is_some()
                {
                    self.lock.set(item, &serving.origin, serving.original);
                    self.say(item, State::Relocked)?;
                }
                Ok(Some(serving.original))
            }
            (Some(serving), None) => Ok(Some(serving.original)),
            (None, Some(locked)) => {
                let keeps_old_versions = locked.pin() != Pin::default();
                if keeps_old_versions && newest != Some(locked.digest) {
                    self.put_locked(item)?;
                }
                Ok(Some(locked.digest))
            }
            (None, None) => Ok(None),
        }
    }

    /// When the update's wait ends, if that is still to come.
    fn wait_for(&mut self, item: &Item, unit: &Unit) -> Result<Option<Timestamp>> {
        if unit.offer.origin == Origin::Local {
            return Ok(None);
        }
        let earlier = self
            .firewall
            .listed(self.lock.key(&item.name))?
            .update
            .filter(|it| it.digest == unit.digest);
        let seen = earlier.unwrap_or(Sighting { digest: unit.digest, time: Timestamp::now() });
        self.note(item, |it| it.update = Some(seen))?;
        let until = item.wait.after(seen.time);
        Ok((self.updates != Updates::Now && until > Timestamp::now()).then_some(until))
    }

    fn put_locked(&mut self, item: &Item) -> Result<()> {
        let locked = self.lock.get(item).context("the lock does not have it")?.clone();
        if self.keeps(item, locked.digest)? {
            return Ok(());
        }
        let pinned = match self.pinned.take() {
            Some(last) if (&last.0, &last.1) == (&item.source, &locked.pin()) => last,
            _ => {
                let mut items = self.list.items_by_source().concat();
                items.retain(|it| {
                    it.source == item.source
                        && self.lock.get(it).is_some_and(|it| it.pin() == locked.pin())
                });
                let offer = self.upstream.offer(&self.list, &item.source, locked.pin(), &items)?;
                (item.source.clone(), locked.pin(), offer)
            }
        };
        match unit_in(&pinned.2, item) {
            Ok(unit) if unit.digest == locked.digest => self.put(item, &unit).map(drop),
            Ok(unit) => {
                let (now, then) = (unit.digest.short(), locked.digest.short());
                let cause = format!("its files are not those of the lock: {now}, and not {then}");
                self.say(item, State::Failed { cause: cause.into() })
            }
            Err(state) => self.say(item, state),
        }?;
        self.pinned = Some(pinned);
        Ok(())
    }

    fn put(&mut self, item: &Item, unit: &Unit) -> Result<Verdict> {
        if self.keeps(item, unit.digest)? {
            return Ok(Verdict::Certified);
        }
        // Before the skill goes in, so that no crash leaves one that the list cannot take out.
        self.note(item, |it| {
            _ = it.claims.insert(Listed::claim_on(&unit.offer.origin, unit.digest))
        })?;
        // Only the lock takes a vault back. An old version that a source offers anew is held.
        if self.updates == Updates::None
            && let Some(number) = self.firewall.replaced_version(&item.name, unit.digest)?
            && let Ok(Judged::Passed(version)) = self.firewall.return_to_locked(&item.name, number)
        {
            return self.say(item, State::RolledBack { version }).map(|()| Verdict::Certified);
        }
        self.certify(item, unit)
    }

    /// Whether this original is in service already. If so, it is the list's from now on.
    fn keeps(&mut self, item: &Item, original: Digest) -> Result<bool> {
        let Some(origin) = self.firewall.serves(&item.name, original)? else { return Ok(false) };
        self.note(item, |it| _ = it.claims.insert(Listed::claim_on(&origin, original)))?;
        self.say(item, State::Unchanged).map(|()| true)
    }

    /// Changes what the vault remembers of the skill.
    pub(super) fn note(&mut self, item: &Item, change: impl FnOnce(&mut Listed)) -> Result<()> {
        // The vault knows the list by the id in its lock.
        if !self.lock.is_saved {
            self.lock.save(&self.list)?;
        }
        self.firewall.change_listed(self.lock.key(&item.name), change)
    }

    pub(super) fn say(&mut self, item: &Item, state: State) -> Result<()> {
        self.say_of_source(Some(&item.name), &item.source, state)
    }

    pub(super) fn say_of(&mut self, name: &SkillName, state: State) -> Result<()> {
        let source = self.list.item(name).map(|it| it.source).unwrap_or_default();
        self.say_of_source(Some(name), &source, state)
    }

    pub(super) fn say_of_source(
        &mut self,
        name: Option<&SkillName>,
        source: &str,
        state: State,
    ) -> Result<()> {
        (self.tell)(Outcome { name: name.cloned(), source: Escaped::new(source), state })
    }
}
