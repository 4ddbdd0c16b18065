//! An OpenClaw plugin: `openclaw.plugin.json`, with its entry points in `package.json`.

use super::reading::{Reading, strings};
use super::{Label, wiring};
use crate::skill::PackageKind;

/// The host's name, and the one that it had before.
const HOSTS: [&str; 2] = ["openclaw", "clawdbot"];
const ENTRY_KEYS: [&str; 4] =
    ["extensions", "runtimeExtensions", "setupEntry", "runtimeSetupEntry"];

pub fn read(reading: &mut Reading) -> Option<Label> {
    let labels = HOSTS.map(|host| as_host(reading, host));
    labels.into_iter().flatten().next()
}

fn as_host(reading: &mut Reading, host: &str) -> Option<Label> {
    let (mut label, project) = (None, reading.package_json());
    if let Some(file) = reading.get("package.json") {
        for path in ENTRY_KEYS.iter().flat_map(|key| strings(&project[host][key])) {
            reading.entry_point(file, path);
            label = Some(Label::of(PackageKind::OpenclawPlugin, &file.path, &project));
        }
    }
    let Some(manifest) = reading.get(&format!("{host}.plugin.json")) else { return label };
    let fields = reading.settings(manifest);
    wiring::sections(reading, manifest, "", &fields);
    for channel in strings(&fields["channels"]) {
        reading.list(manifest, format!("channel:{channel}"));
    }
    Some(Label::of(PackageKind::OpenclawPlugin, &manifest.path, &fields))
}
