//! The lock files of `npx skills`. They name no commit, so each skill is taken as it is today.

use std::collections::BTreeMap;
use std::fs;
use std::path::{self, Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::add::Addition;
use super::outcome::{Outcome, State};
use crate::skill::{SkillName, saved_text};

/// A project's `skills-lock.json`, or the user's `.skill-lock.json`.
#[derive(Deserialize)]
struct InstallersLock {
    skills: BTreeMap<String, Installed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Installed {
    source: String,
    source_type: String,
    source_url: Option<String>,
    skill_path: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

/// What to add, and an outcome for each skill that cannot be.
pub fn read_installers_lock(file: &Path) -> Result<(Vec<Addition>, Vec<Outcome>)> {
    let read = || -> Result<InstallersLock> {
        Ok(serde_json::from_str(&saved_text::read(&fs::read(file)?)?)?)
    };
    let lock = read()
        .with_context(|| format!("cannot read {} as a lock of npx skills", file.display()))?;
    let file = path::absolute(file)?;
    let mut by_source: BTreeMap<String, Vec<SkillName>> = BTreeMap::new();
    let mut refused = Vec::new();
    for (name, installed) in lock.skills {
        let name = SkillName::slug(&name);
        match name.clone().zip(installed.as_source(file.parent().unwrap_or(&file))) {
            Some((name, source)) => by_source.entry(source).or_default().push(name),
            None => {
                let kind = &installed.source_type;
                let cause =
                    format!("this {kind} source cannot be followed; add a copy by its path");
                let state = State::Failed { cause: cause.into() };
                refused.push(Outcome { name, source: installed.source.into(), state });
            }
        }
    }
    let addition = |(source, skills)| Addition { source, skills, alias: None };
    Ok((by_source.into_iter().map(addition).collect(), refused))
}

impl Installed {
    fn as_source(&self, folder: &Path) -> Option<String> {
        let url = self.source_url.as_deref().unwrap_or(&self.source);
        match self.source_type.as_str() {
            "github" => self.on_github(&self.source),
            "git" => {
                let prefixes = ["https://github.com/", "git@github.com:"];
                self.on_github(prefixes.iter().find_map(|it| url.strip_prefix(it))?)
            }
            "well-known" => {
                let site = url.split("/.well-known/").next()?;
                Some(format!("https://{}", site.strip_prefix("https://").unwrap_or(site)))
            }
            "local" => {
                Some(folder.join(&self.source)).filter(|it| it.exists())?.to_str().map(String::from)
            }
            _ => None,
        }
    }

    fn on_github(&self, repository: &str) -> Option<String> {
        let (owner, name) = repository.trim_end_matches(".git").split_once('/')?;
        let is_a_name =
            |it: &str| !it.contains(['/', '@', ':']) && it.contains(char::is_alphanumeric);
        let folder = self.skill_path.as_deref().map(|it| it.trim_end_matches("SKILL.md"));
        let place = format!("{owner}/{name}/{}", folder.unwrap_or_default());
        let reference = self.reference.as_ref().map(|it| format!("@{it}")).unwrap_or_default();
        (is_a_name(owner) && is_a_name(name))
            .then(|| format!("{}{reference}", place.trim_end_matches('/')))
    }
}
