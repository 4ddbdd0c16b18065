//! From the name that a Claude Code event gives to the files that it could stand for.
//!
//! Every candidate is returned, so the order in which they shadow each other does not matter. The
//! usual name costs a few looks at the disk, however many skills there are.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::settings::plugin_name;
use super::{AGENT, in_added_folders, plugins};
use crate::agents::items::{self, Holds, SUBAGENTS, kind_of_folder, manifest_in};
use crate::agents::{Item, Judge, Kind, Place, Surroundings};
use crate::skill::SafePath;

/// The skills and commands that Claude Code carries in itself, and lets the model choose.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "batch", "claude-api", "code-review", "dataviz", "debug", "deep-research", "design-sync",
    "doctor", "fewer-permission-prompts", "init", "insights", "keybindings-help", "loop",
    "plugin-authoring", "review", "run", "run-skill-generator", "schedule", "security-review",
    "simplify", "statusline", "team-onboarding", "update-config", "verify", "workflow-authoring",
];

/// An item, and the page of it that is loaded, if that is known.
pub type Found = (Item, Option<PathBuf>);

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.contains(&name)
}

/// `skill`, `plugin:skill`, `folder:command` or `nested/project:skill`.
#[derive(Clone, Copy)]
struct Name<'a> {
    whole: &'a str,
    /// What stands before the first colon.
    prefix: Option<&'a str>,
    last: &'a str,
}

pub fn skill(here: &Surroundings, judge: &Judge, whole: &str) -> Result<Vec<Found>> {
    let prefix = whole.split_once(':').map(|(prefix, _)| prefix);
    let name = Name { whole, prefix, last: whole.rsplit(':').next().unwrap_or(whole) };
    let mut items = at_the_usual_paths(here, name)?;
    let brought_in = [plugins::enabled(here)?, in_added_folders(here)?].concat();
    items.extend(brought_in.into_iter().filter(|item| name.fits(item)));
    if items.is_empty() && !is_built_in(whole) {
        return by_a_search(here, judge, name);
    }
    items.dedup_by(|one, other| one.path == other.path);
    Ok(items.into_iter().map(|item| with_page(item, name.last)).collect())
}

impl Name<'_> {
    fn fits(self, item: &Item) -> bool {
        match (item.kind, self.prefix) {
            (Kind::Plugin, Some(prefix)) => {
                item.name.split('@').next() == Some(prefix) || plugin_name(item) == prefix
            }
            (Kind::Plugin, None) => page_in(&item.path, self.whole).is_some(),
            (Kind::Agent, _) => false,
            _ => item.name == self.whole || item.name == self.last,
        }
    }
}

fn at_the_usual_paths(
    here: &Surroundings,
    Name { whole, prefix, last }: Name,
) -> Result<Vec<Item>> {
    let as_path = SafePath::new(&whole.replace(':', "/"))?;
    let mut places = AGENT.places(here);
    let nested = prefix.map(|it| here.project.join(it).join(".claude/skills"));
    places.extend(nested.map(|folder| (folder, Place::Project, Holds::Skills(1))));
    let mut items = Vec::new();
    for (folder, place, holds) in places {
        let paths = match holds {
            // A skill's folder with a manifest in it is a plugin, and gives its name as a prefix.
            Holds::Skills(1) => {
                [whole, last].into_iter().chain(prefix).map(|it| folder.join(it)).collect()
            }
            Holds::Skills(_) => {
                let buckets = items::entries(&folder)?.into_iter().chain([folder]);
                buckets.map(|bucket| bucket.join(last)).collect()
            }
            Holds::Files(Kind::Command, _) => {
                let names = [
                    format!("{}.md", as_path.as_str()),
                    format!("{last}.md"),
                    as_path.as_str().into(),
                ];
                names.map(|it| folder.join(it)).into()
            }
            _ => Vec::new(),
        };
        for path in paths {
            let is_a_command = matches!(holds, Holds::Files(..)) && path.is_file();
            let is_a_plugin =
                || prefix.is_some_and(|it| path.ends_with(it)) && path.join("skills").is_dir();
            let kind = if is_a_command { Some(Kind::Command) } else { kind_of_folder(&path) };
            let kind = kind.or_else(|| is_a_plugin().then_some(Kind::Plugin));
            items.extend(kind.map(|kind| Item { kind, path, name: whole.into(), place }));
        }
    }
    Ok(items)
}

/// For a skill in a nested project, or one that goes by another name than its folder's.
fn by_a_search(here: &Surroundings, judge: &Judge, name: Name) -> Result<Vec<Found>> {
    let (fitting, others): (Vec<_>, _) =
        AGENT.items(here)?.into_iter().partition(|it| name.fits(it));
    if !fitting.is_empty() {
        return Ok(fitting.into_iter().map(|item| with_page(item, name.last)).collect());
    }
    Ok(judge
        .declaring(name.last, others)?
        .into_iter()
        .map(|(item, page)| (item, Some(page)))
        .collect())
}

fn with_page(item: Item, name: &str) -> Found {
    let page = match item.kind {
        Kind::Command | Kind::Agent => Some(item.path.clone()),
        Kind::Skill => manifest_in(&item.path),
        Kind::Plugin => page_in(&item.path, name).or_else(|| manifest_in(&item.path)),
    };
    (item, page)
}

fn page_in(plugin: &Path, name: &str) -> Option<PathBuf> {
    let command = || Some(plugin.join(format!("commands/{name}.md"))).filter(|it| it.exists());
    manifest_in(&plugin.join("skills").join(name)).or_else(command)
}

/// `name` is `agent` or `plugin:agent`. One that is built in has no files.
pub fn subagent(here: &Surroundings, judge: &Judge, name: &str) -> Result<Vec<Found>> {
    // Claude Code passes over letter case and the marks between words.
    let plain = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let wanted = plain(name.rsplit(':').next().unwrap_or(name));
    let mut items = [plugins::enabled(here)?, in_added_folders(here)?].concat();
    for (folder, place, holds) in AGENT.places(here) {
        items.extend(items::list(&folder, place, holds)?);
    }
    let mut found = Vec::new();
    for item in items {
        let pages = match item.kind {
            Kind::Agent => vec![item.clone()],
            Kind::Plugin => items::list(&item.path.join("agents"), Place::Fixed, SUBAGENTS)?,
            Kind::Skill | Kind::Command => continue,
        };
        if item.kind == Kind::Plugin
            && name.split_once(':').is_some_and(|(it, _)| it == plugin_name(&item))
        {
            found.push((item.clone(), None));
        }
        for page in pages {
            let declared =
                judge.heading(&page.path).map(|it| it.name.map(|name| plain(name.as_str())));
            // A page that cannot be read might have any name.
            if declared.map_or(true, |it| it.unwrap_or_else(|| plain(&page.name)) == wanted) {
                found.push((item.clone(), Some(page.path)));
            }
        }
    }
    Ok(found)
}

/// The item that holds `file`, or all of them if the event names none. What was deleted cannot be loaded.
pub fn changed(here: &Surroundings, file: Option<&Path>) -> Result<Vec<Item>> {
    let mut items = AGENT.items(here)?;
    let Some(file) = file else { return Ok(items) };
    let holds_it = |item: &Item| {
        file.starts_with(&item.path)
            || item.path.canonicalize().is_ok_and(|it| file.starts_with(it))
    };
    items.retain(holds_it);
    let around = file.ancestors().find(|folder| manifest_in(folder).is_some());
    if let Some(path) = around.or(file.is_file().then_some(file)).filter(|_| items.is_empty()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let kind = if path.is_file() { Kind::Command } else { Kind::Skill };
        items.push(Item { kind, path: path.into(), name, place: Place::Fixed });
    }
    Ok(items)
}
