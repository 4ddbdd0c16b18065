//! The list of a commit's files, which is what a clone would have.
//!
//! It is asked for whole, and folder by folder if GitHub cuts it short. A path is resolved in it one
//! part at a time, following links that stay inside the repository.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::api::Api;
use crate::skill::{BlobId, Finding, GitFile, GitMode, RuleId, SafePath};
use crate::sources::Failure;

/// Each costs a request.
const MAX_LINKS: usize = 8;
const MAX_FOLDERS_OPENED: usize = 32;
const MAX_LINK_BYTES: usize = 4096;
/// Each costs a search of the whole list.
const MAX_STEPS: usize = 100;
const ATTRIBUTES_FILE: &str = ".gitattributes";

#[derive(Deserialize)]
pub struct Answer {
    tree: Vec<Listed>,
    truncated: bool,
}

#[derive(Deserialize)]
struct Listed {
    path: String,
    mode: String,
    sha: BlobId,
    size: Option<usize>,
}

#[derive(Clone)]
enum Item {
    File(GitFile),
    Folder(BlobId),
    Submodule,
}

impl Listed {
    fn item(&self) -> Option<Item> {
        let id = self.sha.clone();
        let mode = u32::from_str_radix(&self.mode, 8).ok()?;
        let mode = match mode & 0o170_000 {
            0o040_000 => return Some(Item::Folder(id)),
            0o160_000 => return Some(Item::Submodule),
            0o120_000 => GitMode::Link,
            0o100_000 if mode & 0o100 != 0 => GitMode::Executable,
            0o100_000 => GitMode::File,
            _ => return None,
        };
        Some(Item::File(GitFile { id, size: self.size?, mode }))
    }
}

/// What lies at one path of a commit.
pub struct Part {
    /// With every link followed.
    pub path: Option<SafePath>,
    /// By their paths below `path`.
    pub files: BTreeMap<String, GitFile>,
    /// Each `.gitattributes` that bears on them, by its path in the repository.
    pub attributes: BTreeMap<String, GitFile>,
}

pub fn part(api: &Api, commit: &str, path: Option<&SafePath>) -> Result<Part, Failure> {
    let mut tree = Tree::list(api, commit, path.is_some())?;
    let path = tree.resolve(path.map_or("", SafePath::as_str))?;
    let mut files = BTreeMap::new();
    for (name, item) in tree.below(&path)? {
        match item {
            Item::File(file) => _ = files.insert(name, file),
            Item::Folder(_) => {}
            Item::Submodule => return Err(submodule(&join(&path, &name))),
        }
    }
    let bears_on_it = |name: &str| {
        let (folder, name) = split(name);
        name.eq_ignore_ascii_case(ATTRIBUTES_FILE)
            && (inside(folder, &path).is_some()
                || folder == path
                || inside(&path, folder).is_some())
    };
    let attributes = tree.items.into_iter().filter_map(|(name, item)| match item {
        Item::File(file) if bears_on_it(&name) => Some((name, file)),
        _ => None,
    });
    let attributes = attributes.collect();
    let safe = (!path.is_empty()).then(|| SafePath::new(&path)).transpose();
    let safe =
        safe.map_err(|error| Finding::new(rule!("package.bad-name")).in_file(&path).because(error));
    Ok(Part { path: safe?, files, attributes })
}

struct Tree<'a> {
    api: &'a Api<'a>,
    items: BTreeMap<String, Item>,
    /// The folders listed so far, if GitHub would not list them all at once.
    opened: Option<Vec<String>>,
}

impl<'a> Tree<'a> {
    fn list(api: &'a Api, commit: &str, is_for_a_part: bool) -> Result<Self, Failure> {
        let mut tree = Self { api, items: BTreeMap::new(), opened: None };
        let mut answer = api.tree(commit, true)?;
        if answer.truncated && is_for_a_part {
            answer = api.tree(commit, false)?;
            tree.opened = Some(vec![String::new()]);
        }
        tree.add("", answer)?;
        Ok(tree)
    }

    fn add(&mut self, folder: &str, answer: Answer) -> Result<(), Failure> {
        if answer.truncated {
            let cause = "it has too many files for GitHub to list them all";
            return Err(Finding::new(rule!("download.incomplete"))
                .in_file(folder)
                .because(cause)
                .into());
        }
        let mut items = BTreeMap::new();
        for listed in answer.tree {
            let malformed = || Failure::because("GitHub's list of files has a malformed entry");
            let path = join(folder, &listed.path);
            let item = listed.item().ok_or_else(malformed)?;
            if items.insert(path.clone(), item).is_some() {
                return Err(Finding::new(rule!("package.colliding-names")).in_file(&path).into());
            }
        }
        self.items.extend(items);
        Ok(())
    }

    /// Lists `folder`, if that is still to be done.
    fn open(&mut self, folder: &str, recursive: bool) -> Result<(), Failure> {
        let Some(opened) = &mut self.opened else { return Ok(()) };
        let id = match self.items.get(folder) {
            Some(Item::Folder(id)) if recursive || !opened.iter().any(|it| it == folder) => id,
            // A link has led back to the top, which is known to be too large.
            None if recursive => return self.add("", Answer { tree: vec![], truncated: true }),
            _ => return Ok(()),
        };
        if opened.len() > MAX_FOLDERS_OPENED {
            return Err(Failure::because("the path is too deep in so large a repository"));
        }
        opened.push(folder.to_owned());
        let answer = self.api.tree(&id.to_string(), recursive)?;
        self.add(folder, answer)
    }

    /// Follows `path` part by part, as the kernel would in a clone.
    fn resolve(&mut self, path: &str) -> Result<String, Failure> {
        let parts = |path: &str| path.rsplit('/').map(String::from).collect::<Vec<_>>();
        let mut pending = parts(path);
        let mut walked = String::new();
        let mut links = 0;
        let refusal = |rule: &RuleId| Failure::from(Finding::new(rule).in_file(path));
        for _ in 0..=MAX_STEPS {
            let Some(part) = pending.pop() else { return Ok(walked) };
            match part.as_str() {
                "" | "." => continue,
                ".." if walked.is_empty() => return Err(refusal(rule!("package.escaping-link"))),
                ".." => {
                    walked.truncate(split(&walked).0.len());
                    continue;
                }
                _ => self.open(&walked, false)?,
            }
            let next = join(&walked, &part);
            let item = self.items.get(&next).ok_or_else(|| refusal(rule!("download.no-skill")))?;
            self.refuse_case_collision(&next)?;
            match item {
                Item::Submodule => return Err(submodule(&next)),
                Item::File(link) if link.mode == GitMode::Link => {
                    links += 1;
                    if links > MAX_LINKS || link.size > MAX_LINK_BYTES {
                        return Err(refusal(rule!("package.broken-link")));
                    }
                    let target = self.api.blob(&next, link)?;
                    if target.starts_with(b"/") {
                        return Err(refusal(rule!("package.escaping-link")));
                    }
                    pending.extend(parts(&String::from_utf8_lossy(&target)));
                }
                _ => walked = next,
            }
        }
        Err(Failure::because(format!(
            "the path has over {MAX_STEPS} parts, with those of its links"
        )))
    }

    /// On macOS and Windows, a clone merges `Skills/` and `skills/` into one folder.
    fn refuse_case_collision(&self, path: &str) -> Result<(), Failure> {
        let folded = |path: &str| SafePath::new(path).ok().map(|it| it.folded());
        let folder = split(path).0;
        let own = folded(path);
        let mut others = self.items.keys().filter(|it| *it != path && split(it).0 == folder);
        match others.find(|other| own.is_some() && folded(other) == own) {
            Some(twin) => Err(Finding::new(rule!("package.colliding-names"))
                .in_file(path)
                .because(format!("a clone may merge it with {twin}"))
                .into()),
            None => Ok(()),
        }
    }

    /// All that is in the folder `path`, or the file `path` under its own name.
    fn below(&mut self, path: &str) -> Result<Vec<(String, Item)>, Failure> {
        if let Some(file @ Item::File(_)) = self.items.get(path) {
            return Ok(vec![(split(path).1.to_owned(), file.clone())]);
        }
        self.open(path, true)?;
        let items = self.items.iter();
        Ok(items.filter_map(|(it, item)| Some((inside(path, it)?.into(), item.clone()))).collect())
    }
}

fn submodule(path: &str) -> Failure {
    let cause = "it is a submodule, whose files are in another repository";
    Finding::new(rule!("download.incomplete")).in_file(path).because(cause).into()
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The rest of `path`, if it lies in `folder`.
fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}
