//! Syntax trees of scripts, within a budget. The only caller of the C parsers.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree, TreeCursor};

use crate::worker::formats::Language;

/// The parser is fed in pieces, so that a scanner that reads the same text again can be counted.
const PIECE_BYTES: usize = 256;
/// A unit of work is one piece read.
const FREE_WORK: usize = 200_000;
const SOURCE_BYTES_FOR_A_UNIT_OF_WORK: usize = 3;
/// The parser reports its progress after each hundred steps.
const WORK_OF_A_REPORT: usize = 8;
/// A step of error recovery searches the whole stack.
const WORK_OF_A_REPORT_IN_RECOVERY: usize = 128;

/// The tree of `text`, which may hold errors, or `None` if the parser ran out of budget.
/// The budget counts work and not time, so the same text always has the same outcome.
pub fn parse(language: Language, text: &str) -> Option<Tree> {
    parse_with(&grammar(language), text)
}

pub fn is_of(tree: &Tree, language: Language) -> bool {
    *tree.language() == grammar(language)
}

fn grammar(language: Language) -> tree_sitter::Language {
    match language {
        Language::Bash => tree_sitter_bash::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
    }
    .into()
}

/// PowerShell is analysed but not rebuilt, so it is no `Language`.
pub fn parse_powershell(text: &str) -> Option<Tree> {
    // The grammar wants every statement ended.
    parse_with(&tree_sitter_powershell::LANGUAGE.into(), &format!("{text}\n"))
}

fn parse_with(grammar: &tree_sitter::Language, text: &str) -> Option<Tree> {
    // Whatever becomes of the C code, it cannot take back what was found before it.
    super::pipes::flush();
    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;

    let left = Cell::new(FREE_WORK + text.len() / SOURCE_BYTES_FOR_A_UNIT_OF_WORK);
    let spend = |work| left.replace(left.get().saturating_sub(work)) > 0;
    let mut read = |at: usize, _| {
        let end = if spend(1) { text.ceil_char_boundary(at + PIECE_BYTES) } else { at };
        text.as_bytes().get(at..end).unwrap_or_default()
    };
    let mut progress = |state: &ParseState| {
        let work = if state.has_error() { WORK_OF_A_REPORT_IN_RECOVERY } else { WORK_OF_A_REPORT };
        if spend(work) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| left.get() > 0)
}

#[derive(Clone, Copy)]
pub enum Step<'tree> {
    Enter(Node<'tree>),
    Leave,
}

/// Every node in source order, with no recursion.
pub fn walk(tree: &Tree) -> impl Iterator<Item = Step<'_>> {
    walk_into(tree, |_| true)
}

/// The same, but only below the nodes that `matters` picks. It is asked in source order.
pub fn walk_into<'tree>(
    tree: &'tree Tree,
    mut matters: impl FnMut(Node) -> bool,
) -> impl Iterator<Item = Step<'tree>> {
    let (mut cursor, mut last): (TreeCursor, _) = (tree.walk(), None);
    std::iter::from_fn(move || {
        last = Some(match last {
            None => Step::Enter(cursor.node()),
            Some(Step::Enter(node)) if matters(node) && cursor.goto_first_child() => {
                Step::Enter(cursor.node())
            }
            Some(Step::Enter(_)) => Step::Leave,
            Some(Step::Leave) if cursor.goto_next_sibling() => Step::Enter(cursor.node()),
            Some(Step::Leave) => cursor.goto_parent().then_some(Step::Leave)?,
        });
        last
    })
}

pub fn is_comment(node: Node) -> bool {
    matches!(node.kind(), "comment" | "html_comment")
}

/// Where brackets and blocks first lie more than `limit` deep. A long chain of methods or
/// `else if` makes a deep tree too, but is not nesting.
pub fn too_deep(tree: &Tree, limit: usize) -> Option<usize> {
    // For each open node: the depth at which it began, and the depth that its brackets have reached.
    let mut open = vec![(0, 0)];
    // A node adds one level at most, so a small subtree cannot reach the limit.
    let reached = Cell::new(0);
    for step in walk_into(tree, |node| reached.get() + node.descendant_count() > limit) {
        let Step::Enter(node) = step else {
            open.pop();
            continue;
        };
        let (floor, depth) = open.last_mut()?;
        let mut inside = *depth;
        match node.kind() {
            "(" | "[" | "{" | "((" | "[[" | "$(" | "$((" | "$[" | "${" | "<(" | ">(" => {
                *depth += 1;
                inside += 1;
            }
            ")" | "]" | "}" | "))" | "]]" if *depth > *floor => *depth -= 1,
            "block" | "do_group" | "case_statement" | "jsx_element" | "type_arguments" => {
                inside += 1;
            }
            "then" if *depth == *floor => *depth += 1,
            _ => {}
        }
        if inside > limit {
            return Some(node.start_byte());
        }
        reached.set(inside);
        open.push((inside, inside));
    }
    None
}

/// The encoding that a Python file declares for itself in its first two lines, with its offset.
pub fn coding_cookie(text: &str) -> Option<(usize, &str)> {
    let mut start = 0;
    for line in text.split_inclusive('\n').take(2) {
        let code = line.trim_start_matches([' ', '\t', '\x0c', '\n']);
        if !code.is_empty() && !code.starts_with('#') {
            return None;
        }
        for (at, word) in line.match_indices("coding") {
            let Some(rest) = line[at + word.len()..].strip_prefix([':', '=']) else { continue };
            let rest = rest.trim_start_matches([' ', '\t']);
            let name =
                rest.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next();
            if let Some(name) = name.filter(|name| !name.is_empty()) {
                return Some((start + at, name));
            }
        }
        start += line.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_too_deep(language: Language, text: &str) -> bool {
        too_deep(&parse(language, text).unwrap(), 20).is_some()
    }

    #[test]
    fn chains_are_not_nesting() {
        for (language, head, link, end) in [
            (Language::JavaScript, "a", ".b(1)", ""),
            (Language::TypeScript, "if (a) {}", " else if (b) { c() }", ""),
            (Language::Python, "if a:\n  b\n", "elif c:\n  d[0]\n", ""),
            (Language::Bash, "if a; then b\n", "elif c; then d $(e)\n", "fi"),
            (Language::Bash, "case a in\n", "(b) c;;\nd) e;;\n", "esac"),
        ] {
            assert!(!is_too_deep(language, &format!("{head}{}{end}", link.repeat(50))), "{link}");
        }
    }

    #[test]
    fn brackets_and_blocks_are_nesting_even_when_never_closed() {
        for (language, open, close) in [
            (Language::JavaScript, "f(", ")"),
            (Language::JavaScript, "[", ""),
            (Language::Tsx, "<b>", "</b>"),
            (Language::Python, "[", "]"),
            (Language::Bash, "$(a ", ")"),
            (Language::Bash, "if a; then ", "; fi"),
        ] {
            let nested = |depth| format!("{}x{}", open.repeat(depth), close.repeat(depth));
            assert!(is_too_deep(language, &nested(21)), "{open}");
            assert!(!is_too_deep(language, &nested(20)), "{open}");
        }
    }

    #[test]
    fn text_that_a_scanner_reads_again_and_again_runs_out_of_budget() {
        let commented = |lines| format!("if a:\n b\n{} c\n", " # some old code\n".repeat(lines));
        assert!(parse(Language::Python, &commented(1000)).is_some());
        assert!(parse(Language::Python, &commented(20_000)).is_none());
    }

    #[test]
    fn a_cookie_counts_only_where_python_reads_it() {
        let name = |text| coding_cookie(text).map(|(_, name)| name);
        assert_eq!(name("#!/bin/python\n# coding is fun; fileencoding=utf-7 :"), Some("utf-7"));
        assert_eq!(name("\n\n# coding: utf-7"), None);
        assert_eq!(name("x = 1\n# coding: utf-7"), None);
    }
}
