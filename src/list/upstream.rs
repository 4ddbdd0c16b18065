//! What a source offers: downloaded or read, and then divided by a worker.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::file::{Item, List};
use super::outcome::State;
use crate::sandbox::tasks::{Chosen, Wanted};
use crate::scanner::{Arrival, DropOrigin, RecordedOrigin, Scanner};
use crate::skill::{
    Digest, Entry, LeftOut, LeftOutCause, Listing, Origin, Scope, SkillName, Snapshot,
};
use crate::sources::relay::Relay;
use crate::sources::{Failure, Pin, Request, Sources};

/// They differ between two checkouts of one commit, and no rebuild keeps them.
const MADE_ON_THIS_MACHINE: [&[u8]; 3] = [b".git", b"__pycache__", b".DS_Store"];

pub enum Downloader {
    Direct(Box<Sources>),
    Relayed(Relay),
}

pub struct Upstream<'a> {
    scanner: &'a Scanner,
    vault: Option<PathBuf>,
    /// A list of local skills needs neither a network nor a CA.
    connect: Box<dyn Fn() -> Result<Downloader> + 'a>,
    downloader: OnceCell<Downloader>,
}

pub struct Offer {
    pub origin: Origin,
    /// Of the whole source.
    digest: Digest,
    units: BTreeMap<SkillName, Snapshot>,
    pub skills: Vec<SkillName>,
    pub left_out: Vec<LeftOut>,
}

/// One skill of an offer.
pub struct Unit<'a> {
    pub offer: &'a Offer,
    pub digest: Digest,
    files: &'a Snapshot,
}

impl<'a> Upstream<'a> {
    pub fn new(
        scanner: &'a Scanner,
        vault: Option<&Path>,
        connect: impl Fn() -> Result<Downloader> + 'a,
    ) -> Self {
        let vault = vault.map(Path::to_owned);
        Self { scanner, vault, connect: Box::new(connect), downloader: OnceCell::new() }
    }

    /// The inner error is the source's fault, and the outer this machine's.
    pub(super) fn offer(
        &self,
        list: &List,
        source: &str,
        pin: Pin,
        items: &[Item],
    ) -> Result<Result<Offer, Failure>> {
        let wanted: Vec<Wanted> = items.iter().map(Item::wanted).collect();
        let got = if is_local(source) {
            self.read(list, source).map(|(drops, left_out)| (Origin::Local, drops, left_out))
        } else {
            let skills = wanted.iter().map(|it| it.skill.clone()).collect();
            let downloaded = self.download(&Request { source: source.into(), pin, skills })?;
            downloaded
                .map(|(listing, files)| (Origin::Fetched(listing.into()), vec![files], vec![]))
        };
        let (origin, drops, left_out) = match got {
            Ok(got) => got,
            Err(failure) => return Ok(Err(failure)),
        };

        let digest = Digest::of_parts(drops.iter().map(|it| it.digest().to_string()));
        let mut offer =
            Offer { origin, digest, units: BTreeMap::new(), skills: Vec::new(), left_out };
        for drop in drops {
            match self.scanner.choose(drop, &wanted)? {
                Ok(Chosen { units, offered, left_out }) => {
                    units
                        .into_iter()
                        .for_each(|(name, it)| _ = offer.units.entry(name).or_insert(it));
                    offer.skills.extend(offered);
                    offer.left_out.extend(left_out);
                }
                Err(refusal) => return Ok(Err(refusal.into())),
            }
        }
        Ok(Ok(offer))
    }

    fn download(&self, request: &Request) -> Result<Result<(Listing, Snapshot), Failure>> {
        let downloader = match self.downloader.get() {
            Some(downloader) => downloader,
            None => (self.connect)().map(|it| self.downloader.get_or_init(|| it))?,
        };
        match downloader {
            Downloader::Direct(sources) => {
                Ok(sources.fetch_listed(request, &self.scanner.unpacker(Scope::Packages)))
            }
            Downloader::Relayed(relay) => relay.fetch(request),
        }
    }

    fn read(&self, list: &List, source: &str) -> Result<(Vec<Snapshot>, Vec<LeftOut>), Failure> {
        let path = list.folder().join(source).canonicalize();
        let path = path.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => Failure::gone("there is no such file or folder"),
            _ => Failure::because(error),
        })?;
        let lies_within = |other: &Path| other.canonicalize().is_ok_and(|it| it.starts_with(&path));
        // A skill cannot vouch for itself.
        if lies_within(list.folder()) || lies_within(list.path()) {
            return Err(Failure::because(
                "the list lies inside it; name a folder below the list, or give --list",
            ));
        }
        if self.vault.as_deref().is_some_and(lies_within) {
            return Err(Failure::because("the vault lies inside it"));
        }

        let (mut drops, mut left_out) = (Vec::new(), Vec::new());
        for (Arrival { snapshot, .. }, unread) in self.scanner.read_drops(&path) {
            let mut drop = snapshot?;
            left_out.extend(unread);
            for entry in drop.entries.extract_if(.., |entry| made_here(entry).is_some()) {
                let path = made_here(&entry).unwrap_or_default().into();
                left_out.push(LeftOut { path, cause: LeftOutCause::OfATool });
            }
            drops.push(drop);
        }
        left_out.dedup();
        Ok((drops, left_out))
    }
}

/// The start of its path, up to the first part that a tool made.
fn made_here(entry: &Entry) -> Option<String> {
    let parts: Vec<&[u8]> = entry.path.split(|&byte| byte == b'/').collect();
    let last = parts.iter().position(|part| MADE_ON_THIS_MACHINE.contains(part))?;
    Some(String::from_utf8_lossy(&parts[..=last].join(&b'/')).into_owned())
}

pub fn is_local(source: &str) -> bool {
    matches!(source.split('/').next(), Some("" | "." | ".."))
}

/// The item's files in what its source offered, or else why there are none.
pub fn unit_in<'a>(offer: &'a Result<Offer, Failure>, item: &Item) -> Result<Unit<'a>, State> {
    let offer = offer.as_ref().map_err(state_of)?;
    let gone = || State::Gone { cause: format!("it has no skill called {}", item.skill).into() };
    let files = offer.units.get(&item.name).ok_or_else(gone)?;
    Ok(Unit { offer, digest: files.digest(), files })
}

fn state_of(failure: &Failure) -> State {
    let cause = failure.to_string().into();
    if failure.is_gone { State::Gone { cause } } else { State::Failed { cause } }
}

impl Unit<'_> {
    pub fn as_a_drop(&self, item: &Item) -> (Arrival, DropOrigin) {
        let drop =
            Arrival { source: item.source.as_str().into(), snapshot: Ok(self.files.clone()) };
        let origin = RecordedOrigin::Known(self.offer.origin.clone());
        (drop, DropOrigin { origin, collection: Some(self.offer.digest) })
    }
}
