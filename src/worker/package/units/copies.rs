//! Repositories ship one skill several times: for each agent, and again inside a plugin.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::roots::Kind;
use super::{Places, Unit};
use crate::skill::{Digest, Entry, MANIFEST_FILE};
use crate::worker::document::{Document, Role};
use crate::worker::package::is_manifest;
use crate::worker::path::{file_name, folder_of, folders_above, join};

/// A folder of such a name holds the copies for that agent. The most widely read come first.
const AGENTS: [&str; 9] =
    ["agents", "claude", "codex", "openclaw", "opencode", "cursor", "gemini", "copilot", "hermes"];

/// A unit that is kept, or a skill inside one.
struct Original {
    content: Digest,
    place: String,
    /// For a plugin's skill, whose name says little without the plugin's.
    description: Option<Value>,
}

/// Takes out each unit that repeats another of its name: exactly, or in one agent's folder.
pub fn take_out(units: &mut Vec<Unit>, mut on_copy: impl FnMut(&str)) -> Places {
    units.sort_by_cached_key(|unit| (unit.kind == Kind::Skill, rank(&unit.root), unit.root.len()));
    let mut originals: HashMap<(bool, String), Vec<Original>> = HashMap::new();
    let mut places = Places::new();
    units.retain(|unit| {
        let Some(name) = unit.name.as_ref().map(ToString::to_string) else { return true };
        let content = digest(unit.entries.iter(), 0);
        let alike = originals.entry((unit.kind == Kind::Skill, name.clone())).or_default();
        let is_for_one_agent = |it: &Original| {
            rank(&unit.root) > 0
                && it.description.as_ref().is_none_or(|it| *it == description(unit, ""))
        };
        if let Some(it) = alike.iter().find(|it| it.content == content || is_for_one_agent(it)) {
            places.insert(unit.root.clone(), it.place.clone());
            on_copy(&unit.root);
            return false;
        }
        alike.push(Original { content, place: name.clone(), description: None });
        for (folder, content) in skills_of_a_plugin(unit) {
            let description = Some(description(unit, &folder));
            let original = Original { content, place: join(&name, &folder), description };
            originals.entry((true, file_name(&folder).into())).or_default().push(original);
        }
        places.insert(unit.root.clone(), name);
        true
    });
    units.sort_by(|one, other| one.root.cmp(&other.root));
    places
}

/// Zero for a folder that is meant for any agent.
fn rank(root: &str) -> usize {
    let of_folder = |folder: &str| {
        let name = file_name(folder);
        let is_hidden = name.starts_with('.');
        let known = AGENTS.iter().position(|it| name.trim_start_matches('.') == *it);
        let known = known.filter(|&index| is_hidden || index > 0);
        let is_another = is_hidden && root.starts_with(&format!("{folder}/skills/"));
        known.or(is_another.then_some(AGENTS.len())).map(|index| index + 1)
    };
    folders_above(root).find_map(of_folder).unwrap_or(0)
}

/// That of the skill in this folder of the unit.
fn description(unit: &Unit, folder: &str) -> Value {
    let path = join(folder, MANIFEST_FILE);
    let manifest = unit.entries.iter().find(|it| it.path.eq_ignore_ascii_case(path.as_bytes()));
    let bytes = manifest.map(|it| it.node.content().to_vec()).unwrap_or_default();
    Document::new(path, bytes, Role::Manifest).field("description").clone()
}

fn skills_of_a_plugin(unit: &Unit) -> BTreeMap<String, Digest> {
    let manifests = unit
        .entries
        .iter()
        .map(Entry::name)
        .filter(|path| unit.kind == Kind::Plugin && is_manifest(file_name(path).as_bytes()));
    let with_digest = |manifest: String| {
        let prefix = format!("{}/", folder_of(&manifest));
        let inside = unit.entries.iter().filter(|it| it.path.starts_with(prefix.as_bytes()));
        (folder_of(&manifest).to_owned(), digest(inside, prefix.len()))
    };
    manifests.map(with_digest).collect()
}

fn digest<'a>(entries: impl Iterator<Item = &'a Entry>, prefix_bytes: usize) -> Digest {
    let sorted: BTreeMap<_, _> =
        entries.map(|it| (&it.path[prefix_bytes..], it.node.content())).collect();
    Digest::of_parts(sorted.into_iter().flat_map(<[&[u8]; 2]>::from))
}
