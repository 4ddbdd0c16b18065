//! The classes of a script's lines, from its syntax tree.

use tree_sitter::Tree;

use super::lines::Lines;
use super::{Fault, over_nesting};
use crate::skill::{Finding, Limits, LineClass};
use crate::worker::package::{Format, Language};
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
        return Err(Finding::new("verifier.unfinished").because("its parser ran out of budget"));
    };
    if let Some(at) = syntax::too_deep(&tree, limits.nesting) {
        return Err(over_nesting(limits, lines.text, at));
    }
    lines.mark_all(LineClass::Code);
    let mut unparsed_end = 0;
    for step in syntax::walk(&tree) {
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

/// In UTF-7 or `unicode_escape`, what reads as a comment here can be code to the interpreter.
pub fn misleading_cookie(format: Format, text: &str) -> Option<Fault> {
    let (at, name) =
        syntax::coding_cookie(text).filter(|_| format == Format::Script(Language::Python))?;
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    let same_text = matches!(plain.as_str(), "utf8" | "utf8sig")
        || (text.is_ascii() && ASCII_SUPERSETS.iter().any(|known| plain.starts_with(known)));
    let cause = format!("it declares the encoding {name}");
    (!same_text).then(|| Fault::new("verifier.coding-cookie", at..at + "coding".len(), cause))
}
