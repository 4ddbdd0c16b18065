//! Turning entries into real files: links inside the skill become copies, the rest is refused.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};

use super::budget::Budget;
use super::litter;
use crate::skill::{Entry, File, Finding, Node, RuleId, SafePath, Tree, git};

/// Linux gives up at the same bounds.
const MAX_HOPS: usize = 40;
const MAX_TARGET_BYTES: usize = 4096;

type Links = BTreeMap<String, String>;

pub fn materialise(entries: Vec<Entry>, budget: &mut Budget) -> Result<Tree, Finding> {
    let mut files = Vec::new();
    let mut links = Links::new();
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
                if links.insert(name.clone(), String::from_utf8_lossy(&target).into()).is_some() {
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
    for link in links.keys() {
        let real = resolve(link, &links).map_err(|rule| refuse(rule, link, &links))?;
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
            return Err(refuse(rule!("package.broken-link"), link, &links));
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
    let name = |path: &[u8]| String::from_utf8_lossy(path).into_owned();
    let mut links = Links::new();
    let mut files = BTreeSet::new();
    for Entry { path, node } in entries.iter() {
        match node {
            Node::Link { target } => _ = links.insert(name(path), name(target)),
            _ => _ = files.insert(name(path)),
        }
    }
    let is_absent = |real: String| {
        let inside = format!("{real}/");
        let holds_files =
            files.range(inside.clone()..).next().is_some_and(|it| it.starts_with(&inside));
        // What was left out as history is still there for a link to reach.
        !real.is_empty() && !git::is_history(&real) && !files.contains(&real) && !holds_files
    };
    let dangling: BTreeSet<&String> =
        links.keys().filter(|link| resolve(link, &links).is_ok_and(is_absent)).collect();
    entries
        .retain(|it| !(matches!(it.node, Node::Link { .. }) && dangling.contains(&name(&it.path))));
    dangling
        .into_iter()
        .map(|link| refuse(rule!("plugin.link-not-followed"), link, &links))
        .collect()
}

/// Refuses the first of the `loose` entries that is a special file, or a link out of the drop.
pub fn check_loose(loose: &[Entry]) -> Result<(), Finding> {
    let mut links = Links::new();
    for Entry { path, node } in loose {
        let name = String::from_utf8_lossy(path).into_owned();
        match node {
            _ if litter::by_name(&name) => {}
            Node::Link { target } => _ = links.insert(name, String::from_utf8_lossy(target).into()),
            Node::Special => return Err(Finding::new(rule!("package.special-file")).in_file(&name)),
            Node::File { .. } => {}
        }
    }
    let escaping =
        links.keys().find(|link| resolve(link, &links) == Err(rule!("package.escaping-link")));
    escaping.map_or(Ok(()), |link| Err(refuse(rule!("package.escaping-link"), link, &links)))
}

fn refuse(rule: &RuleId, link: &str, links: &Links) -> Finding {
    Finding::new(rule).in_file(link).because(format!("it leads to {}", links[link]))
}

/// Follows `link` part by part, as the kernel would. The error is the rule that it breaks.
fn resolve(link: &str, links: &Links) -> Result<String, &'static RuleId> {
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
        let Some(target) = links.get(&walked) else {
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

fn safe(path: &[u8]) -> Result<SafePath, Finding> {
    SafePath::from_bytes(path).map_err(|error| {
        let rule =
            if error.escapes() { rule!("package.traversal") } else { rule!("package.bad-name") };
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
