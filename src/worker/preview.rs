//! The names and the size of what is in a drop.

use super::document::Content;
use super::package::{self, Contents, Package};
use crate::skill::{Delivery, Limits, Outline, Scope, Snapshot};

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
    for document in &package.documents {
        let text_bytes = document.text_or_empty().len() as u64;
        outline.size.text_bytes += text_bytes;
        outline.size.bytes += match &document.content {
            Content::Binary { bytes, .. } => bytes.len() as u64,
            Content::Text { .. } => text_bytes,
        };
    }
}
