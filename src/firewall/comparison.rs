//! Choosing the two sides of `skills diff`: a held update and a version, or two versions.

use anyhow::{Context, Result};

use super::vault::{Case, VaultReader, Version};
use crate::scanner::Scanner;
use crate::scanner::policy::Evidence;
use crate::skill::{SkillName, Snapshot};

/// What the operator asked for. Each part has a default.
pub struct Sides<'a> {
    pub from: Option<u32>,
    pub to: Option<u32>,
    /// In place of `to`: a case in the quarantine.
    pub case: Option<&'a str>,
}

pub struct Comparison {
    pub heading: String,
    pub before: Snapshot,
    pub after: Snapshot,
    /// The findings that stop the new side, if it is a case.
    pub stopping: Vec<Evidence>,
}

impl VaultReader {
    pub fn compare(
        &self,
        name: &SkillName,
        sides: &Sides,
        scanner: &Scanner,
    ) -> Result<Comparison> {
        let history = self.history(name)?;
        let numbered = |number| Version::numbered(&history, number);
        let latest = history.iter().find(|it| it.in_service).or(history.last());
        let latest = latest.context("there is no version")?;

        let case = match (sides.case, sides.to) {
            (Some(id), _) => Some(self.layout().quarantine().find(id)?),
            (None, Some(_)) => None,
            (None, None) => self.held_update(name, &history)?,
        };
        if let Some(case) = case {
            let old = &sides.from.map_or(Ok(latest), numbered)?.kept;
            return Ok(Comparison {
                heading: format!("version {} and the case {}, as dropped", old.number, case.id),
                before: self.original_of(&old.certificate)?.restore(scanner)?.snapshot,
                after: self.layout().packed(&case)?.restore(scanner)?.snapshot,
                stopping: case.report.findings.into_iter().filter(Evidence::stops).collect(),
            });
        }
        let new = sides.to.map_or(Ok(latest), numbered)?;
        let earlier = history.iter().rfind(|it| it.kept.number < new.kept.number);
        let earlier = earlier.context("there is no earlier version and no held update");
        let old = sides.from.map_or(earlier, numbered)?;
        Ok(Comparison {
            heading: format!("versions {} and {}, as published", old.kept.number, new.kept.number),
            before: self.files(old, scanner.limits())?,
            after: self.files(new, scanner.limits())?,
            stopping: Vec::new(),
        })
    }

    /// The newest undecided case of this name. A revoked version is a case too, and no update.
    fn held_update(&self, name: &SkillName, history: &[Version]) -> Result<Option<Case>> {
        let last = history.last().map(|it| it.kept.certificate.provenance.original);
        let (cases, _) = self.layout().quarantine().cases()?;
        Ok(cases.into_iter().rfind(|case| {
            case.is_undecided()
                && case.report.name.as_ref() == Some(name)
                && case.report.digest != last
        }))
    }
}
