//! Whether an agent may load one item: it is certified, or else a scan of it as it lies passes.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

use super::items::{entries, manifest_in};
use super::{Item, Kind};
use crate::audit::{Certificate, InService, Problem, PublicKey};
use crate::firewall::vault::{Layout, VaultReader};
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::{ScanOptions, Scanner, on_all_cores};
use crate::skill::{CERTIFICATE_FILE, Heading, Limits, Scope, SkillName, Snapshot};

/// Called only if something needs a scan, so that a certified skill costs no worker.
pub type MakeScanner<'a> = &'a (dyn Fn() -> Result<Scanner> + Sync);

pub struct Judge<'a> {
    pub(super) in_service: Option<InService>,
    /// For its approvals and rejections.
    pub(super) vault: Option<Layout>,
    /// A skill must be certified, and only what cannot be, such as a command, is scanned.
    only_certified: bool,
    /// Changes nothing that is not the vault's.
    only_looks: bool,
    limits: Limits,
    make_scanner: MakeScanner<'a>,
    scanner: OnceLock<Result<Scanner, String>>,
}

pub enum Checked {
    Certified(Box<Certificate>),
    /// Where only certified skills may be loaded.
    Uncertified(Vec<Problem>),
    /// One for each package in it.
    Scanned(Vec<Part>),
}

pub struct Part {
    pub report: Report,
    /// Only if it is stopped.
    pub original: Option<Snapshot>,
}

impl Checked {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Certified(_) => Verdict::Certified,
            Self::Uncertified(_) => Verdict::Blocked,
            Self::Scanned(_) => {
                self.reports().map(|it| it.verdict).max().unwrap_or(Verdict::Passed)
            }
        }
    }

    pub fn parts(&self) -> &[Part] {
        if let Self::Scanned(parts) = self { parts } else { &[] }
    }

    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.parts().iter().map(|part| &part.report)
    }
}

impl<'a> Judge<'a> {
    /// If there is no vault at `vault`, or its index cannot be believed, everything is scanned.
    pub fn of_vault(vault: Option<Layout>, limits: Limits, make_scanner: MakeScanner<'a>) -> Self {
        let vault = vault.filter(|layout| layout.ledger_file().exists());
        let in_service = vault.as_ref().and_then(|layout| {
            InService::read(&layout.certified(), &PublicKey::read(&layout.public_key()).ok()?).ok()
        });
        let scanner = OnceLock::new();
        Self {
            in_service,
            vault,
            only_certified: false,
            only_looks: false,
            limits,
            make_scanner,
            scanner,
        }
    }

    /// For an agent that has the volume and the public key, and nothing else.
    pub fn of_volume(
        in_service: Option<InService>,
        limits: Limits,
        make_scanner: MakeScanner<'a>,
    ) -> Self {
        Self { in_service, only_certified: true, ..Self::of_vault(None, limits, make_scanner) }
    }

    pub fn only_looking(self) -> Self {
        Self { only_looks: true, ..self }
    }

    pub(super) fn scanner(&self) -> Result<&Scanner> {
        let made =
            self.scanner.get_or_init(|| (self.make_scanner)().map_err(|it| format!("{it:#}")));
        made.as_ref().map_err(|cause| anyhow!("{cause}").context(NoScanner))
    }

    pub fn certificate(&self, folder: &Path) -> Result<Certificate, Vec<Problem>> {
        let in_service = self.in_service.as_ref().ok_or_else(|| vec![Problem::NoIndex])?;
        in_service.check(folder, &self.limits).or_else(|problems| {
            let is_cache = |it: &Problem| matches!(it, Problem::Added(path) if path.as_str().ends_with(".pyc"));
            if !problems.iter().all(is_cache) {
                return Err(problems);
            }
            remove_bytecode(folder);
            in_service.check(folder, &self.limits)
        })
    }

    /// Hands over each verdict in the items' order.
    pub fn check_all<'i>(
        &self,
        items: &'i [Item],
        mut receive: impl FnMut(&'i Item, Checked) -> Result<()>,
    ) -> Result<()> {
        let rulings = OnceLock::new();
        let check = |item: &'i Item| Ok((item, self.check_with(item, &rulings)?));
        match items {
            [item] => check(item).and_then(|(item, checked)| receive(item, checked)),
            _ => on_all_cores(items, check, |(item, checked)| receive(item, checked)),
        }
    }

    pub(super) fn check(&self, item: &Item) -> Result<Checked> {
        self.check_with(item, &OnceLock::new())
    }

    fn check_with(&self, item: &Item, reader: &OnceLock<Mutex<VaultReader>>) -> Result<Checked> {
        match self.certificate(&item.path) {
            Ok(certificate) => return Ok(Checked::Certified(Box::new(certificate))),
            Err(problems)
                if self.only_certified
                    && (item.kind == Kind::Skill || item.path.join(CERTIFICATE_FILE).exists()) =>
            {
                return Ok(Checked::Uncertified(problems));
            }
            Err(_) => {}
        }
        if !self.only_looks {
            remove_bytecode(&item.path);
        }
        if let Some(vault) = self.vault.as_ref().filter(|_| reader.get().is_none()) {
            let _unless_another_was_first = reader.set(Mutex::new(VaultReader::open(vault)?));
        }
        let mut parts = Vec::new();
        self.scanner()?.scan_path(
            &item.path,
            ScanOptions::of(Scope::Everything),
            |mut package| {
                if let Some((reader, digest)) = reader.get().zip(package.digest()) {
                    let reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
                    reader
                        .ruling_on_bytes(digest)?
                        .into_iter()
                        .for_each(|it| package.apply_ruling(it));
                }
                let original = package.original().filter(|_| !package.passes()).cloned();
                parts.push(Part { report: package.report(), original });
                Ok(())
            },
        )?;
        Ok(Checked::Scanned(parts))
    }

    /// The items in which a skill calls itself `name`, each with that skill's manifest.
    pub(super) fn declaring(&self, name: &str, items: Vec<Item>) -> Result<Vec<(Item, PathBuf)>> {
        let wanted = SkillName::slug(name);
        let mut found = Vec::new();
        for item in items {
            let folders = match item.kind {
                Kind::Skill => vec![item.path.clone()],
                Kind::Plugin => {
                    [entries(&item.path.join("skills"))?, vec![item.path.clone()]].concat()
                }
                Kind::Command | Kind::Agent => continue,
            };
            for page in folders.iter().filter_map(|folder| manifest_in(folder)) {
                let declared = match self.certificate(page.parent().unwrap_or(&page)) {
                    Ok(certificate) => Some(certificate.name),
                    // A page that cannot be read might have any name.
                    Err(_) => self
                        .heading(&page)
                        .map_or(wanted.clone(), |it| SkillName::slug(it.name?.as_str())),
                };
                if declared == wanted || page.parent().is_some_and(|folder| folder.ends_with(name))
                {
                    found.push((item.clone(), page));
                }
            }
        }
        Ok(found)
    }

    /// What the frontmatter of a skill, a command or an agent says.
    pub(super) fn heading(&self, page: &Path) -> Result<Heading> {
        self.scanner()?.heading(page)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot start a scan")]
pub(super) struct NoScanner;

/// Running a skill leaves these behind. Python would run one whatever its source says, and makes it
/// again when it is gone, so it is deleted and not excused. One that stays stops the skill.
fn remove_bytecode(folder: &Path) {
    for entry in
        WalkDir::new(folder).min_depth(2).into_iter().take(Limits::default().drop_files).flatten()
    {
        let path = entry.path();
        let cache = path.parent().filter(|folder| folder.ends_with("__pycache__"));
        if let Some(cache) = cache.filter(|_| path.extension().is_some_and(|it| it == "pyc")) {
            let _ = fs::remove_file(path).and_then(|()| fs::remove_dir(cache));
        }
    }
}
