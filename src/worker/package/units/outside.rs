//! What a unit needs from elsewhere in its drop.
//!
//! In the volume every skill lies directly under its name. So a file that it names outside any
//! skill is copied into it, and its paths to that file and to its siblings are spelt anew.

use std::collections::{BTreeSet, VecDeque};

use percent_encoding::percent_decode_str;

use super::files::Files;
use super::roots::Roots;
use super::{Places, Unit, is_among_tests};
use crate::skill::{Entry, MARKETPLACE_FILE, Node, is_readme};
use crate::worker::package::budget::Budget;
use crate::worker::package::litter;
use crate::worker::package::references::{references, relative, resolve};
use crate::worker::path::{file_name, folder_of, folders_above, join};

/// The copies lie in this folder of the skill as they lay in the drop, and so still find each other.
const SHARED: &str = "_shared";
/// An import leaves these out.
const IMPLIED_ENDINGS: [&str; 6] = ["", ".py", ".js", ".mjs", ".ts", ".sh"];

/// Replaces each link that leaves the unit, but not the drop, with what it leads to.
pub fn copy_links(
    unit: &mut Unit,
    files: &Files,
    roots: &Roots,
    budget: &mut Budget,
    mut on_alias: impl FnMut(&str),
) {
    for entry in std::mem::take(&mut unit.entries) {
        let link = entry.name();
        let place = join(&unit.root, &link);
        let leads_outside = |real: &String| {
            roots.at_or_above(real) != Some(&unit.root)
                && !folders_above(&place).any(|it| it == real)
        };
        let is_a_link = matches!(entry.node, Node::Link { .. });
        let real = is_a_link.then(|| files.real(&place)).flatten().filter(leads_outside);
        // It gives a skill below this one a second name.
        if real.as_ref().is_some_and(|it| {
            roots.at_or_above(it) == Some(it) && roots.owner(it) == Some(&unit.root)
        }) {
            on_alias(&place);
            continue;
        }
        let copies = real.as_ref().and_then(|real| copies(files, real, &link, budget));
        match real.zip(copies) {
            Some((real, copies)) => {
                unit.entries.extend(copies);
                unit.additions.added.insert(link, real);
            }
            None => unit.entries.push(entry),
        }
    }
}

/// The file `real`, or those below it, under the path `new`. `None` if there is none, or no room.
fn copies(files: &Files, real: &str, new: &str, budget: &mut Budget) -> Option<Vec<Entry>> {
    let mut room = budget.clone();
    let mut copies = Vec::new();
    for (path, _) in files.get(real).map(|it| (real, it)).into_iter().chain(files.below(real)) {
        let target =
            files.real(path).filter(|it| !litter::by_name(it) && !files.is_a_dependency(it));
        if let Some(node @ Node::File { bytes, .. }) = target.and_then(|it| files.get(&it)) {
            room.spend(path, bytes.len()).ok()?;
            let path = format!("{new}{}", &path[real.len()..]);
            copies.push(Entry { path: path.into(), node: node.clone() });
        }
    }
    *budget = room;
    Some(copies).filter(|it| !it.is_empty())
}

/// Gives a unit the files that it names, and those that they name. Returns their paths in the drop.
pub fn carry(
    unit: &mut Unit,
    files: &Files,
    roots: &Roots,
    places: &Places,
    budget: &mut Budget,
) -> BTreeSet<String> {
    let Some(home) = places.get(&unit.root) else { return BTreeSet::new() };
    let layout = Layout { files, roots, places, root: &unit.root.clone(), home };
    let own = unit
        .entries
        .iter()
        .map(Entry::name)
        .filter(|path| is_in_use(path) && path != MARKETPLACE_FILE);
    let own = own.map(|path| join(layout.root, &path)).filter(|path| !files.is_a_dependency(path));
    let mut pending: VecDeque<String> = own.collect();
    let mut carried = BTreeSet::new();
    let mut asked_for = BTreeSet::new();
    while let Some(path) = pending.pop_front() {
        let Some(document) = files.document(&path) else { continue };
        let text = document.text_or_empty();
        let words: BTreeSet<&str> = references(text).map(|range| &text[range]).collect();
        for word in words {
            let Some((target, respelt)) = layout.follow(&path, word) else { continue };
            // Such a file holds the settings or the secrets of the author's own project.
            if file_name(&target).starts_with('.') && !layout.is_in_a_unit(&target) {
                unit.additions.missing.insert(target);
                continue;
            }
            if let Some(respelt) = respelt {
                let file = layout.own_path(&path);
                unit.additions.respelt.entry(file).or_default().insert(word.into(), respelt);
            }
            if layout.is_in_a_unit(&target) || !asked_for.insert(target.clone()) {
                continue;
            }
            let Some(copies) = copies(files, &target, &join(SHARED, &target), budget) else {
                unit.additions.missing.insert(target);
                continue;
            };
            for copy in copies.into_iter().filter(|it| !file_name(&it.name()).starts_with('.')) {
                let source = copy.name()[SHARED.len() + 1..].to_owned();
                if carried.insert(source.clone()) {
                    unit.additions.added.insert(copy.name(), source.clone());
                    unit.entries.push(copy);
                    // Pages link on until they take in the whole repository.
                    let is_a_page = source.ends_with(".md");
                    let leads_on = !is_a_page || (layout.is_in_a_unit(&path) && is_in_use(&source));
                    pending.extend(leads_on.then_some(source));
                }
            }
        }
    }
    carried
}

/// A README is for people, and tests for the author.
fn is_in_use(path: &str) -> bool {
    !(litter::by_name(path) || is_readme(&file_name(path).to_lowercase()) || is_among_tests(path))
}

/// Where the drop's files will be, as one skill sees them.
struct Layout<'a> {
    files: &'a Files,
    roots: &'a Roots,
    places: &'a Places,
    root: &'a str,
    /// The skill's folder in the volume.
    home: &'a str,
}

impl Layout<'_> {
    /// What `word` in `file` names outside the skill, and its new spelling if it needs one.
    fn follow(&self, file: &str, word: &str) -> Option<(String, Option<String>)> {
        let is_own = self.is_in_a_unit(file);
        // Between shared files an import needs no slash.
        let is_an_import = !is_own && !file.ends_with(".md");
        if !(word.contains('/') || (!is_own && word.contains('.')) || is_an_import) {
            return None;
        }
        let plain = percent_decode_str(word).decode_utf8_lossy();
        let bases = [folder_of(file)].into_iter().chain(is_own.then_some(self.root));
        let (base, named, ending) = bases.into_iter().find_map(|base| {
            let named = resolve(base, &plain)?;
            let is_there = |ending: &&str| match *ending {
                "" if word.contains('/') => self.files.has(&named),
                _ => self.files.get(&format!("{named}{ending}")).is_some(),
            };
            IMPLIED_ENDINGS.into_iter().find(is_there).map(|ending| (base, named, ending))
        })?;
        let target = format!("{named}{ending}");
        let stays_inside = is_own && self.roots.at_or_above(&target) == Some(self.root);
        let is_a_parent = self.roots.holds_a_unit(&target) && !self.places.contains_key(&target);
        let is_a_tools =
            litter::by_name(&target) || self.files.is_a_dependency(&join(&target, "a"));
        if stays_inside || is_a_parent || is_a_tools {
            return None;
        }
        let (from, to) = (self.published(base)?, self.published(&named)?);
        let still_works = resolve(&from, &plain).as_ref() == Some(&to);
        let slash = if word.ends_with('/') { "/" } else { "" };
        Some((target, (!still_works).then(|| relative(&from, &to).replace(' ', "%20") + slash)))
    }

    fn is_in_a_unit(&self, path: &str) -> bool {
        self.roots.at_or_above(path).is_some()
    }

    /// `None` within a unit that is not delivered.
    fn published(&self, path: &str) -> Option<String> {
        Some(match self.roots.at_or_above(path) {
            Some(root) => join(self.places.get(root)?, path[root.len()..].trim_start_matches('/')),
            None => join(&join(self.home, SHARED), path),
        })
    }

    /// The path within the skill, for one of its own files or a shared one.
    fn own_path(&self, path: &str) -> String {
        if self.is_in_a_unit(path) {
            path[self.root.len()..].trim_start_matches('/').into()
        } else {
            join(SHARED, path)
        }
    }
}
