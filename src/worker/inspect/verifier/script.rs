//! The classes of a script's lines, from its syntax tree.

use tree_sitter::{Node, Tree};

use super::lines::Lines;
use super::{Fault, located_lines};
use crate::skill::{Finding, Limits, LineClass};
use crate::worker::formats::over_nesting;
use crate::worker::formats::{Format, Language};
use crate::worker::syntax::{self, Step};

/// How the names of encodings begin that read ASCII as ASCII.
const ASCII_SUPERSETS: &[&str] = &[
    "ascii",
    "usascii",
    "latin",
    "iso8859",
    "cp125",
    "windows125",
    "cp936",
    "gbk",
    "gb2312",
    "gb18030",
    "big5",
    "euckr",
    "eucjp",
    "koi8",
];

pub fn classify(language: Language, lines: &mut Lines, limits: &Limits) -> Result<Tree, Finding> {
    let Some(tree) = syntax::parse(language, lines.text) else {
        return Err(
            Finding::new(rule!("verifier.unfinished")).because("its parser ran out of budget")
        );
    };
    if let Some(at) = syntax::too_deep(&tree, limits.nesting) {
        return Err(over_nesting(limits, lines.text, at));
    }
    lines.mark_all(LineClass::Code);
    let mut unparsed_end = 0;
    let mut openers = comment_openers(language, lines.text).into_iter().peekable();
    let matters = |node: Node| {
        while openers.next_if(|&at| at < node.start_byte()).is_some() {}
        node.has_error() || openers.peek().is_some_and(|&at| at < node.end_byte())
    };
    for step in syntax::walk_into(&tree, matters) {
        match step {
            Step::Enter(node) if node.start_byte() < unparsed_end => {}
            Step::Enter(node) if node.is_error() => {
                unparsed_end = node.end_byte();
                lines.mark(node.byte_range(), LineClass::Text);
            }
            Step::Enter(node) if syntax::is_comment(node) => lines.mark_comment(node.byte_range()),
            _ => {}
        }
    }
    Ok(tree)
}

/// Where a comment that has its line to itself might begin.
fn comment_openers(language: Language, text: &str) -> Vec<usize> {
    let marks: &[&str] = match language {
        Language::Bash | Language::Python => &["#"],
        _ => &["//", "/*", "<!--", "-->"],
    };
    let opener = |(start, line): (usize, &str)| {
        let code = line.trim_start();
        marks.iter().any(|mark| code.starts_with(mark)).then(|| start + line.len() - code.len())
    };
    located_lines(text).filter_map(opener).collect()
}

/// In UTF-7 or `unicode_escape`, what reads as a comment here can be code to the interpreter.
pub fn misleading_cookie(format: Format, text: &str) -> Option<Fault> {
    let (at, name) =
        syntax::coding_cookie(text).filter(|_| format == Format::Script(Language::Python))?;
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    let same_text = matches!(plain.as_str(), "utf8" | "utf8sig")
        || (text.is_ascii() && ASCII_SUPERSETS.iter().any(|known| plain.starts_with(known)));
    let cause = format!("it declares the encoding {name}");
    (!same_text)
        .then(|| Fault::new(rule!("verifier.coding-cookie"), at..at + "coding".len(), cause))
}
