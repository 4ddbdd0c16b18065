//! The entries of a package that are not opened.

use std::collections::BTreeMap;

use super::litter;
use crate::skill::{Delivery, Dependencies, Entry, Finding, Limits, Node};

/// Takes them out, and returns a finding for each that the agent could still load.
pub fn take_out(entries: &mut Vec<Entry>, limits: &Limits, delivery: Delivery) -> Vec<Finding> {
    match delivery {
        Delivery::Rebuilt => {
            // A rebuild drops litter, so the links in it lead nowhere.
            entries
                .retain(|it| matches!(it.node, Node::File { .. }) || !litter::by_name(&it.name()));
            Vec::new()
        }
        Delivery::AsIs => take_out_dependencies(entries, limits),
    }
}

fn take_out_dependencies(entries: &mut Vec<Entry>, limits: &Limits) -> Vec<Finding> {
    let files: Vec<_> = entries.iter().map(|it| (it.name(), it.node.content().len())).collect();
    let dependencies = Dependencies::among(files.iter().map(|(path, _)| path.as_str()));
    let mut unchecked = BTreeMap::from_iter(dependencies.too_large(&files, limits));
    for (entry, (path, _)) in entries.iter().zip(&files) {
        if let Some(folder) = dependencies.folder_of(path)
            && is_interpreter_link(&path[folder.len()..], &entry.node)
        {
            let cause = "it links to an interpreter that is not among the package's files";
            unchecked
                .entry(folder.into())
                .or_insert_with(|| Dependencies::unchecked(folder, cause));
        }
    }
    entries.retain(|it| {
        dependencies.folder_of(&it.name()).is_none_or(|it| !unchecked.contains_key(it))
    });
    unchecked.into_values().collect()
}

/// Every Python environment has these, so they do not show that a package is hostile.
fn is_interpreter_link(path_in_folder: &str, node: &Node) -> bool {
    let is_named = path_in_folder.starts_with("/bin/py");
    is_named && matches!(node, Node::Link { .. })
}
