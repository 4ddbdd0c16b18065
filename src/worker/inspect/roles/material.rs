//! The inputs of a skill's tests. A name alone makes nothing material: what refers to a file decides.

use std::collections::HashSet;

use percent_encoding::percent_decode_str;

use crate::skill::Escaped;
use crate::worker::document::{Document, Role};
use crate::worker::inspect::acts::{Cue, Cues};
use crate::worker::package::Package;
use crate::worker::path::extension;
use crate::worker::tables::{TABLES, among};

/// Each candidate is searched for in the whole package, so a skill with more has no material.
const MAX_MATERIAL_FILES: usize = 300;

/// The documents and data files that lie among tests, and that no instruction or program refers
/// to. The agent then has no cause to open them.
pub fn material(package: &Package) -> HashSet<Escaped> {
    let (mut material, others): (Vec<&Document>, Vec<&Document>) =
        package.documents.iter().partition(|it| test_folder(it).is_some() && !it.can_run());
    if material.is_empty() || material.len() > MAX_MATERIAL_FILES {
        return HashSet::new();
    }
    // A test may read its own inputs. It counts only if something else refers to its folder.
    let mut referrers: Vec<&Document> = others
        .into_iter()
        .filter(|it| test_folder(it).is_none() && it.role != Role::Litter)
        .collect();
    // What is referred to can refer to more.
    while !referrers.is_empty() {
        let references = References::in_documents(&referrers);
        if references.may_be_to_any_file {
            return HashSet::new();
        }
        (referrers, material) = material.into_iter().partition(|it| references.name(it));
    }
    material.into_iter().map(|document| document.path.as_str().into()).collect()
}

/// How some documents may refer to a file.
struct References {
    text: String,
    /// Those of programs, and of sentences that say to read, follow or run something.
    pointing_words: HashSet<String>,
    /// As in "read all files", `cat */*`, or "follow the other page".
    may_be_to_any_file: bool,
}

impl References {
    fn in_documents(documents: &[&Document]) -> Self {
        let mut found =
            Self { text: String::new(), pointing_words: HashSet::new(), may_be_to_any_file: false };
        for document in documents {
            let text =
                percent_decode_str(document.text_or_empty()).decode_utf8_lossy().to_lowercase();
            for sentence in text.split('\n').flat_map(|line| line.split(". ")) {
                let cues = Cues::of(sentence);
                let points = [Cue::Read, Cue::Obey, Cue::Run, Cue::Reference, Cue::Files];
                if document.can_run() || points.into_iter().any(|cue| cues.has(cue)) {
                    let words = sentence.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
                    found.pointing_words.extend(words.map(str::to_owned));
                }
                found.may_be_to_any_file |= cues.has(Cue::Files) && cues.has(Cue::Obey);
            }
            found.text += &text;
        }
        found.may_be_to_any_file |=
            TABLES.acts.sweeping_references.iter().any(|it| found.text.contains(it));
        found
    }

    fn name(&self, document: &Document) -> bool {
        let file = document.file_name().to_lowercase();
        let stem = file.split('.').next().unwrap_or_default();
        let folder = test_folder(document).unwrap_or_default();
        let paths = [format!("{folder}/"), format!("*.{}", extension(&document.path))];
        paths.iter().chain([&file]).any(|path| self.text.contains(path))
            || [stem, folder].iter().any(|word| self.pointing_words.contains(*word))
    }
}

/// An agent loads a `SKILL.md`, a hidden folder's settings, a plugin's commands and its own files wherever they lie.
fn test_folder(document: &Document) -> Option<&str> {
    let is_loaded = document.role == Role::Manifest
        || document
            .path
            .split('/')
            .any(|it| it.starts_with('.') || matches!(it, "agents" | "commands"))
        || among(&TABLES.self_running.files, document.file_name());
    let mut folders = document.path.rsplit('/').skip(1);
    folders.find(|folder| among(&TABLES.acts.material_folders, folder)).filter(|_| !is_loaded)
}
