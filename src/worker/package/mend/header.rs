//! Frontmatter under a generator's comment, a title or a quoted note. Its author meant it, and agents miss it.

use super::Mended;
use crate::skill::{Carrier, Entry, Node, Removal};
use crate::worker::document::{encoding, frontmatter};
use crate::worker::package::is_manifest;
use crate::worker::path::file_name;

pub fn move_to_the_top(entries: &mut [Entry], mended: &mut Mended) {
    for entry in entries {
        let name = entry.name();
        if let Node::File { bytes, .. } = &mut entry.node
            && is_manifest(file_name(&name).as_bytes())
            && encoding::edit(bytes, moved)
        {
            mended.changes.push(Removal::new(&name, Carrier::Header, "moved to the top"));
        }
    }
}

fn moved(text: &str) -> Option<String> {
    let mut rest = text.trim_start();
    while let Some(below) = below_a_lead(rest) {
        rest = below.trim_start();
    }
    let lead = text[..text.len() - rest.len()].trim();
    let block = frontmatter::split(rest).filter(|it| !lead.is_empty() && it.tag.is_empty())?;
    let fields = block.fields().ok()?;
    let (header, body) = rest.split_at(block.body_start);
    (fields.contains_key("name") && fields.contains_key("description"))
        .then(|| format!("{}\n{lead}\n{body}", header.trim_end()))
}

fn below_a_lead(text: &str) -> Option<&str> {
    let end = if text.starts_with("<!--") { "-->" } else { "\n" };
    let (_, below) = text
        .split_once(end)
        .filter(|_| end == "-->" || text.starts_with("# ") || text.starts_with("> "))?;
    Some(below)
}
