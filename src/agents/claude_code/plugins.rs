//! Claude Code's installed plugins, each at the folder that it is loaded from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::{AGENT, settings};
use crate::agents::setup::read_settings;
use crate::agents::{Item, Kind, Place, Surroundings};
use crate::skill::MARKETPLACE_FILE;

pub const INSTALLED: &str = "plugins/installed_plugins.json";
pub const MARKETPLACES: &str = "plugins/known_marketplaces.json";

/// All that no setting switches off.
pub fn enabled(here: &Surroundings) -> Result<Vec<Item>> {
    let own = here.own_folder(&AGENT);
    let installed = read_settings(&own.join(INSTALLED))?["plugins"].take();
    let known = read_settings(&own.join(MARKETPLACES))?;
    let layers = settings::layers(here);
    let setting =
        |key: &str, name: &str| layers.iter().map(|it| &it[key][name]).find(|it| !it.is_null());

    let named = layers.iter().map(|layer| &layer["enabledPlugins"]).chain([&installed]);
    let ids: BTreeSet<&String> =
        named.filter_map(Value::as_object).flat_map(|it| it.keys()).collect();
    let mut plugins = Vec::new();
    for id in
        ids.into_iter().filter(|id| setting("enabledPlugins", id).is_none_or(|it| *it != false))
    {
        let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
        // A project may declare a marketplace of a name that is known already.
        let declared =
            setting("extraKnownMarketplaces", marketplace).into_iter().chain([&known[marketplace]]);
        let folders = declared.filter_map(|it| local_folder(&it["source"], &here.project));
        let mut paths: BTreeSet<PathBuf> =
            folders.filter_map(|folder| in_marketplace(&folder, name)).collect();
        if paths.is_empty() {
            let installs = &installed[id];
            let installs =
                installs.as_array().map_or(std::slice::from_ref(installs), Vec::as_slice);
            let applies = |it: &&Value| {
                it["projectPath"].as_str().is_none_or(|it| here.projects().contains(&Path::new(it)))
            };
            paths.extend(
                installs
                    .iter()
                    .filter(applies)
                    .filter_map(|it| it["installPath"].as_str().map(PathBuf::from)),
            );
        }
        let item =
            |path| Item { kind: Kind::Plugin, path, name: id.clone(), place: Place::Installed };
        plugins.extend(paths.into_iter().filter(|path| path.exists()).map(item));
    }
    Ok(plugins)
}

/// A marketplace on this machine is loaded from where it lies, and not from the copy in the cache.
fn local_folder(source: &Value, project: &Path) -> Option<PathBuf> {
    let path = project.join(source["path"].as_str()?);
    match source["source"].as_str()? {
        "directory" => Some(path),
        "file" => Some(path.parent()?.parent()?.to_owned()),
        _ => None,
    }
}

fn in_marketplace(folder: &Path, name: &str) -> Option<PathBuf> {
    let list = read_settings(&folder.join(MARKETPLACE_FILE)).ok()?;
    let entry = list["plugins"].as_array()?.iter().find(|entry| entry["name"] == name)?;
    let source = entry["source"].as_str()?;
    let root = list["metadata"]["pluginRoot"].as_str().filter(|_| !source.starts_with('.'));
    Some(folder.join(root.unwrap_or_default()).join(source).components().collect())
}
