//! Dividing a drop into the skills and plugins that a vault delivers, as its owner would.
//!
//! `roots.rs` says which folders they are, and `copies.rs` which only repeat another. Each of the
//! rest must work without the drop around it, so `outside.rs` gives it the files that it names.

mod copies;
mod files;
mod outside;
mod roots;

use std::collections::{BTreeMap, BTreeSet};

use self::files::Files;
use self::roots::{Kind, Roots};
use super::budget::Budget;
use super::litter;
use super::mend::Additions;
use super::split::{Contents, TOP};
use crate::skill::{
    Entry, Finding, LeftOut, LeftOutCause, Limits, Node, Scope, SkillName, Snapshot,
};
use crate::worker::path::{file_name, folders_above};
use crate::worker::tables::{TABLES, among};

/// A skill or a plugin, with its files under their own paths.
struct Unit {
    /// Its folder in the drop.
    root: String,
    kind: Kind,
    name: Option<SkillName>,
    entries: Vec<Entry>,
    additions: Additions,
}

pub fn divide(
    drop: Snapshot,
    limits: &Limits,
    scope: Scope,
) -> Result<(Contents, Vec<LeftOut>), Finding> {
    let files = Files::of(drop.entries);
    let roots = Roots::among(&files, scope);
    // Then nothing lies outside it, and its files need be neither copied nor searched.
    if let Some(kind) = roots.only_the_top() {
        let folder = Snapshot { entries: files.into_entries(), ..drop };
        return Ok((kind.contents(folder), Vec::new()));
    }
    let mut units = roots.units(&files);
    let (mut others, mut loose) = apart(&files, &roots);
    let mut left_out = Vec::new();
    let mut leave = |path: &str, cause| left_out.push(LeftOut { path: path.into(), cause });

    if scope == Scope::Units {
        let is_input = |unit: &Unit| is_among_tests(&unit.root);
        if !units.iter().all(is_input) {
            let inputs = units.extract_if(.., |unit| is_input(unit));
            inputs.for_each(|unit| leave(&unit.root, LeftOutCause::TestInput));
        }
        let mut budget = Budget::for_drop(limits);
        for unit in &mut units {
            let on_alias = |link: &str| leave(link, LeftOutCause::Copy);
            outside::copy_links(unit, &files, &roots, &mut budget, on_alias);
        }
        let places = copies::take_out(&mut units, |root| leave(root, LeftOutCause::Copy));
        for unit in &mut units {
            for carried in outside::carry(unit, &files, &roots, &places, &mut budget) {
                loose.remove(&carried);
            }
        }
    }
    let is_plain = left_out.is_empty() && others.is_empty();
    let dead = loose.extract_if(.., |path| files.escapes(path));
    left_out.extend(dead.map(|link| LeftOut { path: link.into(), cause: LeftOutCause::Link }));
    let outermost: BTreeSet<&str> = loose.iter().map(|path| roots.outermost_free(path)).collect();
    let in_no_skill = |path: &str| LeftOut { path: path.into(), cause: LeftOutCause::InNoSkill };
    left_out.extend(outermost.into_iter().map(in_no_skill));

    // A unit that differs from its folder is a member, so that those very bytes are kept for it.
    let is_alone = matches!(&units[..], [only] if only.additions.is_empty() && is_plain);
    if let Some(Unit { root, kind, entries, .. }) = units.pop_if(|_| is_alone) {
        let name = if root.is_empty() { drop.name } else { root.into() };
        return Ok((kind.contents(Snapshot { name, is_folder: true, entries }), left_out));
    }
    others.extend(units.into_iter().map(Unit::into_member));
    if others.is_empty() {
        let cause = "it holds no SKILL.md, and no Claude Code or Codex plugin";
        return Err(Finding::new(rule!("package.no-skill")).because(cause));
    }
    Ok((Contents::Collection(others), left_out))
}

/// What is in no unit: the entries that get a verdict each, and the paths of the others.
fn apart(files: &Files, roots: &Roots) -> (Vec<Snapshot>, BTreeSet<String>) {
    let mut members = Vec::new();
    let mut loose = BTreeSet::new();
    for (path, Entry { node, .. }) in files.iter() {
        if roots.owner(path).is_some() || litter::by_name(path) {
            continue;
        }
        let is_member = match node {
            Node::File { .. } => Snapshot::is_archive_name(path),
            Node::Link { .. } => false,
            Node::Special => true,
        };
        if is_member && !files.is_a_dependency(path) {
            let entries = vec![Entry { path: file_name(path).into(), node: node.clone() }];
            members.push(Snapshot { name: path.into(), is_folder: false, entries });
        } else {
            loose.insert(path.to_owned());
        }
    }
    (members, loose)
}

fn is_among_tests(root: &str) -> bool {
    folders_above(root).any(|folder| among(&TABLES.acts.material_folders, file_name(folder)))
}

/// For the folder of each unit, and of each copy of one, where the volume will have it.
type Places = BTreeMap<String, String>;

impl Unit {
    fn into_member(mut self) -> Snapshot {
        self.entries.extend(self.additions.into_entry());
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        let name = if self.root.is_empty() { TOP } else { &self.root };
        Snapshot { name: name.into(), is_folder: true, entries: self.entries }
    }
}
