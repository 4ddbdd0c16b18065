//! What was done to take a unit out of its drop. It travels as a file among the unit's own, so
//! that the kept original gives the same result whenever it is opened again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Mended;
use crate::skill::{Carrier, Entry, Finding, MAX_PATH_BYTES, Node, Removal, SkillName};
use crate::worker::document::encoding;
use crate::worker::package::references::{is_in_a_path, references};

const FILE: &str = ".vault-additions.json";

#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    /// For each path, where in the drop its content came from.
    pub added: BTreeMap<String, String>,
    /// For each file, the old and new spellings of paths in it.
    pub respelt: BTreeMap<String, BTreeMap<String, String>>,
    /// Named, but hidden or too large to copy.
    pub missing: BTreeSet<String>,
    /// The name that the operator's list gives it in place of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alias: Option<SkillName>,
}

impl Additions {
    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
            && self.respelt.is_empty()
            && self.missing.is_empty()
            && self.alias.is_none()
    }

    pub fn note_alias(entries: &mut Vec<Entry>, alias: &SkillName) {
        let others = Self::take_from(entries).unwrap_or_default();
        entries.retain(|entry| entry.path != FILE.as_bytes());
        entries.extend(Self { alias: Some(alias.clone()), ..others }.into_entry());
        entries.sort_by(|one, other| one.path.cmp(&other.path));
    }

    fn take_from(entries: &mut Vec<Entry>) -> Option<Self> {
        let index = entries.iter().position(|entry| entry.path == FILE.as_bytes())?;
        let additions = serde_json::from_slice(entries[index].node.content()).ok()?;
        entries.remove(index);
        Some(additions)
    }

    pub fn into_entry(self) -> Option<Entry> {
        let bytes = serde_json::to_vec_pretty(&self).ok().filter(|_| !self.is_empty())?;
        Some(Entry { path: FILE.into(), node: Node::File { bytes, executable: false } })
    }
}

/// An author can write this file too, and gains nothing: its effect is inspected, and reported.
/// Gives the alias, which is set once the frontmatter is in its place.
pub fn apply(entries: &mut Vec<Entry>, mended: &mut Mended) -> Option<SkillName> {
    let Additions { added, respelt, missing, alias } = Additions::take_from(entries)?;
    for (path, source) in added {
        mended.changes.push(Removal::new(&path, Carrier::Added, &format!("from {source}")));
    }
    for path in missing {
        let finding = Finding::new(rule!("package.named-file-left-out")).in_file(&path);
        mended.faults.push(finding.because("it lies outside the skill, and cannot be copied"));
    }
    for entry in entries {
        let name = entry.name();
        if let (Some(spellings), Node::File { bytes, .. }) = (respelt.get(&name), &mut entry.node) {
            encoding::edit(bytes, |text| {
                let mut respelt = String::new();
                let mut done = 0;
                for range in references(text) {
                    let old = &text[range.clone()];
                    let Some(new) =
                        spellings.get(old).filter(|new| old.contains('/') && is_a_path(new))
                    else {
                        continue;
                    };
                    respelt.extend([&text[done..range.start], new]);
                    done = range.end;
                    let change = format!("{old} is now {new}");
                    mended.changes.push(Removal::new(&name, Carrier::Reference, &change));
                }
                Some(respelt + &text[done..])
            });
        }
    }
    alias
}

fn is_a_path(text: &str) -> bool {
    text.starts_with('.') && text.len() <= MAX_PATH_BYTES && text.chars().all(is_in_a_path)
}
