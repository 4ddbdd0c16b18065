//! Strings that a script only searches for: patterns, the entries of a deny list, a test's inputs.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::worker::document::Document;
use crate::worker::formats::{Format, Language};
use crate::worker::package::Package;
use crate::worker::tables::{TABLES, among};

/// Only this much of a line is read for its strings.
const MAX_LINE_BYTES: usize = 1000;
/// Each script with a match has all the others read, so a larger program is never taken as inert.
const MAX_SCRIPTS: usize = 20;
const STRINGS_OF_A_LIST: usize = 3;

/// Whether `range` lies in a string that is only searched for, and is not printed at once.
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

/// Whether the script can do nothing with its strings but search and print, and nothing that can do
/// more imports it or takes its output.
pub fn can_only_search(script: &Document, package: &Package) -> bool {
    let stem = stem_of(script);
    let is_used_by = |other: &Document| {
        let mut lines = other.text_or_empty().lines().filter(|line| line.contains(stem));
        lines.any(|line| {
            other.can_run() || ["|", "$(", "<(", ">", "import"].iter().any(|it| line.contains(it))
        })
    };
    let (scripts, pages): (Vec<&Document>, Vec<&Document>) =
        package.documents.iter().partition(|it| matches!(it.text(), Some((Format::Script(_), _))));
    let stands_alone = is_inert(script, &[])
        && !scripts.iter().any(|other| other.path != script.path && is_used_by(other));
    let own_modules: Vec<&str> = scripts.iter().map(|it| stem_of(it)).collect();
    let all_are_inert =
        || scripts.len() <= MAX_SCRIPTS && scripts.iter().all(|it| is_inert(it, &own_modules));
    matches!(script.text(), Some((Format::Script(_), _)))
        && (stands_alone || all_are_inert())
        && !pages.into_iter().any(is_used_by)
}

fn stem_of(script: &Document) -> &str {
    script.file_name().split('.').next().unwrap_or_default()
}

fn is_inert(script: &Document, own_modules: &[&str]) -> bool {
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
                it.as_str().split(',').map(str::trim).all(|name| {
                    // A bare name might be the standard library's, whatever the skill's files are called.
                    let is_own = name.rsplit_once('.').is_some_and(|(folder, stem)| {
                        matches!(folder, "" | "scripts" | "src") && own_modules.contains(&stem)
                    });
                    is_own || among(&TABLES.acts.inert_libraries, name)
                })
            })
        });
        let is_active = |word: &str| {
            among(&TABLES.acts.active_words, &word.to_lowercase())
                || word == "Function"
                || ["exec", "spawn", "posix_spawn"].iter().any(|it| word.starts_with(it))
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
    language != Language::Bash && text.lines().all(is_inert_line)
}

/// The strings of a line that are regular expressions, in a list, or asserted on. A line that may not
/// be read from its start, or whose strings may hold code, has none.
fn search_patterns(line: &str) -> impl Iterator<Item = Range<usize>> {
    static STRING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\w*"(?:[^"\\]|\\.)*"|\w*'(?:[^'\\]|\\.)*'|[:=(,\[] */(?:[^/\\]|\\.)+/|[/#`]"#)
            .expect("the pattern is fixed")
    });
    let is_simple =
        line.len() <= MAX_LINE_BYTES && !["\"\"\"", "'''", "${"].iter().any(|it| line.contains(it));
    let strings: Vec<_> =
        STRING.find_iter(if is_simple { line } else { "" }).take_while(|it| it.len() > 1).collect();
    let is_asserted = line.trim_start().starts_with("assert ");
    let is_a_list = line.contains("= [") && strings.len() >= STRINGS_OF_A_LIST;
    let is_pattern = move |string: &str| {
        let is_formatted = string
            .split(['"', '\''])
            .next()
            .is_some_and(|prefix| prefix.len() <= 2 && prefix.contains(['f', 'F', 't', 'T']));
        let has_alternatives =
            string.as_bytes().windows(3).any(|it| it[1] == b'|' && it[0] != b' ' && it[2] != b' ');
        let has_classes =
            ["\\s", "\\b", "\\w", "\\d", "\\.", "[^", ".*"].iter().any(|it| string.contains(it));
        let mut sockets = string.split("/dev/tcp/").skip(1);
        let has_an_address =
            string.contains("://") || (!has_classes && sockets.any(|it| !it.starts_with('|')));
        !is_formatted
            && (is_asserted || ((has_alternatives || has_classes || is_a_list) && !has_an_address))
    };
    strings.into_iter().filter(move |it| is_pattern(it.as_str())).map(|it| it.range())
}
