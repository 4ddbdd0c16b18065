//! Turning entries into real files: links inside the skill become copies, the rest is refused.

use std::collections::BTreeMap;

use super::budget::Budget;
use super::litter;
use crate::skill::{Entry, File, Finding, Node, SafePath, Tree};

/// Linux gives up at the same count.
const MAX_HOPS: usize = 40;

type Links = BTreeMap<String, String>;

pub fn materialise(entries: Vec<Entry>, budget: &mut Budget) -> Result<Tree, Finding> {
    let mut files = Vec::new();
    let mut links = Links::new();
    for Entry { path, node } in entries {
        let name = String::from_utf8_lossy(&path).into_owned();
        match node {
            Node::File { bytes, executable } => {
                budget.spend(&name, bytes.len())?;
                files.push((safe(&path)?, File { bytes, executable }));
            }
            // Litter is never delivered, and a virtual environment links to its interpreter.
            Node::Link { .. } | Node::Special if litter::by_name(&name) => {}
            Node::Link { target } => {
                safe(&path)?;
                if links.insert(name.clone(), String::from_utf8_lossy(&target).into()).is_some() {
                    return Err(Finding::new("package.colliding-names").in_file(&name));
                }
            }
            Node::Special => return Err(Finding::new("package.special-file").in_file(&name)),
        }
    }

    let mut tree = Tree::default();
    files.into_iter().try_for_each(|(path, file)| insert(&mut tree, path, file))?;
    let mut copies = Vec::new();
    for (link, target) in &links {
        let refuse =
            |rule| Finding::new(rule).in_file(link).because(format!("it leads to {target}"));
        let real = resolve(link, &links).map_err(refuse)?;
        let before = copies.len();
        // A link to a folder that holds the link would never end.
        let start = SafePath::new(&real).ok().filter(|_| !link.starts_with(&format!("{real}/")));
        let nearby = start.into_iter().flat_map(|start| tree.files().range(start..));
        for (path, file) in nearby.take_while(|(path, _)| path.as_str().starts_with(&real)) {
            let below = &path.as_str()[real.len()..];
            if below.is_empty() || below.starts_with('/') {
                budget.spend(link, file.bytes.len())?;
                copies.push((safe(format!("{link}{below}").as_bytes())?, file.clone()));
            }
        }
        if copies.len() == before {
            return Err(refuse("package.broken-link"));
        }
    }
    copies.into_iter().try_for_each(|(path, file)| insert(&mut tree, path, file))?;
    Ok(tree)
}

/// Follows `link` part by part, as the kernel would. The error is the rule that it breaks.
fn resolve(link: &str, links: &Links) -> Result<String, &'static str> {
    let mut pending: Vec<&str> = link.rsplit('/').collect();
    let mut walked: Vec<&str> = Vec::new();
    let mut hops = 0;
    while let Some(part) = pending.pop() {
        match part {
            "" | "." => continue,
            ".." => {
                walked.pop().ok_or("package.escaping-link")?;
                continue;
            }
            _ => walked.push(part),
        }
        if let Some(target) = links.get(&walked.join("/")) {
            hops += 1;
            if target.starts_with('/') {
                return Err("package.escaping-link");
            } else if hops > MAX_HOPS {
                return Err("package.broken-link");
            }
            walked.pop();
            pending.extend(target.rsplit('/'));
        }
    }
    Ok(walked.join("/"))
}

fn safe(path: &[u8]) -> Result<SafePath, Finding> {
    SafePath::from_bytes(path).map_err(|error| {
        let rule = if error.escapes() { "package.traversal" } else { "package.bad-name" };
        Finding::new(rule).in_file(&String::from_utf8_lossy(path)).because(error)
    })
}

fn insert(tree: &mut Tree, path: SafePath, file: File) -> Result<(), Finding> {
    tree.insert(path, file).map_err(|collision| {
        Finding::new("package.colliding-names").in_file(collision.new.as_str()).because(collision)
    })
}
