//! Sending what is in service to a registry, under an index that expires.
//!
//! Layers are uploaded without the vault lock, and the tag moves only once all of them are there.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use serde::Serialize;

use super::destinations::Followed;
use super::{Destination, Entry, Event, Vault, lock_file};
use crate::audit::{self, Blob, Index, KeyHistory, Listing, Pushed};
use crate::oci::{Access, Registry, TRANSFERS_AT_ONCE, layer};
use crate::scanner::on_threads;
use crate::skill::{Digest, Limits, SkillName, Snapshot};

/// A skill that is replaced while it is being read costs another round.
const ROUNDS: usize = 5;

pub struct Push<'a> {
    pub destination: &'a Destination,
    pub limits: Limits,
    /// For one request.
    pub timeout: Duration,
}

#[derive(Serialize)]
pub struct PushSummary {
    pub serial: u64,
    pub expires: Timestamp,
    pub manifest: Digest,
    pub skills: Vec<SkillName>,
    /// How many the tag did not have yet.
    pub changed: usize,
    /// Members of the group that are not in service.
    pub lacking: Vec<SkillName>,
}

/// The layer of each certificate that the registry has, by the certificate's id.
type Layers = HashMap<Digest, Blob>;

impl Vault {
    /// With `follow`, the daemon pushes there from now on, after each change and before the index
    /// expires. Without, it no longer does.
    pub fn push(&self, push: &Push, follow: bool) -> Result<PushSummary> {
        let _turn = self.wait_for_other_pushes()?;
        let summary = self.send(push)?;
        let entry = entry_for(push, &summary).by_operator("");
        self.change_destinations(Some(entry), |followed| {
            followed.retain(|it| it.destination.reference != push.destination.reference);
            followed.extend(follow.then(|| Followed {
                destination: push.destination.clone(),
                serial: Some(summary.serial),
                time: Timestamp::now(),
            }));
        })?;
        Ok(summary)
    }

    /// The daemon's push. `None` if a command has just changed the destination, or pushed there.
    pub(in crate::firewall) fn renew(&self, push: &Push) -> Result<Option<PushSummary>> {
        let _turn = self.wait_for_other_pushes()?;
        if !self.due_destinations()?.is_some_and(|due| due.contains(push.destination)) {
            return Ok(None);
        }
        let summary = self.send(push)?;
        self.change_destinations(Some(entry_for(push, &summary)), |followed| {
            // If its group has changed meanwhile, it stays due.
            for it in followed.iter_mut().filter(|it| it.destination == *push.destination) {
                (it.serial, it.time) = (Some(summary.serial), Timestamp::now());
            }
        })?;
        Ok(Some(summary))
    }

    /// Or an older index could land after a newer one.
    fn wait_for_other_pushes(&self) -> Result<std::fs::File> {
        let file = lock_file(&self.layout, "push.lock")?;
        file.lock().context("cannot wait for another push")?;
        Ok(file)
    }

    fn send(&self, push: &Push) -> Result<PushSummary> {
        let registry = Registry::connect(&push.destination.reference, Access::Push, push.timeout)?;
        // Whatever else is under the tag is replaced. A fault of the registry shows again below.
        let theirs = registry.index_file().ok().and_then(|file| Index::open(&file).ok());
        let Some(theirs) = theirs else { return self.send_beside(&registry, push, None) };
        check_may_replace(&theirs, &self.in_service()?.0, push.destination)?;
        // The registry may have lost a layer that it once had.
        self.send_beside(&registry, push, Some(&theirs))
            .or_else(|_| self.send_beside(&registry, push, None))
    }

    /// Takes it that the registry has the layers of `theirs`.
    fn send_beside(
        &self,
        registry: &Registry,
        push: &Push,
        theirs: Option<&Index>,
    ) -> Result<PushSummary> {
        let Destination { group, lifetime, .. } = push.destination;
        let mut layers = Layers::new();
        let mut layers_keys = None;
        let mut failure = anyhow!("the signing key keeps changing");
        for _ in 0..ROUNDS {
            let (index, mut listing) = self.in_service()?;
            listing.retain(|name, _| group.as_ref().is_none_or(|it| it.members.contains(name)));
            let keys = &index.checkpoint.keys;
            let known = theirs.map(|it| layers_of(it, keys)).unwrap_or_default();
            // A layer has a signature in it, whose key may have been revoked since.
            if layers_keys.replace(keys.clone()).as_ref() != Some(keys) {
                layers.clone_from(&known);
            }
            if let Some(fault) = self.upload(registry, &listing, keys, &push.limits, &mut layers)? {
                failure = fault;
                continue;
            }
            let key = self.key();
            if key.public() != *keys.current() {
                continue;
            }

            let expires = lifetime.after(Timestamp::now());
            let pushed = Pushed {
                expires,
                group: group.as_ref().map(|it| it.name.clone()),
                layers: listing.iter().map(|(name, id)| (name.clone(), layers[id])).collect(),
            };
            let manifest = registry.tag(key.seal(&index.to_push(&listing, pushed)?)?)?.digest;
            let members = group.iter().flat_map(|it| &it.members);
            return Ok(PushSummary {
                serial: index.serial,
                expires,
                manifest,
                changed: listing.values().filter(|id| !known.contains_key(*id)).count(),
                lacking: members.filter(|it| !listing.contains_key(*it)).cloned().collect(),
                skills: listing.into_keys().collect(),
            });
        }
        Err(failure)
    }

    fn in_service(&self) -> Result<(Index, Listing)> {
        let lock = self.lock()?;
        self.layout.require_current_in(&lock.ledger)?;
        Ok((lock.ledger.index()?.context("the vault has no index")?, lock.ledger.in_service()?))
    }

    /// Adds to `layers` each skill that it lacks. Gives the fault of one that is not as listed.
    fn upload(
        &self,
        registry: &Registry,
        listing: &Listing,
        keys: &KeyHistory,
        limits: &Limits,
        layers: &mut Layers,
    ) -> Result<Option<anyhow::Error>> {
        let lacking = Vec::from_iter(listing.iter().filter(|(_, id)| !layers.contains_key(*id)));
        let upload = |&(name, id): &(&SkillName, &Digest)| {
            Ok(match self.packed(name, *id, keys, limits) {
                Ok(bytes) => Ok((*id, registry.upload(bytes)?)),
                Err(fault) => Err(fault.context(format!("{name} needs `skills recheck`"))),
            })
        };
        let mut fault = None;
        on_threads(TRANSFERS_AT_ONCE, &lacking, upload, |uploaded| {
            match uploaded {
                Ok((id, blob)) => _ = layers.insert(id, blob),
                Err(error) => fault = Some(error),
            }
            Ok(())
        })?;
        Ok(fault)
    }

    fn packed(
        &self,
        name: &SkillName,
        id: Digest,
        keys: &KeyHistory,
        limits: &Limits,
    ) -> Result<Vec<u8>> {
        let path = self.layout.certified().join(name.as_str());
        let folder =
            Snapshot::read(&path, &limits.for_published()).map_err(|it| anyhow!(it.detail))?;
        audit::check_listed(Some(audit::verify_with(&folder, keys)), Some(id))
            .map_err(|problems| anyhow!("{}", problems[0]))?;
        Ok(layer::pack(name, &folder.into_tree()?)?)
    }
}

/// Refuses to replace an index of this vault's with one that hosts would not take after it.
fn check_may_replace(theirs: &Index, ours: &Index, destination: &Destination) -> Result<()> {
    let signer = ours.checkpoint.keys.get(theirs.checkpoint.keys.current().id());
    if signer.is_none_or(|it| it.revoked.is_some()) {
        return Ok(());
    }
    ensure!(
        theirs.serial <= ours.serial,
        "it has this vault's serial {}, and the vault is at {}, so hosts would refuse the push. \
         If the vault was restored, push to a new tag",
        theirs.serial,
        ours.serial
    );
    let group = theirs.pushed.as_ref().and_then(|it| it.group.as_ref());
    let flag = group.map_or("without --group".into(), |it| format!("with --group {it}"));
    let is_the_same = group == destination.group.as_ref().map(|it| &it.name);
    ensure!(is_the_same, "it was pushed {flag}; do that again, or push to another tag");
    Ok(())
}

/// Those of an index that this vault signed, if its keys are as they were.
fn layers_of(theirs: &Index, keys: &KeyHistory) -> Layers {
    let listing = theirs.listing(None).unwrap_or_default();
    let layers =
        theirs.pushed.iter().filter(|_| theirs.checkpoint.keys == *keys).flat_map(|it| &it.layers);
    layers.filter_map(|(name, blob)| Some((*listing.get(name)?, *blob))).collect()
}

fn entry_for(push: &Push, PushSummary { serial, expires, skills, .. }: &PushSummary) -> Entry {
    let detail = format!("serial {serial}, {} skills, valid until {expires:.0}", skills.len());
    let source = push.destination.reference.to_string().into();
    Entry { source, ..Entry::new(Event::Pushed).detail(detail) }
}
