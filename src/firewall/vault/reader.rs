//! A vault that is open for reading. It has no key, takes no lock and writes nothing, so it works
//! on a read-only mount, and leaves a vault of an earlier format as it is.

use std::cell::Cell;

use anyhow::{Context, Result, anyhow, ensure};

use super::{Case, Ending, Kept, Layout, Ledger, ListKey, Listed, Packed, Period, Spell, Store};
use crate::audit::{Certificate, KeyHistory, KeyRecord, PublicKey};
use crate::scanner::policy::Ruling;
use crate::skill::{Digest, Limits, SkillName, Snapshot};

pub struct VaultReader {
    layout: Layout,
    /// `None` if there is no such file, which only the questions about the ledger itself mind.
    ledger: Option<Ledger>,
    has_records: Cell<bool>,
}

/// A version of a skill, and what became of it.
pub struct Version {
    pub kept: Kept,
    pub in_service: bool,
    /// Absent for one that is in service, or that a newer one replaced.
    pub ending: Option<Ending>,
}

impl VaultReader {
    pub fn open(layout: &Layout) -> Result<Self> {
        layout.require()?;
        let ledger = layout.ledger_file().exists().then(|| layout.ledger()).transpose()?;
        if let Some(behind) = layout.require_current().err().filter(|it| it.is::<super::Behind>()) {
            tracing::warn!("{behind}");
        }
        Ok(Self { layout: Layout::new(layout.root()), ledger, has_records: Cell::new(false) })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn ledger(&self) -> Result<&Ledger> {
        let missing = || format!("there is no ledger at {}", self.layout.ledger_file().display());
        self.ledger.as_ref().with_context(missing)
    }

    /// The ledger, ready for queries about endings, rulings and labels. Format 2 has those in files
    /// that only the vault's owner can read, so they are loaded only if they are asked for.
    fn records(&self) -> Result<&Ledger> {
        let ledger = self.ledger()?;
        if !self.has_records.get() {
            ledger.upgrade_in_memory(&self.layout)?;
            self.has_records.set(true);
        }
        Ok(ledger)
    }

    /// Every public key so far, and the one that is named to come next.
    pub fn keys(&self) -> Result<(KeyHistory, Option<KeyRecord>)> {
        match &self.ledger {
            Some(ledger) if ledger.is_started()? => Ok((ledger.keys()?, ledger.successor()?)),
            _ => Ok((KeyHistory::new(PublicKey::read(&self.layout.public_key())?), None)),
        }
    }

    pub fn ruling_on(&self, case: &Case) -> Result<Option<Ruling>> {
        case.report.digest.map_or(Ok(None), |digest| self.ruling_on_bytes(digest))
    }

    pub fn ruling_on_bytes(&self, digest: Digest) -> Result<Option<Ruling>> {
        if self.ledger.is_some() { self.records()?.ruling_on(digest) } else { Ok(None) }
    }

    pub fn listed(&self, key: ListKey) -> Result<Option<Listed>> {
        if self.ledger.is_some() { self.records()?.listed(key) } else { Ok(None) }
    }

    pub fn original_of(&self, certificate: &Certificate) -> Result<Packed> {
        let label = self.ledger.as_ref().map(|_| self.records()?.label(certificate));
        Ok(self.layout.original_of(certificate, label.transpose()?.flatten()))
    }

    /// Oldest first, and never empty.
    pub fn history(&self, name: &SkillName) -> Result<Vec<Version>> {
        Version::history(&self.store_with(name)?, self.records()?, name)
    }

    fn store_with(&self, name: &SkillName) -> Result<Store> {
        let store = Store::open(&self.layout.store_file())?;
        store.map_or_else(|| Store::of_kept_files(&self.layout, name), Ok)
    }

    /// Each version that was in service at some time in the period, by name.
    pub fn spells(&self, period: Period) -> Result<Vec<Spell>> {
        let mut spells = Spell::all(self.ledger()?)?;
        spells.retain(|spell| spell.overlaps(period));
        spells.sort_by(|one, other| one.name.cmp(&other.name));
        // 0.1.0 wrote the origin only in the certificate.
        for Spell { name, began, .. } in spells.iter_mut().filter(|it| it.began.origin.is_none()) {
            let versions = self.store_with(name)?.versions(name)?.into_iter();
            let mut provenances = versions.map(|kept| kept.certificate.provenance);
            began.origin =
                provenances.rfind(|it| Some(it.original) == began.original).map(|it| it.origin);
        }
        Ok(spells)
    }

    /// One that was never made is no fault: the next repair makes it from the volume.
    pub fn check_kept_copy(&self, certificate: &Certificate) -> Result<()> {
        let store = self.store_with(&certificate.name)?;
        store.find(certificate)?.map(|kept| store.require_folder(&kept)).transpose().map(drop)
    }

    /// The version's files as they were published. Those of the version in service are taken from
    /// the volume if its kept copy is missing or damaged.
    pub fn files(&self, version: &Version, limits: &Limits) -> Result<Snapshot> {
        let Version { kept, in_service, .. } = version;
        let copy = self.store_with(&kept.certificate.name).and_then(|it| it.require_folder(kept));
        match copy {
            Err(error) if *in_service => {
                self.layout.published_files(&kept.certificate, limits).map_err(|_| error)
            }
            copy => copy.map(Snapshot::without_certificate),
        }
    }
}

impl Layout {
    /// The skill's files on the volume, if they are those of this certificate.
    pub fn published_files(&self, certificate: &Certificate, limits: &Limits) -> Result<Snapshot> {
        let folder = self.certified().join(certificate.name.as_str());
        let files = Snapshot::read(&folder, &limits.for_published())
            .map_err(|refusal| anyhow!(refusal.detail))?
            .without_certificate();
        ensure!(files.digest() == certificate.digest, "it has just been replaced");
        Ok(files)
    }
}

impl Version {
    pub(in crate::firewall) fn history(
        store: &Store,
        ledger: &Ledger,
        name: &SkillName,
    ) -> Result<Vec<Self>> {
        let serving = ledger.serving(name)?.map(|serving| serving.certificate);
        let endings = ledger.endings(name)?;
        let mut all = store.versions(name)?;
        // Its copy is written after the commit, so a crash can leave the version in service without.
        if let Some(certificate) = &serving
            && !all.iter().any(|kept| kept.is_of(certificate))
        {
            all.push(store.next(certificate)?);
        }
        ensure!(!all.is_empty(), "the vault has kept no version of {name}");
        let version = |kept: Kept| {
            let in_service = serving.as_ref().is_some_and(|certificate| kept.is_of(certificate));
            let ending = endings.get(&kept.number).filter(|_| !in_service).map(|ended| ended.cause);
            Self { kept, in_service, ending }
        };
        Ok(all.into_iter().map(version).collect())
    }

    /// The one with this number in `history`.
    pub fn numbered(history: &[Self], number: u32) -> Result<&Self> {
        let found = history.iter().find(|it| it.kept.number == number);
        found.with_context(|| format!("there is no version {number}; `skills history` lists them"))
    }

    pub fn state(&self) -> String {
        let otherwise = if self.in_service { "in service" } else { "replaced" };
        self.ending.map_or(otherwise.into(), Ending::in_words)
    }
}
