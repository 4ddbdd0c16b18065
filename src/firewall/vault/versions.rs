//! Every version that has been in service, byte for byte.
//!
//! Each is one file, `state/versions/<name>/<number>.kept`. The ledger says which one is in service
//! and how the others ended. Whoever writes here holds the vault lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::record_file::unless_missing;
use super::{Layout, create_folder, durable};
use crate::audit::Certificate;
use crate::skill::{Entry, Escaped, Node, SafePath, SkillName, Snapshot};

const VERSION: u32 = 1;
/// In the folder of a name: the skill named after this prefix has had a nested skill of that name.
const NESTED_IN: &str = "nested-in-";

pub struct Versions(PathBuf);

/// The first line of a kept version. The bytes of its files follow, in order.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kept {
    version: u32,
    pub number: u32,
    pub certificate: Certificate,
    pub nested_names: BTreeSet<SkillName>,
    sizes: BTreeMap<SafePath, u64>,
}

impl Layout {
    pub(in crate::firewall) fn versions(&self) -> Versions {
        Versions(self.state().join("versions"))
    }

    /// Whether no skill has had this name, at its top or nested. It takes no lock, so another
    /// writer may make it untrue at once.
    pub fn is_unused(&self, name: &SkillName) -> bool {
        let is_absent = |folder: PathBuf| {
            matches!(unless_missing(folder.join(name.as_str()).symlink_metadata()), Ok(None))
        };
        is_absent(self.versions().0) && is_absent(self.certified())
    }
}

impl Kept {
    /// Whichever key has signed it.
    pub fn is_of(&self, certificate: &Certificate) -> bool {
        let said =
            |it: &Certificate| (it.digest, it.issued, serde_json::to_vec(&it.provenance).ok());
        said(&self.certificate) == said(certificate)
    }
}

impl Versions {
    /// Oldest first. One whose first line is damaged is left out.
    pub fn of(&self, name: &SkillName) -> Result<Vec<Kept>> {
        let mut versions = Vec::new();
        for number in self.numbers(name)? {
            let path = self.file(name, number);
            let line = open(&path).map(|(line, _)| line).with_context(|| cannot("read", &path))?;
            versions.extend(parse(&line, &path)?.filter(|kept| kept.number == number));
        }
        Ok(versions)
    }

    pub fn find(&self, certificate: &Certificate) -> Result<Option<Kept>> {
        Ok(self.of(&certificate.name)?.into_iter().find(|kept| kept.is_of(certificate)))
    }

    /// The version with this certificate. If it has no copy, the number is the one that it will get.
    pub fn find_or_next(&self, certificate: &Certificate) -> Result<Kept> {
        let last = self.numbers(&certificate.name)?.pop_last();
        Ok(self.find(certificate)?.unwrap_or_else(|| Kept {
            version: VERSION,
            number: last.map_or(1, |last| last.saturating_add(1)),
            certificate: certificate.clone(),
            nested_names: BTreeSet::new(),
            sizes: BTreeMap::new(),
        }))
    }

    /// The published folder, or `None` if the copy is damaged.
    pub fn folder(&self, kept: &Kept) -> Result<Option<Snapshot>> {
        let Certificate { name, files, digest, .. } = &kept.certificate;
        let path = self.file(name, kept.number);
        let (_, mut rest) = open(&path).with_context(|| cannot("read", &path))?;
        let mut entries = Vec::new();
        for (file, &size) in &kept.sizes {
            let mut bytes = Vec::new();
            (&mut rest)
                .take(size)
                .read_to_end(&mut bytes)
                .with_context(|| cannot("read", &path))?;
            let executable = files.get(file).is_some_and(|record| record.executable);
            entries
                .push(Entry { path: file.as_str().into(), node: Node::File { bytes, executable } });
        }
        let folder = Snapshot { name: name.as_str().into(), is_folder: true, entries };
        Ok((folder.clone().without_certificate().digest() == *digest).then_some(folder))
    }

    /// Keeps a verified folder: as the next version, or over a damaged copy of the same one.
    pub fn keep(
        &self,
        certificate: &Certificate,
        nested_names: BTreeSet<SkillName>,
        folder: &Snapshot,
    ) -> Result<Kept> {
        let name = &certificate.name;
        for nested in &nested_names {
            self.write(&self.0.join(nested.as_str()).join(format!("{NESTED_IN}{name}")), &[])?;
        }
        let size = |entry: &Entry| {
            Ok((SafePath::from_bytes(&entry.path)?, entry.node.content().len() as u64))
        };
        let kept = Kept {
            nested_names,
            sizes: folder.entries.iter().map(size).collect::<Result<_>>()?,
            ..self.find_or_next(certificate)?
        };
        let line = serde_json::to_vec(&kept)?;
        let contents = folder.entries.iter().map(|entry| entry.node.content());
        let parts: Vec<&[u8]> = [line.as_slice(), b"\n"].into_iter().chain(contents).collect();
        self.write(&self.file(name, kept.number), &parts)?;
        Ok(kept)
    }

    /// The skills that have at some time had a nested skill called `name`.
    pub fn former_parents(&self, name: &SkillName) -> Result<Vec<SkillName>> {
        let parent = |file: &String| file.strip_prefix(NESTED_IN)?.to_owned().try_into().ok();
        Ok(self.listing(name)?.iter().filter_map(parent).collect())
    }

    fn numbers(&self, name: &SkillName) -> Result<BTreeSet<u32>> {
        let number = |file: &String| file.strip_suffix(".kept")?.parse().ok();
        Ok(self.listing(name)?.iter().filter_map(number).collect())
    }

    fn listing(&self, name: &SkillName) -> Result<Vec<String>> {
        let folder = self.0.join(name.as_str());
        let entries = unless_missing(fs::read_dir(&folder));
        let entries = entries.with_context(|| cannot("read", &folder))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn file(&self, name: &SkillName, number: u32) -> PathBuf {
        self.0.join(name.as_str()).join(format!("{number}.kept"))
    }

    fn write(&self, path: &Path, parts: &[&[u8]]) -> Result<()> {
        let folder = path.parent().unwrap_or(&self.0);
        let fill = |file: &mut fs::File| parts.iter().try_for_each(|part| file.write_all(part));
        create_folder(&self.0, 0o700)
            .and_then(|()| create_folder(folder, 0o700))
            .and_then(|()| durable::remove_leftovers(folder))
            .and_then(|()| durable::write_file(path, 0o600, fill))
            .with_context(|| cannot("write", path))
    }
}

#[derive(Deserialize)]
struct Format {
    version: u32,
}

fn open(path: &Path) -> io::Result<(Vec<u8>, impl Read)> {
    let mut file = BufReader::new(fs::File::open(path)?);
    let mut line = Vec::new();
    file.read_until(b'\n', &mut line)?;
    Ok((line, file))
}

/// `None` if it is damaged.
fn parse(json: &[u8], path: &Path) -> Result<Option<Kept>> {
    let version = serde_json::from_slice(json).map_or(VERSION, |format: Format| format.version);
    ensure!(
        version <= VERSION,
        "{}: its format {version} is from a newer release",
        cannot("read", path)
    );
    let damaged = |error: &serde_json::Error| {
        tracing::warn!("{} is damaged: {}", Escaped::path(path), Escaped::new(&error.to_string()))
    };
    Ok(serde_json::from_slice(json).inspect_err(damaged).ok())
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}
