//! A Claude Code marketplace: `.claude-plugin/marketplace.json`, a list of plugins.
//!
//! A listed folder with a manifest of its own is another package. One without is read here.

use serde_json::Value;

use super::survey::{Survey, each, inside};
use super::{Label, claude_plugin};
use crate::skill::{MARKETPLACE_FILE, PackageKind};

pub fn read(survey: &mut Survey) -> Option<Label> {
    let manifest = survey.get(MARKETPLACE_FILE)?;
    let fields = survey.settings(manifest);
    for plugin in each(&fields["plugins"]).iter().filter(|plugin| plugin.is_object()) {
        let source = &plugin["source"];
        let local = local_source(&fields, plugin);
        if local.is_none() {
            let named =
                ["repo", "url", "package", "command"].iter().find_map(|key| source[key].as_str());
            let place = named.or(source.as_str()).unwrap_or_default();
            survey.list(manifest, format!("plugin:{place}"));
            survey.fault(rule!("plugin.part-elsewhere"), manifest, place);
        }
        if let Some(command) = source["command"].as_str() {
            survey.command(manifest, "source", &[command]);
        }
        claude_plugin::parts(survey, manifest, &local.unwrap_or_default(), plugin);
    }
    let label = Label::of(PackageKind::ClaudeMarketplace, &manifest.path, &fields);
    let nested = fields["metadata"]["description"].as_str().map(str::to_owned);
    Some(Label { description: label.description.clone().or(nested), ..label })
}

/// The folder of a listed plugin, if it lies within the marketplace's.
pub fn local_source(marketplace: &Value, plugin: &Value) -> Option<String> {
    let root = marketplace["metadata"]["pluginRoot"].as_str().unwrap_or_default();
    let source = plugin["source"].as_str().filter(|source| !source.contains(':'))?;
    inside(if source.starts_with("./") { "" } else { root }, source)
}
