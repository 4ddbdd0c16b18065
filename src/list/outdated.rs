//! Comparing the lock with what each source has today. Nothing is written, and no wait begins.

use anyhow::Result;

use super::file::List;
use super::lock::{Lock, Locked};
use super::outcome::{Outcome, State, Tell};
use super::upstream::{Upstream, unit_in};
use crate::firewall::vault::VaultReader;
use crate::sources::Pin;

pub fn outdated(
    list: &List,
    upstream: &Upstream,
    vault: Option<&VaultReader>,
    tell: Tell,
) -> Result<()> {
    let lock = Lock::of(list)?;
    for items in list.items_by_source() {
        let source = items[0].source.as_str();
        let latest = upstream.offer(list, source, Pin::default(), &items)?;
        for item in &items {
            let locked = lock.get(item);
            let state = match unit_in(&latest, item) {
                Err(state) => state,
                Ok(unit) if locked.is_some_and(|it| it.digest == unit.digest) => State::Unchanged,
                Ok(unit) => {
                    let listed =
                        vault.map(|it| it.listed(lock.key(&item.name))).transpose()?.flatten();
                    let seen =
                        listed.and_then(|it| it.update).filter(|it| it.digest == unit.digest);
                    State::Outdated {
                        locked: locked.map(|it| it.in_brief().into()),
                        update: Locked::new(item, &unit.offer.origin, unit.digest)
                            .in_brief()
                            .into(),
                        until: seen.map(|it| item.wait.after(it.time)),
                    }
                }
            };
            tell(Outcome { name: Some(item.name.clone()), source: source.into(), state })?;
        }
        let mut skills = latest.map(|it| it.skills).unwrap_or_default();
        skills.retain(|skill| items.iter().all(|it| it.skill != *skill));
        if !skills.is_empty() {
            tell(Outcome {
                name: None,
                source: source.into(),
                state: State::AlsoOffered { skills },
            })?;
        }
    }
    Ok(())
}
