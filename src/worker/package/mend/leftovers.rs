//! What the author's machine left behind: installed dependencies, history, and links to nowhere.

use std::collections::{BTreeMap, BTreeSet};

use super::Mended;
use crate::skill::{Carrier, Dependencies, Entry, Finding, MARKETPLACE_FILE, Node, Removal, git};
use crate::worker::document::encoding;
use crate::worker::package::references::references;
use crate::worker::package::{is_manifest, links, litter};
use crate::worker::path::{file_name, folders_above};

pub fn leave_out(entries: &mut Vec<Entry>, mended: &mut Mended) {
    // It can lead to plugins that were not inspected, and the vault has a marketplace of its own.
    for list in entries.extract_if(.., |entry| entry.path == MARKETPLACE_FILE.as_bytes()) {
        mended.changes.push(Removal::new(&list.name(), Carrier::File, ""));
    }
    let paths: BTreeSet<String> = entries.iter().map(Entry::name).collect();
    let dependencies = Dependencies::among(paths.iter().map(String::as_str));
    let mut folders: BTreeMap<String, Vec<String>> = BTreeMap::new();
    entries.retain(|entry| {
        let path = entry.name();
        let history = || folders_above(&path).filter(|it| file_name(it) == ".git").last();
        let history = || history().filter(|_| git::is_object(&path));
        let folder = dependencies.folder_of(&path).or_else(history).map(str::to_owned);
        folder.map(|folder| folders.entry(folder).or_default().push(path)).is_none()
    });
    let mut dead = links::unreached(entries);
    dead.retain(|link| !litter::by_name(link) && !is_manifest(file_name(link).as_bytes()));
    if folders.is_empty() && dead.is_empty() {
        return;
    }

    let named = named_paths(entries);
    for (folder, files) in folders {
        let count = format!("a tool's own folder, with {} files", files.len());
        mended.changes.push(Removal::new(&format!("{folder}/"), Carrier::File, &count));
        // Instructions name a Python environment in order to make it.
        let is_vendored = file_name(&folder) == "node_modules";
        let needed = files.iter().filter(|_| is_vendored).find(|file| named.contains(*file));
        mended.faults.extend(needed.map(|file| {
            let finding = Finding::new(rule!("package.named-file-left-out")).in_file(file);
            finding.because("installed dependencies are not delivered")
        }));
    }
    // One that the skill names stays, and the skill is refused for it.
    dead.retain(|link| !named.contains(link) && !named.contains(file_name(link)));
    entries.retain(|entry| {
        let Node::Link { target } = &entry.node else { return true };
        let is_dead = dead.contains(&entry.name());
        let target = format!("a link to {}", String::from_utf8_lossy(target));
        mended.changes.extend(is_dead.then(|| Removal::new(&entry.name(), Carrier::File, &target)));
        !is_dead
    });
}

/// Each run of up to eight parts of each path in the texts, since one may begin with a variable.
/// A plain word is no path, and a URL or a hidden folder of the user's is not the skill's.
fn named_paths(entries: &[Entry]) -> BTreeSet<String> {
    const MAX_PARTS: usize = 8;
    let mut named = BTreeSet::new();
    let files = entries.iter().filter(|it| matches!(it.node, Node::File { .. }));
    for text in files.filter_map(|it| encoding::decode(it.node.content())).map(|it| it.text) {
        let words = references(&text).map(|range| &text[range]);
        for word in words
            .filter(|it| it.contains(['/', '.']) && !it.starts_with("//") && !it.starts_with("/."))
        {
            let parts: Vec<&str> = word.split('/').collect();
            let runs = (1..=MAX_PARTS).flat_map(|length| parts.windows(length));
            named.extend(runs.map(|run| run.join("/")));
        }
    }
    named
}
