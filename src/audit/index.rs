//! The signed list of what is in service. Most of a long list lies in a base that the index names
//! by digest, so that a publication signs only the changes since.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::checkpoint::now;
use super::{Certificate, Checkpoint, KeyHistory, Mark, Problem, PublicKey, Sealed, statement};
use crate::skill::{Digest, SkillName};

const PREDICATE_TYPE: &str = "urn:vault-skills:index:v1";
const BASE_VERSION: u32 = 1;
/// Near the square root of a large vault, which makes the least work for each publication.
const MOST_CHANGES: usize = 128;

/// The id of the certificate in service under each name.
pub type Listing = BTreeMap<SkillName, Digest>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Index {
    pub serial: u64,
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    pub base: Option<Digest>,
    /// These override the base. `None` takes a name out.
    skills: BTreeMap<SkillName, Option<Digest>>,
    /// What the marketplace lists. It is there from the first plugin on, since agents remember it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugins: Option<BTreeSet<SkillName>>,
    /// Only in the index that goes to a registry. The vault's own does not expire, since it may
    /// have no daemon to renew it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pushed: Option<Pushed>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pushed {
    pub expires: Timestamp,
    /// Absent if it lists all that is in service.
    pub group: Option<SkillName>,
    /// Signed, so that a host unpacks no byte that the vault did not pack.
    pub layers: BTreeMap<SkillName, Blob>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub digest: Digest,
    pub size: usize,
}

impl Blob {
    pub fn of(bytes: &[u8]) -> Self {
        Self { digest: Digest::of(bytes), size: bytes.len() }
    }
}

#[derive(Serialize, Deserialize)]
struct Base {
    version: u32,
    skills: Listing,
}

impl Index {
    pub fn empty(keys: KeyHistory) -> Self {
        let checkpoint = Checkpoint { ledger: Mark::start(), issued: now(), keys };
        let skills = BTreeMap::new();
        Self { serial: 0, checkpoint, base: None, skills, plugins: None, pushed: None }
    }

    /// The statement to sign for a registry, with only these of its skills.
    pub fn to_push(&self, skills: &Listing, pushed: Pushed) -> serde_json::Result<Vec<u8>> {
        let is_pushed = |name: &&SkillName| skills.contains_key(*name);
        let index = Self {
            serial: self.serial,
            // Finer than a second, since it alone orders two pushes of one serial.
            checkpoint: Checkpoint { issued: Timestamp::now(), ..self.checkpoint.clone() },
            base: None,
            skills: skills.iter().map(|(name, id)| (name.clone(), Some(*id))).collect(),
            plugins: self
                .plugins
                .as_ref()
                .map(|all| all.iter().filter(is_pushed).cloned().collect()),
            pushed: Some(pushed),
        };
        index.payload()
    }

    fn payload(&self) -> serde_json::Result<Vec<u8>> {
        statement::write(("ledger", self.checkpoint.ledger.hash), PREDICATE_TYPE, self)
    }

    pub fn serve(&mut self, certificate: &Certificate, id: Digest) {
        let name = &certificate.name;
        self.retire(name);
        self.skills.insert(name.clone(), Some(id));
        if certificate.provenance.plugin {
            self.plugins.get_or_insert_default().insert(name.clone());
        }
    }

    pub fn retire(&mut self, name: &SkillName) {
        if let Some(plugins) = &mut self.plugins {
            plugins.remove(name);
        }
        match self.base {
            Some(_) => self.skills.insert(name.clone(), None),
            None => self.skills.remove(name),
        };
    }

    pub fn is_long(&self) -> bool {
        self.skills.len() > MOST_CHANGES
    }

    /// Makes `skills` the whole list, and returns the file of the base that now holds it.
    pub fn rebase(&mut self, skills: Listing) -> serde_json::Result<Vec<u8>> {
        let base = serde_json::to_vec(&Base { version: BASE_VERSION, skills })?;
        self.base = Some(Digest::of(&base));
        self.skills.clear();
        Ok(base)
    }

    /// `base` is the file that `self.base` names.
    pub fn listing(&self, base: Option<&[u8]>) -> Result<Listing, Problem> {
        if base.map(Digest::of) != self.base {
            return Err(Problem::unreadable("its base is missing or was changed"));
        }
        let base = base.map(serde_json::from_slice::<Base>).transpose();
        let mut listing = match base.map_err(Problem::unreadable)? {
            Some(Base { version: ..=BASE_VERSION, skills }) => skills,
            Some(_) => return Err(Problem::unreadable("its base is from a newer release")),
            None => Listing::new(),
        };
        for (name, id) in &self.skills {
            match id {
                Some(id) => listing.insert(name.clone(), *id),
                None => listing.remove(name),
            };
        }
        Ok(listing)
    }

    /// Brings the index up to this place in the ledger, and gives the statement to sign.
    pub fn advance(&mut self, ledger: Mark, keys: KeyHistory) -> serde_json::Result<Vec<u8>> {
        self.checkpoint = Checkpoint { ledger, issued: now(), keys };
        self.payload()
    }

    /// Checks it against the key that it names. Whether to believe that key is up to the caller.
    pub fn open(file: &[u8]) -> Result<Self, Problem> {
        let sealed = Sealed::parse(file)?;
        let index: Self = statement::read(&sealed.payload, PREDICATE_TYPE)?;
        sealed.check(index.checkpoint.keys.current())?;
        Ok(index)
    }

    /// Passes if one who holds `anchor` can believe it today.
    pub fn accept(&self, anchor: &PublicKey) -> Result<(), Problem> {
        self.checkpoint.keys.accept(anchor)?;
        match &self.pushed {
            Some(Pushed { expires, .. }) if *expires <= Timestamp::now() => {
                Err(Problem::Expired(*expires))
            }
            _ => Ok(()),
        }
    }

    /// Passes if this is `earlier`, or could have come after it.
    pub fn follows(&self, earlier: &Self) -> Result<(), Problem> {
        let now = &self.checkpoint;
        let then = &earlier.checkpoint;
        let fault = if self.serial < earlier.serial {
            format!("its serial is {}, and was {}", self.serial, earlier.serial)
        } else if !now.keys.extends(&then.keys) {
            "its keys do not follow from those of the earlier index".into()
        } else if now.ledger.sequence < then.ledger.sequence
            || (self.serial == earlier.serial && now.ledger != then.ledger)
        {
            "its ledger does not follow from that of the earlier index".into()
        } else if self.serial == earlier.serial && self.pushed.is_some() && now.issued < then.issued
        {
            format!("it was pushed at {}, and the earlier index at {}", now.issued, then.issued)
        } else {
            return Ok(());
        };
        Err(Problem::RolledBack(fault))
    }
}
