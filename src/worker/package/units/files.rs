//! The entries of a drop, to be looked up by path.

use serde_json::Value;

use crate::skill::{Dependencies, Entry, Node};
use crate::worker::document::{Document, Role};
use crate::worker::package::adapters::parse_settings;
use crate::worker::package::links::Links;

pub struct Files {
    /// By path. An archive can hold one twice, which its unit must still be refused for.
    entries: Vec<(String, Entry)>,
    links: Links,
    dependencies: Dependencies,
}

impl Files {
    pub fn of(entries: Vec<Entry>) -> Self {
        let links = Links::among(&entries);
        let named = |entry: Entry| (entry.name(), entry);
        let mut entries: Vec<_> = entries.into_iter().map(named).collect();
        entries.sort_by(|one, other| one.0.cmp(&other.0));
        let dependencies = Dependencies::among(entries.iter().map(|(path, _)| path.as_str()));
        Self { entries, links, dependencies }
    }

    pub fn into_entries(self) -> Vec<Entry> {
        self.entries.into_iter().map(|(_, entry)| entry).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|(path, entry)| (path.as_str(), entry))
    }

    pub fn get(&self, path: &str) -> Option<&Node> {
        let found = self.entries.binary_search_by(|(name, _)| name.as_str().cmp(path));
        found.ok().map(|index| &self.entries[index].1.node)
    }

    /// The entries in `folder` and in the folders within it.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &Node)> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first = self.entries.partition_point(|(path, _)| *path < prefix);
        let inside = self.entries[first..].iter().take_while(move |it| it.0.starts_with(&prefix));
        inside.map(|(path, entry)| (path.as_str(), &entry.node))
    }

    pub fn has(&self, file_or_folder: &str) -> bool {
        self.get(file_or_folder).is_some() || self.below(file_or_folder).next().is_some()
    }

    /// The path with every link in it followed, unless one leads out of the drop or in a circle.
    pub fn real(&self, path: &str) -> Option<String> {
        self.links.resolve(path).ok()
    }

    pub fn escapes(&self, link: &str) -> bool {
        self.links.resolve(link) == Err(rule!("package.escaping-link"))
    }

    pub fn is_a_dependency(&self, path: &str) -> bool {
        self.dependencies.folder_of(path).is_some()
    }

    pub fn document(&self, path: &str) -> Option<Document> {
        let Node::File { bytes, .. } = self.get(&self.real(path)?)? else { return None };
        Some(Document::new(path.into(), bytes.clone(), Role::Resource))
    }

    /// Null where the file is absent or does not parse.
    pub fn json(&self, path: &str) -> Value {
        self.document(path).as_ref().and_then(parse_settings).unwrap_or_default()
    }
}
