//! Giving a skill or a plugin another name, so that it can be kept beside a namesake. Agents go by
//! the name in its files, and not only by its folder's.

use serde_json::{Map, Value};

use super::Mended;
use crate::skill::{Carrier, Entry, Node, PLUGIN_MANIFESTS, Removal, SkillName};
use crate::worker::document::{encoding, frontmatter};
use crate::worker::package::is_manifest;

pub fn rename(entries: &mut [Entry], alias: &SkillName, mended: &mut Mended) {
    for entry in entries {
        let path = entry.name();
        let Node::File { bytes, .. } = &mut entry.node else { continue };
        let is_renamed = if is_manifest(&entry.path) {
            encoding::edit(bytes, |text| Some(frontmatter::with_name(text, alias.as_str())))
        } else {
            PLUGIN_MANIFESTS.contains(&path.as_str())
                && encoding::edit(bytes, |text| plugin_with_name(text, alias))
        };
        if is_renamed {
            mended.changes.push(Removal::new(&path, Carrier::Name, &format!("it is now {alias}")));
        }
    }
}

fn plugin_with_name(manifest: &str, name: &SkillName) -> Option<String> {
    let mut fields: Map<String, Value> = serde_json::from_str(manifest).ok()?;
    fields.insert("name".into(), name.as_str().into());
    Some(format!("{:#}\n", Value::Object(fields)))
}
