//! The files that a passage runs, and those that run the passage's own file.

use std::collections::{BTreeSet, HashSet};

use super::pages::Page;
use super::scripts::without_remarks;
use crate::worker::document::{Document, Role};
use crate::worker::formats::Format;
use crate::worker::package::{Package, references};

/// Programs that run a file which the command does not name.
#[rustfmt::skip]
const READ_UNNAMED: &[(&[&str], &[&str])] = &[
    (&["bun", "npm", "npx", "pnpm", "yarn"], &["package.json", ".npmrc"]),
    (&["docker", "docker-compose", "podman"], &["Dockerfile", "compose.yaml", "docker-compose.yml"]),
    (&["just"], &["justfile"]),
    (&["make"], &["Makefile"]),
    (&["pip", "pytest", "uv"], &["conftest.py", "pyproject.toml", "setup.py"]),
];

/// Each file that `passage` names, and in turn all that those name, if they are no pages.
pub fn run_by<'a>(package: &'a Package, own: &Document, passage: &str) -> Vec<&'a Document> {
    let mut left: Vec<&Document> = package
        .documents
        .iter()
        .filter(|it| it.path != own.path && it.role != Role::Manifest)
        .collect();
    let mut found = Vec::new();
    let mut pending = vec![(passage, own.can_run())];
    while let Some((text, may_import)) = pending.pop() {
        let names = Names::of(text, may_import);
        for document in left.extract_if(.., |it| names.include(it)) {
            if !matches!(document.text(), Some((Format::Markdown, _))) {
                pending.push((document.text_or_empty(), document.can_run()));
            }
            found.push(document);
        }
    }
    found.sort_by_key(|it| &it.path);
    found
}

struct Names<'a> {
    /// The last part of each path, which may be a folder's name.
    last_parts: HashSet<&'a str>,
    /// Every part of what code imports, or a command runs with `-m`.
    modules: HashSet<&'a str>,
}

impl<'a> Names<'a> {
    fn of(text: &'a str, may_import: bool) -> Self {
        let words = |text: &'a str| references(text).map(move |at| &text[at]);
        let mut last_parts: HashSet<&str> =
            words(text).filter_map(|it| it.trim_end_matches('/').rsplit('/').next()).collect();
        let unnamed = READ_UNNAMED
            .iter()
            .filter(|(programs, _)| programs.iter().any(|it| last_parts.contains(it)));
        last_parts.extend(Vec::from_iter(unnamed.flat_map(|(_, files)| files.iter().copied())));
        let imports = |line: &&str| {
            line.contains(" -m ")
                || (may_import && ["import", "require", "from "].iter().any(|it| line.contains(it)))
        };
        let modules = text
            .lines()
            .filter(imports)
            .flat_map(words)
            .flat_map(|it| it.split(['/', '.']))
            .collect();
        Self { last_parts, modules }
    }

    fn include(&self, document: &Document) -> bool {
        let mut folders = document.path.rsplit('/').skip(1);
        let stem = document.file_name().split('.').next().unwrap_or_default();
        let is_named = |name: &str| self.last_parts.contains(name) || self.modules.contains(name);
        self.last_parts.contains(document.file_name())
            || (document.can_run() && (self.modules.contains(stem) || folders.any(is_named)))
    }
}

/// What a script does depends on what it is given. So this has each program that names it, those that
/// name those, and each command of a page that runs one of them.
pub fn callers_of(package: &Package, script: &Document) -> BTreeSet<String> {
    let programs = package.documents.iter().filter(|it| it.can_run() && it.path != script.path);
    let mut left: Vec<_> = programs.map(|it| (it, Names::of(it.text_or_empty(), true))).collect();
    let mut callers = BTreeSet::new();
    let mut pending = Vec::from_iter(script.can_run().then_some(script));
    while let Some(called) = pending.pop() {
        for (caller, _) in left.extract_if(.., |(_, names)| names.include(called)) {
            callers.insert(without_remarks(caller.text_or_empty()));
            pending.push(caller);
        }
        for document in
            package.documents.iter().filter(|it| it.text_or_empty().contains(called.file_name()))
        {
            match document.text() {
                Some((Format::Markdown, _)) => {
                    callers.extend(commands_in(document, called.file_name()))
                }
                Some((Format::Json | Format::Toml | Format::Yaml, text)) => {
                    callers.extend(
                        text.lines()
                            .filter(|it| it.contains(called.file_name()))
                            .map(str::to_owned),
                    );
                }
                _ => {}
            }
        }
    }
    callers
}

/// Each piece of code that gives `script` anything, with the variables that it uses.
fn commands_in(document: &Document, script: &str) -> Vec<String> {
    let page = Page::new(document);
    let command = |code: &str| {
        // The way to the script may be spelt anew.
        let plain =
            code.split_whitespace().map(|word| word.find(script).map_or(word, |at| &word[at..]));
        let plain = plain.collect::<Vec<_>>().join(" ");
        (!plain.ends_with(script) || plain.contains(['=', '|', '<']))
            .then(|| page.with_what_it_uses(&plain))
    };
    let code = document.markdown().code.iter().map(|it| it.content.text.as_str());
    code.filter(|it| it.contains(script)).filter_map(command).collect()
}
