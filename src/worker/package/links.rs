//! Turning entries into real files: links inside the skill become copies, the rest is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use super::budget::Budget;
use super::litter;
use crate::skill::{Entry, File, Finding, Node, PathError, RuleId, SafePath, Tree, git};

/// Linux gives up at the same bounds.
const MAX_HOPS: usize = 40;
const MAX_TARGET_BYTES: usize = 4096;

/// The target of each link.
#[derive(Default)]
pub struct Links(BTreeMap<String, String>);

pub fn materialise(entries: Vec<Entry>, budget: &mut Budget) -> Result<Tree, Finding> {
    let mut files = Vec::new();
    let mut links = Links::default();
    for Entry { path, node } in entries {
        let name = String::from_utf8_lossy(&path).into_owned();
        match node {
            // macOS marks a folder's own icon with an empty file, whose name ends in CR.
            Node::File { bytes, .. } if bytes.is_empty() && name.ends_with("Icon\r") => {}
            Node::File { bytes, executable } => {
                budget.spend(&name, bytes.len())?;
                files.push((safe(&path)?, File { bytes, executable }));
            }
            Node::Link { target } => {
                safe(&path)?;
                if links.0.insert(name.clone(), String::from_utf8_lossy(&target).into()).is_some() {
                    return Err(Finding::new(rule!("package.colliding-names")).in_file(&name));
                }
            }
            Node::Special => return Err(Finding::new(rule!("package.special-file")).in_file(&name)),
        }
    }

    let mut tree = Tree::default();
    files.into_iter().try_for_each(|(path, file)| insert(&mut tree, path, file))?;
    // Links to files come first, so that a link to their folder brings them along.
    let mut to_files = Vec::new();
    let mut to_folders = Vec::new();
    for link in links.0.keys() {
        let real = links.resolve(link).map_err(|rule| links.refuse(rule, link))?;
        let is_file = tree.files().contains_key(real.as_str());
        if is_file { &mut to_files } else { &mut to_folders }.push((link.as_str(), real));
    }
    let folder_links: BTreeSet<&str> = to_folders.iter().map(|&(link, _)| link).collect();
    for (link, real) in to_files.into_iter().chain(to_folders) {
        // A linked folder that holds a link to a folder might never end.
        let inside = format!("{real}/");
        let nested =
            folder_links.range(inside.as_str()..).next().is_some_and(|it| it.starts_with(&inside));
        let copies = copies(&tree, link, &real, budget)?;
        if nested || copies.is_empty() {
            return Err(links.refuse(rule!("package.broken-link"), link));
        }
        copies.into_iter().try_for_each(|(path, file)| insert(&mut tree, path, file))?;
    }
    Ok(tree)
}

/// The file `real`, or the files below it, as they would be found through `link`.
fn copies(
    tree: &Tree,
    link: &str,
    real: &str,
    budget: &mut Budget,
) -> Result<Vec<(SafePath, File)>, Finding> {
    let inside = format!("{real}/");
    let below = tree.files().range::<str, _>((Included(inside.as_str()), Unbounded));
    let below = below.take_while(|(path, _)| path.as_str().starts_with(&inside));
    let mut copies = Vec::new();
    for (path, file) in tree.files().get_key_value(real).into_iter().chain(below) {
        budget.spend(link, file.bytes.len())?;
        let rest = &path.as_str()[real.len()..];
        copies.push((safe(format!("{link}{rest}").as_bytes())?, file.clone()));
    }
    Ok(copies)
}

/// Takes out the links that stay inside a package and reach none of its files. In a repository
/// they mostly lead to skills, which are read on their own.
pub fn remove_dangling(entries: &mut Vec<Entry>) -> Vec<Finding> {
    let links = Links::among(entries);
    // What was left out as history is still there for a link to reach.
    let is_dangling = |link: &String| {
        links.resolve(link).is_ok_and(|real| !real.is_empty() && !git::is_history(&real))
    };
    let dangling: BTreeSet<String> = unreached(entries).into_iter().filter(is_dangling).collect();
    entries.retain(|it| !(matches!(it.node, Node::Link { .. }) && dangling.contains(&it.name())));
    dangling.iter().map(|link| links.refuse(rule!("plugin.link-not-followed"), link)).collect()
}

/// The links that lead to no file among `entries`, and to no folder of them but the top.
pub fn unreached(entries: &[Entry]) -> BTreeSet<String> {
    let links = Links::among(entries);
    let files = entries.iter().filter(|it| !matches!(it.node, Node::Link { .. }));
    let files: BTreeSet<String> = files.map(Entry::name).collect();
    let is_there = |real: String| {
        let inside = format!("{real}/");
        files.contains(&real)
            || files.range(inside.clone()..).next().is_some_and(|it| it.starts_with(&inside))
    };
    links.0.keys().filter(|link| !links.resolve(link).is_ok_and(is_there)).cloned().collect()
}

/// Refuses the first of the `loose` entries that is a special file, or a link out of the drop.
pub fn check_loose(loose: &[Entry]) -> Result<(), Finding> {
    let links = Links::among(loose);
    let escaping = rule!("package.escaping-link");
    for (name, node) in loose.iter().map(|it| (it.name(), &it.node)) {
        match node {
            _ if litter::by_name(&name) => {}
            Node::Link { .. } if links.resolve(&name) == Err(escaping) => {
                return Err(links.refuse(escaping, &name));
            }
            Node::Special => return Err(Finding::new(rule!("package.special-file")).in_file(&name)),
            _ => {}
        }
    }
    Ok(())
}

impl Links {
    pub fn among(entries: &[Entry]) -> Self {
        let link = |entry: &Entry| match &entry.node {
            Node::Link { target } => Some((entry.name(), String::from_utf8_lossy(target).into())),
            _ => None,
        };
        Self(entries.iter().filter_map(link).collect())
    }

    fn refuse(&self, rule: &RuleId, link: &str) -> Finding {
        Finding::new(rule).in_file(link).because(format!("it leads to {}", self.0[link]))
    }

    /// Follows `link` part by part, as the kernel would. The error is the rule that it breaks.
    pub fn resolve(&self, link: &str) -> Result<String, &'static RuleId> {
        let mut pending: Vec<&str> = link.rsplit('/').collect();
        // The path so far, and its length before each of its parts.
        let mut walked = String::new();
        let mut starts = Vec::new();
        let mut hops = 0;
        while let Some(part) = pending.pop() {
            let start = walked.len();
            match part {
                "" | "." => continue,
                ".." => {
                    walked.truncate(starts.pop().ok_or(rule!("package.escaping-link"))?);
                    continue;
                }
                _ => walked.extend([if start == 0 { "" } else { "/" }, part]),
            }
            let Some(target) = self.0.get(&walked) else {
                starts.push(start);
                continue;
            };
            hops += 1;
            if target.starts_with('/') {
                return Err(rule!("package.escaping-link"));
            } else if hops > MAX_HOPS || target.len() > MAX_TARGET_BYTES {
                return Err(rule!("package.broken-link"));
            }
            walked.truncate(start);
            pending.extend(target.rsplit('/'));
        }
        Ok(walked)
    }
}

fn safe(path: &[u8]) -> Result<SafePath, Finding> {
    SafePath::from_bytes(path).map_err(|error| {
        let rule = match error {
            PathError::NotUtf8 => rule!("package.name-encoding"),
            _ if error.escapes() => rule!("package.traversal"),
            _ => rule!("package.bad-name"),
        };
        Finding::new(rule).in_file(&String::from_utf8_lossy(path)).because(error)
    })
}

fn insert(tree: &mut Tree, path: SafePath, file: File) -> Result<(), Finding> {
    tree.insert(path, file).map_err(|collision| {
        Finding::new(rule!("package.colliding-names"))
            .in_file(collision.new.as_str())
            .because(collision)
    })
}
