//! Verifying an OpenSSF Model Signing bundle against the skill that carries it.

mod bundle;
mod coverage;
mod trust;

use std::collections::BTreeMap;

use self::bundle::Bundle;
use super::package::{self, Contents, Package, records};
use crate::sandbox::Mode;
use crate::skill::{
    Anchor, Delivery, Digest, Finding, Limits, Node, SIGNATURE_FILE, Signature, Snapshot,
};
use crate::worker::document::{Content, Document, Role};

/// The signer leaves these out.
const NEVER_SIGNED: [&str; 3] = [SIGNATURE_FILE, ".gitignore", ".gitattributes"];

pub fn check(
    drop: Snapshot,
    anchors: &[Anchor],
    limits: &Limits,
    mode: Mode,
) -> Result<Signature, Finding> {
    let (contents, _) = package::split(drop, limits, mode.scope)?;
    let folder = match &contents {
        Contents::Skill(folder) => folder,
        // A scan has taken the plugin's skills out, so only a vault sees all that was signed.
        Contents::Other(folder) if mode.delivery == Delivery::Rebuilt => folder,
        _ => return Ok(Signature::Absent),
    };
    let Some(file) = folder.entries.iter().find(|it| it.path == SIGNATURE_FILE.as_bytes()) else {
        return Ok(Signature::Absent);
    };
    let signed = Bundle::parse(file.node.content())
        .and_then(|bundle| Ok((trust::signer(&bundle, anchors)?, bundle.payload)));
    let (anchor, statement) = match signed {
        Ok(signed) => signed,
        Err(cause) => return Ok(Signature::Untrusted(cause.into())),
    };

    let files: BTreeMap<Vec<u8>, Option<Digest>> = (folder.entries.iter())
        .map(|entry| match &entry.node {
            Node::File { bytes, .. } => (entry.path.clone(), Some(Digest::of(bytes))),
            Node::Link { .. } | Node::Special => (entry.path.clone(), None),
        })
        .collect();
    let documents = Package::open_as_it_came(contents, limits, mode.delivery)?.documents;
    let unlisted = documents.iter().filter(|it| may_be_unlisted(it)).map(|it| it.path.as_bytes());
    let fault = coverage::compare(&statement, files, &unlisted.collect()).err();
    Ok(Signature::Trusted { anchor, fault: fault.map(Into::into) })
}

/// What a rebuild drops, or else what nothing loads.
fn may_be_unlisted(document: &Document) -> bool {
    document.role == Role::Litter
        || match &document.content {
            Content::Text { .. } => NEVER_SIGNED.contains(&document.path.as_str()),
            Content::Binary { bytes, .. } => records::is_record(&document.path, bytes),
        }
}
