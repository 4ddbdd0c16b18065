//! `setup/journal.json` in the vault: every change that was made outside it, and how to take it back.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Edit, check_writable, read_bytes, say_the_same};
use super::moves::{Move, StandIn};
use crate::agents::Item;
use crate::durable;
use crate::firewall::vault::{Layout, read_record, write_record};
use crate::skill::{Digest, SkillName};

/// Holds a lock, so that two hooks do not edit one file at once.
pub struct Journal {
    pub folder: PathBuf,
    pub record: Record,
    _lock: File,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Record {
    /// Whether there was no vault before.
    pub made_vault: bool,
    /// Parents first.
    pub made_folders: Vec<PathBuf>,
    /// All that was sent to the vault to be certified.
    pub certified: HashSet<Digest>,
    /// Whose skill each name in the vault is: a path, or an agent and its plugin.
    pub owners: BTreeMap<SkillName, String>,
    pub moves: Vec<Move>,
    pub edits: Vec<Made>,
    /// Each edited file as it first was, or null if it was not there.
    files: BTreeMap<PathBuf, Option<Vec<u8>>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Made {
    pub edit: Edit,
    replaced: Value,
    pub purpose: Purpose,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    /// A hook or an alias of this agent, which runs this program.
    Hook { agent: String, program: String },
    /// It keeps a plugin off while the vault has no copy to give.
    Repointing,
    /// It makes the agent load the vault's plugin in place of this one.
    Exchange(String),
    /// It lasts while the item is stopped.
    Off { agent: String, item: Item },
}

pub fn folder_of(vault: &Layout) -> PathBuf {
    vault.root().join("setup")
}

fn file_in(folder: &Path) -> PathBuf {
    folder.join("journal.json")
}

impl Journal {
    pub fn exists(vault: &Layout) -> bool {
        file_in(&folder_of(vault)).exists()
    }

    /// `None` if `setup` has not been run for this vault.
    pub fn open(vault: &Layout) -> Result<Option<Self>> {
        Self::exists(vault).then(|| Self::open_or_begin(vault)).transpose()
    }

    pub fn open_or_begin(vault: &Layout) -> Result<Self> {
        let folder = folder_of(vault);
        let first = Record {
            made_vault: !vault.root().exists(),
            made_folders: missing(&folder),
            ..Record::default()
        };
        let lock = || -> std::io::Result<File> {
            fs::create_dir_all(&folder)?;
            // It holds stopped skills unpacked, and copies of settings that may have keys in them.
            fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
            File::open(&folder).and_then(|file| file.lock().map(|()| file))
        };
        let _lock = lock().with_context(|| format!("cannot open {}", folder.display()))?;
        let known = read_record(&file_in(&folder))?;
        let is_new = known.is_none();
        let journal = Self { record: known.unwrap_or(first), folder, _lock };
        is_new.then(|| journal.save()).transpose()?;
        journal.remove_unfinished_writes();
        Ok(journal)
    }

    fn remove_unfinished_writes(&self) {
        let files = self.record.files.keys().map(|it| it.canonicalize().unwrap_or(it.clone()));
        let copies =
            self.record.moves.iter().filter(|it| matches!(it.stand_in, StandIn::Copy { .. }));
        let written: Vec<PathBuf> = files.chain(copies.map(|it| it.from.clone())).collect();
        for folder in BTreeSet::from_iter(written.iter().filter_map(|path| path.parent())) {
            let _unless_it_is_gone = durable::remove_leftovers(folder);
        }
    }

    pub fn save(&self) -> Result<()> {
        write_record(&file_in(&self.folder), &self.record)
    }

    /// Says whether the file changed. A project's file is not written through a link.
    pub fn make(&mut self, edit: &Edit, purpose: &Purpose) -> Result<bool> {
        if edit.is_in_effect()? {
            return Ok(false);
        }
        let file = &edit.file;
        let is_of_a_project = file.ends_with("settings.local.json");
        ensure!(!(is_of_a_project && file.is_symlink()), "{} is a link", file.display());
        let text = edit.made()?;
        if !self.record.files.contains_key(file) {
            self.record.files.insert(file.clone(), read_bytes(file)?);
        }
        if !self.record.edits.iter().any(|made| made.edit == *edit && made.purpose == *purpose) {
            let (edit, replaced, purpose) = (edit.clone(), edit.replaced_value()?, purpose.clone());
            self.record.edits.push(Made { edit, replaced, purpose });
        }
        let Some(text) = text else { return self.save().map(|()| false) };
        self.record.made_folders.extend(missing(file.parent().unwrap_or(file)));
        self.save()?;
        write(file, text.as_bytes()).map(|()| true)
    }

    /// The latest first. A file that then says what it first said gets its first bytes back.
    pub fn take_back(&mut self, is_chosen: impl Fn(&Made) -> bool) -> Result<()> {
        while let Some(place) = self.record.edits.iter().rposition(&is_chosen) {
            let Made { edit, replaced, .. } = self.record.edits[place].clone();
            let file = &edit.file;
            edit.taken_back(&replaced)?.map(|text| write(file, text.as_bytes())).transpose()?;
            self.record.edits.remove(place);
            if !self.record.edits.iter().any(|made| made.edit.file == *file)
                && let Some((first, now)) = self.record.files.remove(file).zip(read_bytes(file)?)
                && first.as_ref() != Some(&now)
                && say_the_same(file, first.as_deref().unwrap_or_default(), &now)
            {
                match first {
                    Some(first) => write(file, &first)?,
                    None => fs::remove_file(file.canonicalize()?)?,
                }
            }
            self.save()?;
        }
        Ok(())
    }
}

/// Of a folder and those above it, parents first.
fn missing(folder: &Path) -> Vec<PathBuf> {
    let mut missing: Vec<PathBuf> =
        folder.ancestors().take_while(|it| !it.exists()).map(PathBuf::from).collect();
    missing.reverse();
    missing
}

/// Through any link, as a file that is kept with the user's dotfiles has, and with the mode that it had.
fn write(file: &Path, bytes: &[u8]) -> Result<()> {
    check_writable(file)?;
    let write = || {
        let real = file.canonicalize().unwrap_or_else(|_| file.to_owned());
        let mode = real.metadata().map_or(0o600, |it| it.permissions().mode() & 0o7777);
        fs::create_dir_all(real.parent().unwrap_or(&real))?;
        durable::write_file(&real, mode, |file| file.write_all(bytes))
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}
