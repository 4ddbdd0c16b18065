//! All that any agent would load here, each once, with who loads it and where it came from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::setup::read_settings;
use super::{Agent, Item, Place, Surroundings};
use crate::skill::Escaped;

/// Where `npx skills` notes each skill's source, from the folder that holds `.agents/skills`.
const LOCK_FILES: [&str; 2] = [".agents/.skill-lock.json", "skills-lock.json"];

pub struct Installed {
    /// The first way to it that is no link, if there is one.
    pub item: Item,
    pub agents: Vec<&'static str>,
    pub from: Escaped,
}

pub fn everything(agents: &[&'static Agent], here: &Surroundings) -> Result<Vec<Installed>> {
    let mut all: Vec<Installed> = Vec::new();
    let mut places: HashMap<PathBuf, usize> = HashMap::new();
    for agent in agents {
        for item in agent.items(here)? {
            let real = item.path.canonicalize().unwrap_or_else(|_| item.path.clone());
            let place = *places.entry(real).or_insert(all.len());
            match all.get_mut(place) {
                None => {
                    all.push(Installed { item, agents: vec![agent.name], from: Escaped::default() })
                }
                Some(known) => {
                    known.agents.extend(Some(agent.name).filter(|it| !known.agents.contains(it)));
                    if known.item.path.is_symlink() && !item.path.is_symlink() {
                        known.item = item;
                    }
                }
            }
        }
    }
    let mut locks = HashMap::new();
    for installed in &mut all {
        installed.from = source(&installed.item, &mut locks).into();
    }
    Ok(all)
}

/// As the installer recorded it, which nothing has checked.
fn source(item: &Item, locks: &mut HashMap<PathBuf, serde_json::Value>) -> String {
    let base: Option<&Path> = item.path.ancestors().nth(3);
    for file in base.into_iter().flat_map(|base| LOCK_FILES.map(|it| base.join(it))) {
        let lock =
            locks.entry(file).or_insert_with_key(|file| read_settings(file).unwrap_or_default());
        if let Some(source) = lock["skills"][&item.name]["source"].as_str() {
            return format!("{source}, by npx skills");
        }
    }
    match item.place {
        Place::Installed => {
            format!("the marketplace {}", item.name.rsplit('@').next().unwrap_or_default())
        }
        _ if item.path.join(".clawhub").is_dir() => "ClawHub".into(),
        Place::Home => "your home folder".into(),
        Place::Project => "this project".into(),
        Place::Fixed => "the agent or the system".into(),
    }
}
