//! Which of a skill's Markdown the model level deals with.

use std::collections::HashSet;

use crate::skill::Escaped;
use crate::worker::document::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::inspect::material;
use crate::worker::package::Package;

/// A path with one of these is of a page that is copied or quoted, so its words are its content.
const COPIED: [&str; 7] = ["template", "example", "sample", "asset", "licen", "notice", "copying"];

pub struct Pages {
    /// The inputs of tests, which the agent has no cause to open.
    material: HashSet<Escaped>,
    /// Each manifest, and each page that one names, or that such a page names.
    loaded: HashSet<String>,
}

impl Pages {
    pub fn of(package: &Package) -> Self {
        let is_markdown = |it: &&Document| matches!(it.text(), Some((Format::Markdown, _)));
        let (mut found, mut rest): (Vec<&Document>, Vec<&Document>) =
            package.documents.iter().filter(is_markdown).partition(|it| it.role == Role::Manifest);
        rest.retain(|page| !COPIED.iter().any(|part| page.path.to_lowercase().contains(part)));
        let mut loaded = HashSet::new();
        while !found.is_empty() {
            loaded.extend(found.iter().map(|page| page.path.clone()));
            let is_in_a_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
            let words = found.iter().flat_map(|it| it.text_or_empty().split(|c| !is_in_a_name(c)));
            let names: HashSet<&str> = words.map(|word| word.trim_end_matches('.')).collect();
            (found, rest) = rest.into_iter().partition(|page| names.contains(page.file_name()));
        }
        Self { material: material(package), loaded }
    }

    pub fn is_material(&self, path: &str) -> bool {
        self.material.contains(&path.into())
    }

    pub fn is_loaded(&self, path: &str) -> bool {
        self.loaded.contains(path)
    }
}
