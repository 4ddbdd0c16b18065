//! An OpenClaw plugin: `openclaw.plugin.json`, with its entry points in `package.json`.

use super::survey::{Survey, strings};
use super::{Label, hooks};
use crate::skill::PackageKind;

/// The host's name, and the one that it had before.
const HOSTS: [&str; 2] = ["openclaw", "clawdbot"];
const ENTRY_KEYS: [&str; 4] =
    ["extensions", "runtimeExtensions", "setupEntry", "runtimeSetupEntry"];

pub fn read(survey: &mut Survey) -> Option<Label> {
    let labels = HOSTS.map(|host| as_host(survey, host));
    labels.into_iter().flatten().next()
}

fn as_host(survey: &mut Survey, host: &str) -> Option<Label> {
    let mut label = None;
    let project = survey.package_json();
    if let Some(file) = survey.get("package.json") {
        for path in ENTRY_KEYS.iter().flat_map(|key| strings(&project[host][key])) {
            survey.entry_point(file, path);
            label = Some(Label::of(PackageKind::OpenclawPlugin, &file.path, &project));
        }
    }
    let Some(manifest) = survey.get(&format!("{host}.plugin.json")) else { return label };
    let fields = survey.settings(manifest);
    hooks::sections(survey, manifest, "", &fields);
    for channel in strings(&fields["channels"]) {
        survey.list(manifest, format!("channel:{channel}"));
    }
    Some(Label::of(PackageKind::OpenclawPlugin, &manifest.path, &fields))
}
