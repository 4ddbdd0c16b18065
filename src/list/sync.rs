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
use crate::firewall::Firewall;
use crate::firewall::vault::Sighting;
use crate::scanner::Judged;
use crate::scanner::policy::Verdict;
use crate::skill::{Escaped, Origin, SkillName};
use crate::sources::{Failure, Pin};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Updates {
    /// Only what the lock has.
    None,
    AfterTheWait,
    Now,
}

pub struct Sync<'a> {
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

impl<'a> Sync<'a> {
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
        // What takes a skill out comes first, and needs no network.
        for name in self.firewall.listed_by(&self.lock.list)? {
            self.withdraw_what_is_no_longer_approved(&name)?;
            if self.list.item(&name).is_none()
                && self.firewall.unlist(&name, "no longer in the list")?
            {
                self.say_of(&name, State::Removed)?;
            }
        }
        self.firewall.vault().follow_groups(self.list.groups())?;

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
        let locked = self.lock.get(item).map(|it| it.digest);
        let serving = self.firewall.certificate_in_service(&item.name)?.map(|it| it.provenance);
        let unit = unit_in(latest, item);
        let newest = unit.as_ref().ok().map(|it| it.digest);
        let served = serving.as_ref().map(|it| it.original);
        let is_known = newest.is_some() && [locked, served].contains(&newest);

        if let Some(locked) = locked.filter(|&it| !is_known && Some(it) != served) {
            match serving.filter(|it| {
                self.lock.get(item).is_some_and(|lock| lock.origin == it.origin.address())
            }) {
                // An update was approved by hand since the lock was written.
                Some(ahead) if self.firewall.replaced_version(&item.name, locked)?.is_some() => {
                    self.lock.set(item, &ahead.origin, ahead.original);
                }
                _ => self.put_locked(item)?,
            }
        }
        let unit = match unit {
            Ok(unit) => unit,
            Err(state) => {
                if matches!(state, State::Gone { .. }) {
                    self.firewall.change_listed(&item.name, |it| it.update = None)?;
                }
                return self.say(item, state).map(|()| None);
            }
        };

        let is_new = served.is_none() && !self.lock.skills.contains_key(&item.name);
        if is_known || is_new {
            self.firewall.change_listed(&item.name, |it| it.update = None)?;
        } else if let Some(until) = self.wait_for(item, &unit)? {
            let update = Locked::new(item, &unit.offer.origin, unit.digest).in_brief().into();
            return self.say(item, State::Waiting { update, until }).map(|()| None);
        }
        let verdict = self.put(item, &unit)?;
        // A new skill that is held is locked too, so that an approval is of what will be installed.
        if verdict.is_success() || (is_new && verdict != Verdict::Blocked) {
            self.lock.set(item, &unit.offer.origin, unit.digest);
        }
        Ok(Some(verdict))
    }

    /// When the update's wait ends, if that is still to come.
    fn wait_for(&self, item: &Item, unit: &Unit) -> Result<Option<Timestamp>> {
        if unit.offer.origin == Origin::Local {
            return Ok(None);
        }
        let earlier =
            self.firewall.listed(&item.name)?.update.filter(|it| it.digest == unit.digest);
        let seen = earlier.unwrap_or(Sighting { digest: unit.digest, time: Timestamp::now() });
        self.firewall.change_listed(&item.name, |it| it.update = Some(seen))?;
        let until = item.wait.after(seen.time);
        Ok((self.updates != Updates::Now && until > Timestamp::now()).then_some(until))
    }

    fn put_locked(&mut self, item: &Item) -> Result<()> {
        let locked = self.lock.get(item).context("the lock does not have it")?.clone();
        self.claim(item, &locked.origin)?;
        if self.firewall.serves(&item.name, locked.digest)? {
            return self.say(item, State::Unchanged);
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
        self.claim(item, &unit.offer.origin.address())?;
        if self.firewall.serves(&item.name, unit.digest)? {
            return self.say(item, State::Unchanged).map(|()| Verdict::Certified);
        }
        // Only the lock takes a vault back. An old version that a source offers anew is held.
        if self.updates == Updates::None
            && let Some(number) = self.firewall.replaced_version(&item.name, unit.digest)?
            && let Ok(Judged::Passed(version)) =
                self.firewall.roll_back(&item.name, Some(number), "the lock has it")
        {
            return self.say(item, State::RolledBack { version }).map(|()| Verdict::Certified);
        }
        self.certify(item, unit)
    }

    /// Before the skill goes in, so that no crash leaves one that the list cannot take out.
    fn claim(&self, item: &Item, origin: &str) -> Result<()> {
        self.firewall.change_listed(&item.name, |listed| {
            listed.list.clone_from(&self.lock.list);
            listed.origins.insert(origin.into());
        })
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
