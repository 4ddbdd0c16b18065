//! The list from which Claude Code and Codex install the volume's plugins.
//!
//! It follows from the signed index alone, so a verifier writes it again and compares.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::Problem;
use crate::skill::{File, Limits, SafePath, SkillName, Snapshot, Tree};

/// In the volume.
pub const FOLDER: &str = ".claude-plugin";
const FILE: &str = "marketplace.json";
/// An agent knows each plugin as `NAME@vault-skills`.
pub const NAME: &str = "vault-skills";

pub fn folder(plugins: &BTreeSet<SkillName>) -> Tree {
    let entry = |name: &SkillName| json!({ "name": name, "source": format!("./{name}") });
    let plugins: Vec<_> = plugins.iter().map(entry).collect();
    let list = json!({ "name": NAME, "owner": { "name": NAME }, "plugins": plugins });
    let file = File { bytes: format!("{list:#}\n").into(), executable: false };
    let mut tree = Tree::default();
    tree.insert(SafePath::new(FILE).expect("the name is fixed"), file)
        .expect("it is the only file");
    tree
}

pub fn check(volume: &Path, plugins: &BTreeSet<SkillName>) -> Result<(), Problem> {
    let found = Snapshot::read(&volume.join(FOLDER), &Limits::default());
    match found {
        Ok(found) if found.is_folder && found.digest() == folder(plugins).digest() => Ok(()),
        _ => Err(Problem::Marketplace),
    }
}
