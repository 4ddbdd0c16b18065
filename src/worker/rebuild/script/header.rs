//! The header that a script prints as its help, by reading its own file.

use std::ops::Range;

use crate::worker::formats::Language;

/// A header may follow a few lines such as `set -e`.
const BEGINS_WITHIN_LINES: usize = 10;
const ENDS_WITHIN_BYTES: usize = 8 * 1024;

/// How many of the first `comments` the script prints.
pub fn printed_comments(language: Language, text: &str, comments: &[Range<usize>]) -> usize {
    let starts = [0].into_iter().chain(comments.iter().map(|comment| comment.end));
    let ends = comments.iter().map(|comment| comment.start).chain([text.len()]);
    let mut code = starts.zip(ends).flat_map(|(start, end)| text[start..end].lines());
    if !code.any(|line| reads_itself(language, line)) {
        return 0;
    }
    let shebang = usize::from(comments.first().is_some_and(|c| text[c.clone()].starts_with("#!")));
    let early = |first: &&Range<usize>| text[..first.start].lines().count() < BEGINS_WITHIN_LINES;
    let Some(first) = comments.get(shebang).filter(early) else { return 0 };
    let mut end = first.start;
    let header = comments[shebang..].iter().take_while(|comment| {
        let between = &text[std::mem::replace(&mut end, comment.end)..comment.start];
        between.trim().is_empty() && comment.end <= ENDS_WITHIN_BYTES
    });
    shebang + header.count()
}

fn reads_itself(language: Language, line: &str) -> bool {
    let has_any = |parts: &[&str]| parts.iter().any(|part| line.contains(part));
    match language {
        Language::Bash => {
            let mut words = line.split(|c: char| !c.is_ascii_alphanumeric());
            // Unquoted, `$0` may be awk's own.
            let names_itself = has_any(&["\"$0\"", "${0}", "$BASH_SOURCE", "${BASH_SOURCE"])
                || (line.contains(" $0") && !line.contains("awk"));
            names_itself
                && !has_any(&["dirname", "basename"])
                && (line.contains("done <")
                    || words
                        .any(|word| ["sed", "awk", "grep", "head", "tail", "cat"].contains(&word)))
        }
        Language::Python => {
            has_any(&["open(__file__", "(__file__).read_text(", "open(sys.argv[0]"])
        }
        _ => {
            line.contains("readFile")
                && has_any(&["(__filename", "(import.meta.url", "(import.meta.filename"])
        }
    }
}
