//! Finding the comments of a script. Comparing syntax trees cannot show where the grammar and
//! the interpreter disagree on what a comment is, so those places are refused here.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use crate::worker::formats::Language;
use crate::worker::syntax::{self, Step};

/// What a node lies in, as far as comments go.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Code,
    /// A string, a heredoc or the like, which is never changed.
    Literal,
    /// Bash ends a comment at the closing backtick.
    Backticks,
}

pub fn find(language: Language, tree: &Tree, text: &str) -> Result<Vec<Range<usize>>, String> {
    let mut comments = Vec::new();
    let mut open: Vec<(Node, Place)> = Vec::new();
    // The end of the last `)` that is an operator, and not the end of a word such as `$(date)`.
    let mut operator_end = 0;
    for step in syntax::walk(tree) {
        let Step::Enter(node) = step else {
            open.pop();
            continue;
        };
        let (parent, place) = open.last().copied().unwrap_or((node, Place::Code));
        open.push((node, place_inside(language, node, place, text)));
        if node.kind() == ")"
            && matches!(parent.kind(), "case_item" | "subshell" | "function_definition")
        {
            operator_end = node.end_byte();
        }
        if !syntax::is_comment(node) {
            continue;
        }
        let range = node.byte_range();
        let comment = text.get(range.clone()).ok_or("a comment ends inside a character")?;
        let is_doubtful = match language {
            Language::Bash => {
                place == Place::Literal
                    || (place == Place::Backticks && comment.contains(['`', '\\']))
                    || !(range.start == operator_end || begins_a_word(&text[..range.start]))
            }
            _ if place == Place::Literal => continue,
            Language::Python => comment.contains('\r'),
            // `<!--` opens a comment in a classic script and is three operators in a module.
            _ if node.kind() == "html_comment" => true,
            _ => comment.contains(['\r', '\u{2028}', '\u{2029}']),
        };
        if is_doubtful {
            let line = node.start_position().row + 1;
            return Err(format!("what looks like a comment on line {line} may be code"));
        }
        comments.push(range);
    }
    Ok(comments)
}

fn place_inside(language: Language, node: Node, outside: Place, text: &str) -> Place {
    let opens_with_backtick = || text.as_bytes().get(node.start_byte()) == Some(&b'`');
    match (language, node.kind()) {
        (Language::Bash, "command_substitution") if opens_with_backtick() => Place::Backticks,
        _ if outside == Place::Backticks && node.kind() == "command_substitution" => outside,
        (Language::Bash, "command_substitution" | "process_substitution") => Place::Code,
        (Language::Bash, "expansion" | "arithmetic_expansion" | "heredoc_body") => Place::Literal,
        (Language::Bash, "compound_statement")
            if node.child(0).is_some_and(|c| c.kind() == "((") =>
        {
            Place::Literal
        }
        (_, "string" | "template_string" | "regex" | "jsx_element") => Place::Literal,
        (_, "template_substitution" | "jsx_expression") => Place::Code,
        (_, "jsx_opening_element" | "jsx_self_closing_element") => Place::Code,
        _ => outside,
    }
}

/// Bash takes `#` for a comment only at the start of a word, once continued lines are joined.
fn begins_a_word(mut before: &str) -> bool {
    let is_escaped = |rest: &str| (rest.len() - rest.trim_end_matches('\\').len()) % 2 == 1;
    // A backslash at the end of a comment continues nothing.
    let is_comment = |rest: &str| {
        rest.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('#'))
    };
    loop {
        match before.strip_suffix([' ', '\t', '\n', ';', '&', '|', '(', '`']) {
            None => return before.is_empty(),
            Some(rest) if !is_escaped(rest) => return true,
            Some(rest) if before.ends_with('\n') && is_comment(rest) => return true,
            Some(rest) if before.ends_with('\n') => before = &rest[..rest.len() - 1],
            Some(_) => return false,
        }
    }
}
