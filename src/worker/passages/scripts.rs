//! The passage of a script: all that can run before it, less the lines that only speak.
//!
//! Any earlier statement can set a name, shadow a command or be the check that made it safe.

use super::words;
use crate::worker::bytes::lines_of;

/// A line that begins with one of these goes on with the statement before it.
const GO_ON: &[&str] = &["catch", "do", "elif", "else", "except", "finally", "then"];
const OPEN_IN_A_SHELL: &[&str] = &["case", "do", "then"];
const CLOSE_IN_A_SHELL: &[&str] = &["done", "elif", "esac", "fi"];
/// A statement with one of these may be called, or be in force, anywhere in its file.
const DEFINES: &[&str] = &["class ", "def ", "function", "lambda", "trap ", "=>", "()"];

/// Up to the end of the outermost statement at `offset`, or of the file if that may run later.
pub fn passage_at(text: &str, offset: usize, may_hoist: bool) -> String {
    let starts = statement_starts(text);
    let next = starts.partition_point(|&start| start <= offset);
    let own = starts[next - 1]..starts.get(next).copied().unwrap_or(text.len());
    let may_run_later = may_hoist || DEFINES.iter().any(|it| text[own.clone()].contains(it));
    let passage = without_remarks(if may_run_later { text } else { &text[..own.end] });
    format!("{passage}\n{}", text[offset..].lines().next().unwrap_or_default())
}

/// Leaves out comments and lines that print fixed words, unless they may lie inside a string.
pub fn without_remarks(text: &str) -> String {
    let mut kept = Vec::new();
    let (mut open_quotes, mut here_document) = ([false; 3], None);
    for line in text.lines() {
        let is_continued = kept.last().is_some_and(|it: &&str| it.ends_with(['\\', '|', '&']));
        // What a function prints may be the value that it gives.
        let may_be_a_value = line.starts_with([' ', '\t']) && line.trim_start().starts_with("echo");
        let is_in_a_string = open_quotes.contains(&true) || here_document.is_some();
        if is_a_remark(line) && !is_in_a_string && !is_continued && !may_be_a_value {
            continue;
        }
        kept.push(line);
        if here_document.is_some() {
            here_document = here_document.filter(|end| line.trim() != *end);
            continue;
        }
        for (is_open, quote) in open_quotes.iter_mut().zip(['"', '\'', '`']) {
            *is_open ^= line.matches(quote).count() % 2 == 1;
        }
        here_document = end_of_a_here_document(line);
    }
    kept.join("\n")
}

/// Blank, a comment, or a call that prints one fixed string.
pub fn is_a_remark(line: &str) -> bool {
    let line = line.trim().trim_end_matches(';');
    let is_fixed = |words: &str| !words.contains(['"', '\'', '`', '$', '\\', '{']);
    let quoted = |text: &str| {
        ['"', '\''].iter().any(|&quote| {
            text.strip_prefix(quote).and_then(|it| it.strip_suffix(quote)).is_some_and(is_fixed)
        })
    };
    let in_a_call = ["print(", "console.log(", "console.error("]
        .iter()
        .find_map(|it| line.strip_prefix(it)?.strip_suffix(')'));
    let echoed = line.strip_prefix("echo ");
    let is_bare = |words: &str| words.chars().all(|c| c.is_alphanumeric() || " .,!".contains(c));
    let is_a_comment = line.starts_with("# ") || line.starts_with("// ") || line == "#";
    line.is_empty()
        || is_a_comment
        || in_a_call.or(echoed).is_some_and(quoted)
        || echoed.is_some_and(is_bare)
}

fn end_of_a_here_document(line: &str) -> Option<&str> {
    line.split_once("<<").and_then(|(_, rest)| words(rest).next())
}

fn statement_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    let (mut depth, mut goes_on, mut here_document, mut in_a_string) =
        (0_usize, false, None, false);
    for (start, line) in lines_of(text).filter(|(_, line)| !line.trim().is_empty()) {
        if here_document.is_some() {
            here_document = here_document.filter(|end| line.trim() != *end);
            continue;
        }
        if line.trim_start().starts_with('#') {
            continue;
        }
        let first = words(line).next().unwrap_or_default();
        let is_inside =
            line.starts_with([' ', '\t', '|', '&', '{', ')', '}', ']']) || GO_ON.contains(&first);
        if depth == 0 && !goes_on && !is_inside && !in_a_string && start > 0 {
            starts.push(start);
        }
        let keywords = |among: &[&str]| {
            line.split(';')
                .filter(|it| words(it).next().is_some_and(|it| among.contains(&it)))
                .count()
        };
        depth += line.matches(['(', '[', '{']).count() + keywords(OPEN_IN_A_SHELL);
        depth = depth
            .saturating_sub(line.matches([')', ']', '}']).count() + keywords(CLOSE_IN_A_SHELL));
        goes_on = line.trim_end().ends_with(['\\', '|', '&']) || line.starts_with('@');
        in_a_string ^= line.matches(['"', '\'']).count() % 2 == 1;
        here_document = end_of_a_here_document(line);
    }
    starts
}
