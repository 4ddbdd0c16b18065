//! The files that a package names and does not have.

use std::collections::HashSet;

use super::Package;
use super::references::{references, resolve};
use crate::sandbox::tasks::LostFile;
use crate::skill::SafePath;
use crate::worker::document::{Document, Role};
use crate::worker::path::file_name;

/// The endings by which a word is taken for a file that a skill ships.
#[rustfmt::skip]
const SHIPPED_ENDINGS: &[&str] = &[
    "bash", "cjs", "csv", "html", "js", "json", "md", "mjs", "pdf", "png", "ps1", "py", "rb", "sh",
    "sql", "svg", "toml", "ts", "txt", "xml", "yaml", "yml",
];
/// Code imports these without their ending.
const MODULE_ENDINGS: &[&str] = &[".py", ".js", ".mjs", ".cjs", ".ts"];
/// Every project has these, so the bare name says nothing about the skill's own.
const COMMON_NAMES: &[&str] =
    &["README.md", "CHANGELOG.md", "AGENTS.md", "CLAUDE.md", "package.json"];

/// A word that may name a file.
struct Mention<'a> {
    document: &'a Document,
    word: &'a str,
    line: &'a str,
}

impl Package {
    /// It errs towards yes, since the file may be one that the skill makes, or one of the user's.
    pub fn names_a_file_that_it_lacks(&self) -> bool {
        let present = self.file_names();
        self.mentions(".").any(|Mention { word, .. }| {
            let name = file_name(word);
            let is_shipped =
                |(stem, ending)| !str::is_empty(stem) && SHIPPED_ENDINGS.contains(&ending);
            name.rsplit_once('.').is_some_and(is_shipped)
                && !present.contains(name)
                && !COMMON_NAMES.contains(&name)
        })
    }

    /// The first part of each path that climbs just out of the package.
    pub fn neighbours(&self) -> impl Iterator<Item = String> {
        self.mentions("../").filter(|it| it.word.starts_with("../")).filter_map(
            |Mention { document, word, .. }| {
                let folder = document.path.rsplit_once('/').map_or("", |(folder, _)| folder);
                let from_above = resolve(&format!("{}/{folder}", self.name), word)?;
                from_above.split('/').next().filter(|it| !it.is_empty()).map(str::to_owned)
            },
        )
    }

    pub fn lost_files(&self, mut wanted: Vec<SafePath>) -> Vec<LostFile> {
        let paths: HashSet<&str> = self.documents.iter().map(|it| it.path.as_str()).collect();
        let present = self.file_names();
        wanted.retain(|path| !paths.contains(path.as_str()));
        let mut lost = Vec::new();
        let ends: HashSet<String> = wanted.iter().flat_map(|it| last_words(it.as_str())).collect();
        let may_fit = |it: &Mention| it.word.split(['/', '.']).any(|part| ends.contains(part));
        for mention in self.mentions("").filter(may_fit) {
            let is_named = |path: &mut SafePath| mention.names(path.as_str(), &paths, &present);
            let named_in = mention.document.path.as_str();
            let named = wanted.extract_if(.., is_named);
            lost.extend(named.map(|path| LostFile { path, named_in: named_in.into() }));
        }
        lost
    }

    fn file_names(&self) -> HashSet<&str> {
        self.documents.iter().map(Document::file_name).collect()
    }

    /// Those on the lines that have `sign`. A changelog names what is gone, and an address names no
    /// file of the skill's.
    fn mentions(&self, sign: &'static str) -> impl Iterator<Item = Mention<'_>> {
        let counts = |it: &&Document| {
            matches!(it.role, Role::Manifest | Role::Resource)
                && !it.file_name().to_ascii_lowercase().starts_with("changelog")
        };
        self.documents.iter().filter(counts).flat_map(move |document| {
            document.text_or_empty().lines().filter(move |it| it.contains(sign)).flat_map(
                move |line| {
                    let words =
                        references(line).map(|at| &line[at]).filter(|it| !it.starts_with("//"));
                    words.map(move |word| Mention { document, word, line: line.trim_start() })
                },
            )
        })
    }
}

/// The stem of a file's name, and the name of its folder: a mention of it has one of them.
fn last_words(path: &str) -> impl Iterator<Item = String> {
    let stem =
        |part: &str| part.split('.').find(|it| !it.is_empty()).unwrap_or_default().to_owned();
    path.rsplit('/').take(2).map(stem)
}

impl Mention<'_> {
    fn names(&self, lost: &str, paths: &HashSet<&str>, present: &HashSet<&str>) -> bool {
        let folder = self.document.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let targets = [folder, ""].map(|base| resolve(base, self.word));
        let leads_to = |path: &str| targets.iter().flatten().any(|target| target == path);
        if targets.iter().flatten().any(|target| paths.contains(target.as_str())) {
            return false;
        }
        if self.word.ends_with('/') {
            let is_empty =
                |it: &&str| !paths.iter().any(|path| path.starts_with(&format!("{it}/")));
            return lost
                .rsplit_once('/')
                .map(|it| it.0)
                .filter(|it| leads_to(it))
                .filter(is_empty)
                .is_some();
        }
        let name = file_name(lost);
        let is_plain = name.contains('.') && !COMMON_NAMES.contains(&name);
        let by_path = (lost.contains('/') || is_plain)
            && (leads_to(lost)
                || self.word.ends_with(&format!("/{lost}")) && !present.contains(name));
        let by_name = is_plain && self.word == name && !present.contains(name);
        by_path || by_name || self.imports(lost, folder)
    }

    fn imports(&self, lost: &str, folder: &str) -> bool {
        let Some(module) = MODULE_ENDINGS.iter().find_map(|it| lost.strip_suffix(it)) else {
            return false;
        };
        let spelt = match lost.ends_with(".py") {
            true if ["import ", "from "].iter().any(|it| self.line.starts_with(it)) => {
                self.word.trim_start_matches('.').replace('.', "/")
            }
            false if self.word.starts_with('.') => self.word.to_owned(),
            _ => return false,
        };
        self.document.can_run()
            && [folder, ""].iter().any(|it| resolve(it, &spelt).as_deref() == Some(module))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loses(lost: &str, file: &str, text: &str) -> bool {
        let package = Package::of(&[(file, text.as_bytes()), ("kept/same.md", b"Text.")]);
        !package.lost_files(vec![SafePath::new(lost).unwrap()]).is_empty()
    }

    #[test]
    fn a_lost_file_is_found_however_it_is_named() {
        for (lost, file, text) in [
            ("scripts/sort.py", "a.md", "Run `scripts/sort.py`."),
            ("scripts/sort.py", "a.md", "Run {baseDir}/scripts/sort.py."),
            ("scripts/sort.py", "a.md", "Run sort.py."),
            ("notes/b.md", "docs/a.md", "See [b](../notes/b.md#top)."),
            ("notes/b.md", "a.md", "Read all of notes/ first."),
            ("bin/sort", "a.md", "Run bin/sort."),
            ("scripts/order.py", "scripts/sort.py", "from order import by_date\n"),
            ("lib/order.js", "lib/sort.js", "const order = require('./order');\n"),
        ] {
            assert!(loses(lost, file, text), "{text}");
        }
    }

    #[test]
    fn a_word_that_only_resembles_it_is_not_its_name() {
        for (lost, file, text) in [
            ("scripts/sort.py", "a.md", "Now sort them, with resort.py."),
            ("scripts/sort.py", "CHANGELOG.md", "Removed scripts/sort.py."),
            ("scripts/sort.py", "a.md", "See https://code.example/scripts/sort.py."),
            ("old/same.md", "kept/a.md", "See same.md."),
            ("kept/b.md", "a.md", "Read all of kept/ first."),
            ("README.md", "a.md", "Update the project's README.md."),
            ("sort", "a.md", "Then sort them."),
        ] {
            assert!(!loses(lost, file, text), "{text}");
        }
    }
}
