//! What a skill says of itself and carries with it: its name, addresses, needs and credentials.

pub mod credentials;
mod imitation;
mod needs;
mod surface;

use crate::skill::MANIFEST_FILE;
use crate::worker::package::{Document, Package, frontmatter};
use crate::worker::reporter::Reporter;

/// The entries of a file in `patterns/lists/`.
macro_rules! list {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/patterns/lists/", $name, ".txt"))
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
    };
}
use list;

/// Runs once the capabilities are known.
pub fn report(package: &Package, reporter: &mut Reporter) {
    let manifest = package.documents.iter().find(|document| document.path == MANIFEST_FILE);
    let text = manifest.and_then(Document::text).map_or("", |(_, text)| text);
    let block = frontmatter::split(text);
    let body = &text[block.as_ref().map_or(0, |block| block.body_start)..];
    let fields = block.and_then(|block| block.fields().ok()).unwrap_or_default();
    let field = |key| fields.get(key).and_then(|value| value.as_str());

    imitation::in_name(field("name").unwrap_or(package.name.as_str()), text, reporter);
    imitation::in_addresses(package, reporter);
    needs::report(package, reporter);
    surface::measure(field("description").unwrap_or_default(), body, reporter.signals());
}
