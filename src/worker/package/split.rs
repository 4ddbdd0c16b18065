//! Finding the skills, and any other packages, in a drop.

use std::collections::BTreeMap;

use super::budget::Budget;
use super::{archive, links, litter, units};
use crate::skill::{
    Entry, Escaped, Finding, LeftOut, Limits, MANIFEST_FILE, Node, PackageRoots, Scope, Snapshot,
    is_packed_skill,
};
use crate::worker::document::{Document, Role};
use crate::worker::path::{file_name, within};

/// The name of a member that is the drop's top folder, less the packages in it.
pub const TOP: &str = ".";

pub enum Contents {
    /// A folder with a `SKILL.md` at its root.
    Skill(Snapshot),
    /// A plugin, a marketplace or a repository. For a scan, its skills have been taken out.
    Other(Snapshot),
    /// Folders and archives, each to be opened as a drop of its own.
    Collection(Vec<Snapshot>),
}

/// What a drop holds besides its packages.
#[derive(Default)]
pub struct Rest {
    /// For a scan: the files that are in no package, as a folder.
    pub files: Option<Snapshot>,
    /// For a vault: what it will not deliver.
    pub left_out: Vec<LeftOut>,
}

pub fn split(drop: Snapshot, limits: &Limits, scope: Scope) -> Result<(Contents, Rest), Finding> {
    let folder = if drop.is_folder { drop } else { open_file(drop, limits, scope)? };
    if matches!(scope, Scope::Units | Scope::OneUnit) {
        let (contents, left_out) = units::divide(folder, limits, scope)?;
        return Ok((contents, Rest { files: None, left_out }));
    }
    let (contents, files) = split_for_a_scan(folder, scope)?;
    Ok((contents, Rest { files, left_out: Vec::new() }))
}

/// An agent may load any copy and any part, so a scan gives each a verdict of its own.
fn split_for_a_scan(
    folder: Snapshot,
    scope: Scope,
) -> Result<(Contents, Option<Snapshot>), Finding> {
    if folder.entries.iter().any(|entry| is_manifest(&entry.path)) {
        return Ok((Contents::Skill(folder), None));
    }

    let mut roots: BTreeMap<Vec<u8>, Vec<Entry>> = folder
        .entries
        .iter()
        .filter(|entry| !litter::by_name(&entry.name()))
        .filter_map(|entry| {
            let slash = entry.path.iter().rposition(|&byte| byte == b'/')?;
            is_manifest(&entry.path[slash + 1..]).then(|| (entry.path[..slash].to_vec(), vec![]))
        })
        .collect();
    let mut rest = Vec::new();
    for Entry { path, node } in folder.entries {
        // The outermost root wins, so a nested SKILL.md stays part of the skill around it.
        let root = (0..path.len()).find(|&at| path[at] == b'/' && roots.contains_key(&path[..at]));
        if let Some(at) = root {
            let entry = Entry { path: path[at + 1..].to_vec(), node };
            roots.entry(path[..at].to_vec()).or_default().push(entry);
        } else {
            rest.push((String::from_utf8_lossy(&path).into_owned(), Entry { path, node }));
        }
    }

    let is_archive = |name: &str| Snapshot::is_archive_name(name) && !litter::by_name(name);
    let names = rest.iter().map(|(name, _)| name).filter(|name| !is_archive(name));
    let packages = PackageRoots::among(&names.cloned().collect::<Vec<_>>(), scope);
    let mut others: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    let mut members = Vec::new();
    let mut loose = Vec::new();
    for (name, Entry { path, node }) in rest {
        let is_archive = is_archive(&name);
        if let Some(root) =
            packages.owner(&name).filter(|_| !(is_archive && is_packed_skill(&name)))
        {
            let path = within(root, &path).to_vec();
            others.entry(root.to_owned()).or_default().push(Entry { path, node });
        } else if is_archive {
            let entries = vec![Entry { path: file_name(&name).into(), node }];
            members.push(Snapshot { name: name.into(), is_folder: false, entries });
        } else {
            loose.push(Entry { path, node });
        }
    }
    let has_others = !others.is_empty();
    members.extend(others.into_iter().map(|(root, entries)| Snapshot {
        name: if root.is_empty() { TOP.into() } else { root.into() },
        is_folder: true,
        entries,
    }));
    // A linked skill must not vanish without a word.
    links::check_loose(&loose)?;
    members.extend(roots.into_iter().filter(|(_, entries)| !entries.is_empty()).map(
        |(root, entries)| Snapshot {
            name: Escaped::new(&String::from_utf8_lossy(&root)),
            is_folder: true,
            entries,
        },
    ));

    let no_skill = |cause| Finding::new(rule!("package.no-skill")).because(cause);
    let contents = match members.as_slice() {
        [] if scope == Scope::Skills => return Err(no_skill("it holds no SKILL.md")),
        [] => {
            let cause = "it holds no SKILL.md, no plugin manifest, and no README with source code";
            return Err(no_skill(cause));
        }
        [only] if has_others && only.name.as_str() == TOP => {
            Contents::Other(Snapshot { name: folder.name.clone(), ..members.remove(0) })
        }
        [_] if has_others => Contents::Other(members.remove(0)),
        [only] if only.is_folder => Contents::Skill(members.remove(0)),
        _ => Contents::Collection(members),
    };
    let rest = Snapshot { name: folder.name, is_folder: true, entries: loose };
    Ok((contents, Some(rest).filter(|rest| !rest.entries.is_empty())))
}

pub fn is_manifest(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(MANIFEST_FILE.as_bytes())
}

/// A dropped file as the folder that it stands for.
fn open_file(drop: Snapshot, limits: &Limits, scope: Scope) -> Result<Snapshot, Finding> {
    let name = file_name(drop.name.as_str());
    // Claude Code loads a command as it does a skill.
    let is_command = scope == Scope::Everything && name.to_ascii_lowercase().ends_with(".md");
    let mut entries = match drop.entries.into_iter().next().map(|entry| entry.node) {
        Some(Node::File { bytes, .. }) if archive::is_archive(&bytes) => {
            archive::unpack(name, &bytes, &mut Budget::for_drop(limits))?
        }
        Some(Node::File { bytes, .. }) if is_lone_manifest(name, &bytes) || is_command => {
            let node = Node::File { bytes, executable: false };
            vec![Entry { path: MANIFEST_FILE.into(), node }]
        }
        Some(Node::Link { .. }) => {
            return Err(Finding::new(rule!("package.escaping-link")).in_file(name));
        }
        Some(Node::Special) => {
            return Err(Finding::new(rule!("package.special-file")).in_file(name));
        }
        _ if Snapshot::is_archive_name(name) => {
            return Err(
                Finding::new(rule!("package.damaged")).because("it does not begin as an archive")
            );
        }
        Some(node) if scope == Scope::Everything => vec![Entry { path: name.into(), node }],
        _ => {
            let cause = "it is neither an archive nor a SKILL.md";
            return Err(Finding::new(rule!("package.no-skill")).because(cause));
        }
    };
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem.trim_end_matches(".tar"));
    Ok(Snapshot { name: stem.into(), is_folder: true, entries })
}

/// `SKILL.md`, a browser's `SKILL (1).md`, or any Markdown whose frontmatter declares a skill.
fn is_lone_manifest(name: &str, bytes: &[u8]) -> bool {
    let name = name.to_ascii_lowercase();
    let Some(stem) = name.strip_suffix(".md") else { return false };
    let declares_a_skill = || {
        let document = Document::new(name.clone(), bytes.to_vec(), Role::Manifest);
        let fields = document.fields();
        fields.is_ok_and(|it| it.get("name").is_some() && it.get("description").is_some())
    };
    stem == "skill" || stem.starts_with("skill (") || declares_a_skill()
}
