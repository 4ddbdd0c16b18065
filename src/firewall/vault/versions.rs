//! Every version that has been in service, byte for byte. `docs/updates.md` gives the format.
//!
//! The ledger says which one is in service. Whoever writes here holds the vault lock.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Layout, create_folder, durable};
use crate::audit::Certificate;
use crate::skill::{Digest, Entry, Escaped, Node, SafePath, SkillName, Snapshot};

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

/// Why a version left service, other than for a newer one.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Removed,
    RolledBack,
    Revoked,
}

#[derive(Serialize, Deserialize)]
struct Ended {
    version: u32,
    cause: Ending,
    time: Timestamp,
}

/// The certificates whose skills have passed again under the rules and policy `basis`.
#[derive(Serialize, Deserialize)]
struct Rechecked {
    version: u32,
    basis: Digest,
    passed: Vec<Digest>,
}

impl Layout {
    pub fn versions(&self) -> Versions {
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
    /// Whatever its signature, and whether or not it has since been tied to the index.
    pub fn is_of(&self, certificate: &Certificate) -> bool {
        let said =
            |it: &Certificate| (it.digest, it.issued, serde_json::to_vec(&it.provenance).ok());
        said(&self.certificate) == said(certificate)
    }
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::RolledBack => "rolled back",
            Self::Revoked => "revoked",
        }
    }
}

impl Versions {
    /// Oldest first. One whose first line is damaged is left out.
    pub fn of(&self, name: &SkillName) -> Result<Vec<Kept>> {
        let mut versions = Vec::new();
        for number in self.numbers(name)? {
            let path = self.file(name, number, "kept");
            let line = open(&path).map(|(line, _)| line).with_context(|| cannot("read", &path))?;
            versions.extend(parse::<Kept>(&line, &path)?.filter(|kept| kept.number == number));
        }
        Ok(versions)
    }

    /// The published folder, or `None` if the copy is damaged.
    pub fn folder(&self, kept: &Kept) -> Result<Option<Snapshot>> {
        let Certificate { name, files, digest, .. } = &kept.certificate;
        let path = self.file(name, kept.number, "kept");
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
        let same =
            self.of(name)?.into_iter().find(|kept| kept.is_of(certificate)).map(|kept| kept.number);
        let next = self.numbers(name)?.last().map_or(1, |last| last.saturating_add(1));
        let size = |entry: &Entry| {
            Ok((SafePath::from_bytes(&entry.path)?, entry.node.content().len() as u64))
        };
        let kept = Kept {
            version: VERSION,
            number: same.unwrap_or(next),
            certificate: certificate.clone(),
            nested_names,
            sizes: folder.entries.iter().map(size).collect::<Result<_>>()?,
        };
        let line = serde_json::to_vec(&kept)?;
        let contents = folder.entries.iter().map(|entry| entry.node.content());
        let parts: Vec<&[u8]> = [line.as_slice(), b"\n"].into_iter().chain(contents).collect();
        self.write(&self.file(name, kept.number, "kept"), &parts)?;
        Ok(kept)
    }

    /// The skills that have at some time had a nested skill called `name`.
    pub fn once_around(&self, name: &SkillName) -> Result<Vec<SkillName>> {
        let around = |file: &String| file.strip_prefix(NESTED_IN)?.to_owned().try_into().ok();
        Ok(self.listing(name)?.iter().filter_map(around).collect())
    }

    pub fn ending(&self, kept: &Kept) -> Result<Option<Ending>> {
        Ok(self.ended(kept)?.map(|ended| ended.cause))
    }

    /// The version that was the last to be taken out, if that was by revocation.
    pub fn last_revoked<'a>(&self, history: &'a [Kept]) -> Result<Option<&'a Kept>> {
        let mut endings = Vec::new();
        for kept in history {
            endings.extend(self.ended(kept)?.map(|ended| (ended, kept)));
        }
        let last = endings.into_iter().max_by_key(|(ended, _)| ended.time);
        Ok(last.filter(|(ended, _)| ended.cause == Ending::Revoked).map(|(_, kept)| kept))
    }

    fn ended(&self, kept: &Kept) -> Result<Option<Ended>> {
        read(&self.file(&kept.certificate.name, kept.number, "ended"))
    }

    /// Comes before the withdrawal, so that no crash can lose it. It says nothing of a version
    /// that is in service.
    pub fn end(&self, kept: &Kept, cause: Ending) -> Result<()> {
        let json = serde_json::to_vec(&Ended { version: VERSION, cause, time: Timestamp::now() })?;
        self.write(&self.file(&kept.certificate.name, kept.number, "ended"), &[&json])
    }

    pub fn revive(&self, kept: &Kept) -> Result<()> {
        let path = self.file(&kept.certificate.name, kept.number, "ended");
        unless_missing(fs::remove_file(&path)).map(drop).with_context(|| cannot("remove", &path))
    }

    pub fn rechecked(&self, basis: Digest) -> Result<Vec<Digest>> {
        let record = read::<Rechecked>(&self.0.join("rechecked.json"))?;
        Ok(record.filter(|record| record.basis == basis).map_or(Vec::new(), |record| record.passed))
    }

    pub fn set_rechecked(&self, basis: Digest, passed: Vec<Digest>) -> Result<()> {
        let json = serde_json::to_vec(&Rechecked { version: VERSION, basis, passed })?;
        self.write(&self.0.join("rechecked.json"), &[&json])
    }

    /// Whether the skills that were published before versions were kept have been taken in.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(read::<Format>(&self.0.join("format.json"))?.is_some())
    }

    pub fn set_complete(&self) -> Result<()> {
        self.write(
            &self.0.join("format.json"),
            &[&serde_json::to_vec(&Format { version: VERSION })?],
        )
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

    fn file(&self, name: &SkillName, number: u32, extension: &str) -> PathBuf {
        self.0.join(name.as_str()).join(format!("{number}.{extension}"))
    }

    fn write(&self, path: &Path, parts: &[&[u8]]) -> Result<()> {
        let folder = path.parent().unwrap_or(&self.0);
        let fill = |file: &mut fs::File| parts.iter().try_for_each(|part| file.write_all(part));
        create_folder(&self.0, 0o700)
            .and_then(|()| create_folder(folder, 0o700))
            .and_then(|()| durable::sweep(folder))
            .and_then(|()| durable::write_file(path, 0o600, fill))
            .with_context(|| cannot("write", path))
    }
}

#[derive(Serialize, Deserialize)]
struct Format {
    version: u32,
}

fn open(path: &Path) -> io::Result<(Vec<u8>, impl Read)> {
    let (mut file, mut line) = (BufReader::new(fs::File::open(path)?), Vec::new());
    file.read_until(b'\n', &mut line)?;
    Ok((line, file))
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let json = unless_missing(fs::read(path)).with_context(|| cannot("read", path))?;
    json.map_or(Ok(None), |json| parse(&json, path))
}

/// `None` if it is damaged.
fn parse<T: DeserializeOwned>(json: &[u8], path: &Path) -> Result<Option<T>> {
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

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}", path.display())
}
