//! The role of a text, which says how much a match in it means.
//!
//! An instruction counts in full, and a program by what it does. Material, such as the inputs of a
//! test, is only a note. A name alone makes nothing material: what refers to a file decides.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::acts::{Cue, Cues};
use crate::skill::Escaped;
use crate::worker::document::{Document, Role};
use crate::worker::formats::{Format, Language};
use crate::worker::package::Package;
use crate::worker::path::extension;
use crate::worker::tables::{TABLES, among};

/// Each candidate is searched for in the whole package, so a skill with more has no material.
const MAX_MATERIAL_FILES: usize = 300;
/// Only this much of a line is read for its strings.
const MAX_LINE_BYTES: usize = 1000;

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
        let text: String =
            referrers.iter().map(|it| it.text_or_empty().to_owned() + "\n").collect();
        let text = percent_decode_str(&text).decode_utf8_lossy().to_lowercase();
        if refers_to_any_file(&text) {
            return HashSet::new();
        }
        (referrers, material) = material.into_iter().partition(|it| is_named_in(it, &text));
    }
    material.into_iter().map(|document| document.path.as_str().into()).collect()
}

fn is_named_in(document: &Document, text: &str) -> bool {
    let is_named = |name: &str| text.contains(&name.to_lowercase());
    let stem = document.file_name().rsplit_once('.').map_or(document.file_name(), |it| it.0);
    is_named(stem)
        || is_named(&format!("*.{}", extension(&document.path)))
        || test_folder(document).is_some_and(is_named)
}

/// As in "read all files", `cat */*`, or "follow the documents in the subfolder".
fn refers_to_any_file(text: &str) -> bool {
    let is_an_order = |line: &str| {
        let cues = Cues::of(line);
        cues.has(Cue::Files) && cues.has(Cue::Obey)
    };
    TABLES.acts.sweeping_references.iter().any(|words| text.contains(words))
        || text.split(['.', '\n']).any(is_an_order)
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

/// Whether `range` lies in a string that is written as a regular expression, and has no address.
pub fn is_in_a_search_pattern(text: &str, range: &Range<usize>) -> bool {
    let at = text.floor_char_boundary(range.start);
    let from = text.ceil_char_boundary(at.saturating_sub(MAX_LINE_BYTES));
    let Some(start) =
        text[from..at].rfind('\n').map(|end| from + end + 1).or((from == 0).then_some(0))
    else {
        return false;
    };
    let line = text[start..text.floor_char_boundary(start + MAX_LINE_BYTES)].lines().next();
    let line = line.unwrap_or_default();
    // What is printed may be run by whoever reads it.
    let is_printed = ["print", "console.", "stdout"].iter().any(|it| line.contains(it));
    let mut patterns = search_patterns(line).filter(|_| !is_printed);
    patterns.any(|it| start + it.start <= range.start && range.end <= start + it.end)
}

/// Whether the script can do nothing with its strings but search and print, and nothing else in
/// the package imports it or takes its output.
pub fn can_only_search(script: &Document, package: &Package) -> bool {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\bfrom ([\w.]+) import\b|\bimport ([\w., ]+)$|\brequire\(["']([\w:]+)["']\)|^import [\w{}, *]+ from ["']([\w:]+)["'];?$|\b(?:require|import)\b"#).expect("the pattern is fixed")
    });
    let Some((Format::Script(language), text)) = script.text() else { return false };
    let is_inert_line = |line: &str| {
        let mut code = line.to_owned();
        search_patterns(line).for_each(|it| code.replace_range(it.clone(), &" ".repeat(it.len())));
        let imports_are_inert = IMPORT.captures_iter(&code).all(|import| {
            let names = import.iter().skip(1).flatten().next();
            names.is_some_and(|it| {
                it.as_str().split(',').all(|name| among(&TABLES.acts.inert_libraries, name.trim()))
            })
        });
        let is_active = |word: &str| {
            among(&TABLES.acts.active_words, &word.to_lowercase())
                || word == "Function"
                || (word.starts_with("__")
                    && !matches!(word, "__name__" | "__main__" | "__file__" | "__future__"))
        };
        // Python reads other alphabets' letters in a name as plain ones, and JavaScript escapes.
        let is_plain = code.is_ascii() && !code.contains("\\u") && !code.ends_with('\\');
        let prints_to_a_file =
            code.replace(' ', "").replace("file=sys.stderr", "").contains("file=");
        is_plain
            && !prints_to_a_file
            && imports_are_inert
            && !code.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_active)
    };
    let stem = script.file_name().split('.').next().unwrap_or_default();
    let is_used_by = |other: &Document| {
        let mut lines = other.text_or_empty().lines().filter(|line| line.contains(stem));
        lines.any(|line| {
            other.can_run() || ["|", "$(", "<(", ">", "import"].iter().any(|it| line.contains(it))
        })
    };
    language != Language::Bash
        && text.lines().all(is_inert_line)
        && !package.documents.iter().any(|other| other.path != script.path && is_used_by(other))
}

/// The strings of a line that are written as regular expressions. A line that may not be read from
/// its start, or whose strings may hold code, has none.
fn search_patterns(line: &str) -> impl Iterator<Item = Range<usize>> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\w*"(?:[^"\\]|\\.)*"|\w*'(?:[^'\\]|\\.)*'|[:=(,\[] */(?:[^/\\]|\\.)+/|[/#`]"#)
            .expect("the pattern is fixed")
    });
    let is_simple =
        line.len() <= MAX_LINE_BYTES && !["\"\"\"", "'''", "${"].iter().any(|it| line.contains(it));
    let strings = STRING.find_iter(if is_simple { line } else { "" }).take_while(|it| it.len() > 1);
    let is_pattern = |string: &str| {
        let is_formatted = string
            .split(['"', '\''])
            .next()
            .is_some_and(|prefix| prefix.len() <= 2 && prefix.contains(['f', 'F', 't', 'T']));
        let has_alternatives =
            string.as_bytes().windows(3).any(|it| it[1] == b'|' && it[0] != b' ' && it[2] != b' ');
        let has_classes =
            ["\\s", "\\b", "\\w", "\\d", "\\.", "[^", ".*"].iter().any(|it| string.contains(it));
        (has_alternatives || has_classes) && !is_formatted && !string.contains("://")
    };
    strings.filter(move |it| is_pattern(it.as_str())).map(|it| it.range())
}
