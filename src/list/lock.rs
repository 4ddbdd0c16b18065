//! `skills.lock`: which bytes each skill of the list is. It has no times, and nothing of one vault,
//! so that every machine writes the same file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::file::{self, Item, List};
use crate::firewall::vault::ListKey;
use crate::skill::{Digest, Origin, Plain, SkillName, saved_text};
use crate::sources::Pin;

const VERSION: u32 = 1;
const HEADING: &str = "# Written by vault-skills. Commit it beside the list, and do not edit it.\n";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    version: u32,
    /// Tells this list from others that share a vault, wherever it is checked out.
    pub list: String,
    #[serde(default)]
    pub skills: BTreeMap<SkillName, Locked>,
    #[serde(skip)]
    pub is_saved: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Locked {
    /// As the list had it. Only the list says where to download from.
    source: String,
    skill: Option<SkillName>,
    /// Whatever the version or commit.
    pub origin: String,
    commit: Option<Plain>,
    version: Option<Plain>,
    /// Of the original. That of the rebuild depends on the release and the model.
    pub digest: Digest,
}

impl Locked {
    pub fn new(item: &Item, origin: &Origin, digest: Digest) -> Self {
        let Pin { commit, version } = match origin {
            Origin::Local => Pin::default(),
            Origin::Fetched(it) => Pin { commit: it.commit.clone(), version: it.version.clone() },
        };
        let skill = Some(item.skill.clone()).filter(|it| *it != item.name);
        Self {
            source: item.source.clone(),
            skill,
            origin: origin.address(),
            commit,
            version,
            digest,
        }
    }

    pub fn pin(&self) -> Pin {
        Pin { commit: self.commit.clone(), version: self.version.clone() }
    }

    /// Its version, or else the start of its commit or its digest.
    pub fn in_brief(&self) -> String {
        let commit = self.commit.as_ref().map(|it| it.as_str().chars().take(12).collect());
        self.version
            .as_ref()
            .map(Plain::to_string)
            .or(commit)
            .unwrap_or_else(|| self.digest.short())
    }
}

impl Lock {
    /// One that is not there is empty.
    pub fn of(list: &List) -> Result<Self> {
        let read = || {
            let Some(bytes) = file::read_if_there(&path(list))? else {
                let list = format!("{:016x}", getrandom::u64()?);
                return Ok(Self {
                    version: VERSION,
                    list,
                    skills: BTreeMap::new(),
                    is_saved: false,
                });
            };
            let lock: Self = saved_text::read_toml(&bytes)?;
            ensure!(lock.version <= VERSION, "its format {} is from a newer release", lock.version);
            Ok(Self { is_saved: true, ..lock })
        };
        read().with_context(|| format!("cannot read {}", path(list).display()))
    }

    pub fn key<'a>(&'a self, name: &'a SkillName) -> ListKey<'a> {
        ListKey { list: &self.list, name }
    }

    /// `None` also if the list has given the skill another source since.
    pub fn get(&self, item: &Item) -> Option<&Locked> {
        self.skills.get(&item.name).filter(|it| {
            it.source == item.source && *it.skill.as_ref().unwrap_or(&item.name) == item.skill
        })
    }

    /// A commit that has not changed the skill does not change the lock.
    pub fn set(&mut self, item: &Item, origin: &Origin, digest: Digest) {
        if self.get(item).is_none_or(|it| it.digest != digest) {
            self.skills.insert(item.name.clone(), Locked::new(item, origin, digest));
        }
    }

    /// Writes it, if it differs from the file.
    pub fn save(&mut self, list: &List) -> Result<()> {
        self.is_saved = true;
        if Self::of(list)? == *self {
            return Ok(());
        }
        let text = format!("{HEADING}{}", toml::to_string(self)?);
        file::write(&path(list), text.as_bytes())
            .with_context(|| format!("cannot write {}", path(list).display()))
    }
}

fn path(list: &List) -> PathBuf {
    list.path().with_extension("lock")
}
