//! `skills.toml`. The operator writes it, and `add` keeps their comments and their order.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, value};

use super::lock::Lock;
use crate::durable;
use crate::firewall::vault::Group;
use crate::sandbox::tasks::Wanted;
use crate::scanner::policy::Decided;
use crate::skill::{Interval, SkillName, saved_text};

pub const LIST_FILE: &str = "skills.toml";
const VERSION: u32 = 1;
const USUAL_WAIT: Interval = Interval::hours(48);

pub struct List {
    /// Absolute.
    path: PathBuf,
    bytes: Vec<u8>,
    contents: Contents,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Contents {
    version: Option<u32>,
    wait: Option<Interval>,
    skills: BTreeMap<SkillName, Entry>,
    groups: BTreeMap<SkillName, BTreeSet<SkillName>>,
    approvals: Vec<ListedApproval>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { source = \"owner/repo\" }")]
struct Entry {
    source: String,
    /// Its own name, if the list has it under an alias.
    skill: Option<SkillName>,
    wait: Option<Interval>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedApproval {
    skill: SkillName,
    pub reason: String,
    findings: BTreeSet<String>,
    #[serde(default)]
    force: bool,
}

impl ListedApproval {
    pub fn covers(&self, code: &str, needs_force: bool) -> bool {
        self.findings.contains(code) && (self.force || !needs_force)
    }
}

/// One skill of a list, with nothing left open.
#[derive(Clone)]
pub struct Item {
    pub name: SkillName,
    pub source: String,
    /// What it is called in its source.
    pub skill: SkillName,
    pub wait: Interval,
}

impl Item {
    pub fn wanted(&self) -> Wanted {
        Wanted { skill: self.skill.clone(), name: self.name.clone() }
    }
}

impl List {
    pub fn read(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "there is no {}; `add` starts one", path.display());
        Self::read_or_start(path)
    }

    /// One that is not there is empty, and is written when it gets its first skill.
    pub fn read_or_start(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = read_if_there(path)?.unwrap_or_default();
            Ok::<_, anyhow::Error>(Self {
                path: path::absolute(path)?,
                contents: Contents::parse(&bytes)?,
                bytes,
            })
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Where its relative paths start.
    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn group(&self, name: &SkillName) -> Result<Group> {
        let members = self.groups().get(name);
        let members = members.with_context(|| format!("the list has no group {name}"))?.clone();
        let lock = Lock::of(self)?;
        ensure!(lock.is_saved, "the list has no lock yet; run `sync` first");
        Ok(Group { list: lock.list, name: name.clone(), members })
    }

    pub(super) fn groups(&self) -> &BTreeMap<SkillName, BTreeSet<SkillName>> {
        &self.contents.groups
    }

    pub(super) fn item(&self, name: &SkillName) -> Option<Item> {
        let Entry { source, skill, .. } = self.contents.skills.get(name)?;
        Some(self.item_for(name, source.trim(), skill.as_ref().unwrap_or(name)))
    }

    /// What the list would say of a skill that it had so.
    pub(super) fn item_for(&self, name: &SkillName, source: &str, skill: &SkillName) -> Item {
        let own_wait = self.contents.skills.get(name).and_then(|it| it.wait);
        let wait = own_wait.or(self.contents.wait).unwrap_or(USUAL_WAIT);
        Item { name: name.clone(), source: source.into(), skill: skill.clone(), wait }
    }

    /// Those of one source together, and those of one repository near each other.
    pub(super) fn items_by_source(&self) -> Vec<Vec<Item>> {
        let mut items: Vec<Item> =
            self.contents.skills.keys().filter_map(|it| self.item(it)).collect();
        items.sort_by(|one, other| one.source.cmp(&other.source));
        items.chunk_by(|one, next| one.source == next.source).map(Vec::from).collect()
    }

    pub(super) fn approvals_of(&self, name: &SkillName) -> Vec<&ListedApproval> {
        self.contents.approvals.iter().filter(|it| it.skill == *name).collect()
    }

    /// Adds the skill, or gives it another source.
    pub(super) fn put(&mut self, item: &Item) -> Result<()> {
        let mut put = || -> Result<()> {
            let mut document: DocumentMut = saved_text::read(&self.bytes)?.parse()?;
            let skills = document.entry("skills").or_insert_with(toml_edit::table);
            let skills = skills.as_table_like_mut().context("skills is not a table")?;
            let entry = skills.entry(item.name.as_str()).or_insert(value(InlineTable::new()));
            let entry = entry.as_table_like_mut().context("the skill is not a table")?;
            let alias = (item.skill != item.name).then_some(("skill", item.skill.as_str()));
            for (key, text) in [("source", item.source.as_str())].into_iter().chain(alias) {
                let place = entry.entry(key).or_insert(value(text));
                let comment = place.as_value().map(|it| it.decor().clone()).unwrap_or_default();
                *place = value(text);
                place.as_value_mut().into_iter().for_each(|it| *it.decor_mut() = comment.clone());
            }
            let line_end = if self.bytes.contains(&b'\r') { "\r\n" } else { "\n" };
            let bytes = document.to_string().replace('\n', line_end).into_bytes();
            let contents = Contents::parse(&bytes)?;
            write(&self.path, &bytes)?;
            (self.bytes, self.contents) = (bytes, contents);
            Ok(())
        };
        put().with_context(|| format!("cannot write {}", self.path.display()))
    }
}

impl Contents {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let contents: Self = saved_text::read_toml(bytes)?;
        let version = contents.version.unwrap_or(VERSION);
        ensure!(version <= VERSION, "its format {version} is from a newer release");
        for ListedApproval { skill, reason, .. } in &contents.approvals {
            Decided::reason(reason).with_context(|| format!("an approval of {skill}"))?;
        }
        Ok(contents)
    }
}

pub(super) fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some),
    }
}

/// A new file is as writable as its folder, which a container's user may share with the operator.
pub(super) fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mode_of = |path: &Path| path.metadata().map(|it| it.permissions().mode());
    let mode = mode_of(path)
        .or_else(|_| Ok::<_, io::Error>(mode_of(path.parent().unwrap_or(path))? & 0o664));
    durable::write_file(path, mode? & 0o666, |file| file.write_all(bytes))
}
