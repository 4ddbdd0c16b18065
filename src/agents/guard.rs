//! Finding tampered and side-loaded skills in an agent's folders, with the public key alone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::items::{self, ANY_DEPTH, Holds};
use super::{Agent, Checked, Item, Judge, Kind, Place, Surroundings};
use crate::audit::volume::INDEX_FILE;
use crate::audit::{
    Audited, Freshness, InService, Problem, PublicKey, audit_volume, check_certificate_alone,
};
use crate::skill::{CERTIFICATE_FILE, Escaped, Limits};

pub struct Guard<'a> {
    /// The first is the certified volume, or one skill that was copied out of it.
    pub folders: &'a [PathBuf],
    pub key: &'a PublicKey,
    pub freshness: &'a Freshness,
    pub limits: &'a Limits,
    /// The volumes of vaults on this machine, which may know of a copied skill.
    pub own_volumes: Vec<PathBuf>,
}

pub struct Refusal {
    pub folder: PathBuf,
    pub name: Escaped,
    pub causes: Vec<String>,
}

impl Refusal {
    fn of(path: &Path, causes: &[impl ToString]) -> Self {
        let name = Escaped::path(Path::new(path.file_name().unwrap_or_default()));
        let causes = causes.iter().map(ToString::to_string).collect();
        Self { folder: path.parent().unwrap_or(path).into(), name, causes }
    }
}

impl Guard<'_> {
    /// What the volume's index lists. `None` if only a copied skill is given, and no index is at hand.
    pub fn in_service(&self) -> Result<Option<InService>, Problem> {
        let first = self
            .folders
            .first()
            .and_then(|it| it.canonicalize().ok())
            .ok_or(Problem::NotAVolume)?;
        let beside = first.parent().filter(|folder| folder.join(INDEX_FILE).exists());
        let in_service = match (is_one_skill(&first), beside) {
            (false, _) => Some(InService::read(&first, self.key)?),
            (true, Some(volume)) => Some(InService::read(volume, self.key)?),
            (true, None) => {
                let read = self.own_volumes.iter().map(|it| InService::read(it, self.key));
                let mut of_this_key =
                    read.filter(|it| matches!(it, Ok(_) | Err(Problem::RevokedAnchor)));
                of_this_key.next().transpose()?
            }
        };
        self.freshness.fault(in_service.as_ref().map(|it| &it.index)).map_or(Ok(in_service), Err)
    }

    /// What fails in the folders, and in all else that the agent would load.
    pub fn refusals(&self, agent: Option<&Agent>, judge: &Judge) -> Result<Vec<Refusal>> {
        let mut refused = Vec::new();
        let mut volumes = Vec::new();
        let mut others = agent
            .map(|it| it.items(&Surroundings::of_this_process()?))
            .transpose()?
            .unwrap_or_default();
        for (number, folder) in self.folders.iter().enumerate() {
            let folder = folder
                .canonicalize()
                .with_context(|| format!("cannot read {}", folder.display()))?;
            if is_one_skill(&folder) {
                others.push(Item {
                    kind: Kind::Skill,
                    path: folder,
                    name: String::new(),
                    place: Place::Fixed,
                });
            } else if number == 0 || folder.join(INDEX_FILE).exists() {
                let mut audit = audit_volume(&folder, self.key, self.limits)?;
                if number == 0 {
                    self.freshness.check(&mut audit);
                }
                for Audited { name, outcome } in audit.skills {
                    let causes =
                        outcome.err().map(|it| it.iter().map(ToString::to_string).collect());
                    refused.extend(causes.map(|causes| Refusal {
                        folder: folder.clone(),
                        name,
                        causes,
                    }));
                }
                volumes.push(folder);
            } else {
                others.extend(items::list(&folder, Place::Fixed, Holds::Skills(ANY_DEPTH))?);
            }
        }
        others.retain(|item| {
            !item
                .path
                .canonicalize()
                .is_ok_and(|real| volumes.iter().any(|it| real.starts_with(it)))
        });
        if judge.in_service.is_none() && volumes.is_empty() {
            tracing::warn!(
                "no index is at hand, so a skill that has left service would pass; name the volume first"
            );
            others.retain(|it| check_certificate_alone(&it.path, self.key, self.limits).is_err());
        }
        judge.check_all(&others, |item, checked| {
            let rules = checked.reports().flat_map(|report| report.reasons());
            let causes: Vec<String> = match &checked {
                Checked::Uncertified(problems) if judge.in_service.is_some() => {
                    problems.iter().map(ToString::to_string).collect()
                }
                Checked::Uncertified(_) => {
                    let problems = check_certificate_alone(&item.path, self.key, self.limits).err();
                    problems
                        .unwrap_or(vec![Problem::NoIndex])
                        .iter()
                        .map(ToString::to_string)
                        .collect()
                }
                _ => rules.map(|rule| format!("a scan stops it for {rule}")).collect(),
            };
            refused.extend((!causes.is_empty()).then(|| Refusal::of(&item.path, &causes)));
            Ok(())
        })?;
        Ok(refused)
    }
}

fn is_one_skill(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).symlink_metadata().is_ok();
    has(CERTIFICATE_FILE) && !has(INDEX_FILE)
}
