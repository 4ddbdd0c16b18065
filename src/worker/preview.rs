//! The names and the size of what is in a drop, and what a page's frontmatter points to.

use serde_json::Value;

use super::document::{Content, Document, Role};
use super::formats::yaml;
use super::package::{self, Contents, Package};
use crate::skill::{Delivery, Heading, Limits, MANIFEST_FILE, Outline, Scope, Snapshot};

/// A part that does not open is passed over. Its inspection will say why.
pub fn outline(drop: Snapshot, limits: &Limits) -> Outline {
    let mut outline = Outline::default();
    let mut pending = vec![(drop, Scope::Units, 0)];
    while let Some((part, scope, depth)) = pending.pop() {
        match package::split(part, limits, scope) {
            Ok((Contents::Collection(members), _)) if depth < limits.archive_depth => {
                pending.extend(members.into_iter().map(|member| {
                    let scope = if member.is_folder { Scope::OneUnit } else { Scope::Units };
                    (member, scope, depth + 1)
                }));
            }
            Ok((contents, _)) => {
                let opened = Package::open_mended(contents, limits, Delivery::Rebuilt);
                opened.iter().for_each(|package| add(package, &mut outline));
            }
            Err(_) => {}
        }
    }
    outline
}

fn add(package: &Package, outline: &mut Outline) {
    outline.packages.insert(package.name.clone(), package.documents.len());
    outline.lacks_a_file = outline.lacks_a_file || package.names_a_file_that_it_lacks();
    outline.neighbours.extend(package.neighbours().map(Into::into));
    for document in &package.documents {
        let text_bytes = document.text_or_empty().len() as u64;
        outline.size.text_bytes += text_bytes;
        outline.size.bytes += match &document.content {
            Content::Binary { bytes, .. } => bytes.len() as u64,
            Content::Text { .. } => text_bytes,
        };
    }
}

pub fn heading(page: Snapshot) -> Heading {
    let bytes = page.entries.first().map(|entry| entry.node.content().to_vec()).unwrap_or_default();
    let page = Document::new(MANIFEST_FILE.into(), bytes, Role::Manifest);
    let text = |key| yaml::scalar(page.field(key)).map(|text| text.trim().into());
    let listed = match page.field("skills") {
        Value::Array(names) => names.iter().filter_map(yaml::scalar).collect(),
        names => Vec::from_iter(yaml::scalar(names)),
    };
    // Agents also take several names in one string.
    let skills =
        listed.iter().flat_map(|names| names.split([',', ' ', '[', ']']).chain([names.as_ref()]));
    let skills = skills.filter(|name| !name.is_empty()).map(Into::into).collect();
    Heading { name: text("name"), skills, agent: text("agent") }
}
