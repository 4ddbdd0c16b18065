//! Scripts, written again without their comments and proved to be the same program.
//!
//! Every token stays on its line, so a stack trace or a finding means the same place in both.
//! It also means that no comment moves up to become a shebang or a coding cookie, and that
//! JavaScript inserts its semicolons where it did before.

mod comments;
mod header;
mod licence;
mod metadata;
mod pragma;
#[cfg(test)]
mod tests;

use std::ops::Range;

use tree_sitter::Tree;

pub use self::licence::Notice;
use super::Removed;
use crate::skill::Carrier;
use crate::worker::formats::Language;
use crate::worker::syntax::{self, Step};

/// A comment, and what stands in its place.
struct Edit {
    range: Range<usize>,
    kept: Option<String>,
}

/// The script written again, or `None` if it does not parse.
pub fn rebuild(language: Language, text: &str, removed: Removed) -> Result<Option<String>, String> {
    let Some(tree) = parse(language, text) else { return Ok(None) };
    let mut edits = plan(language, text, &comments::find(language, &tree, text)?);
    let proved = |edits: &[Edit]| {
        let rebuilt = apply(text, edits);
        let is_same = |again: Tree| shape(&tree, text).eq(shape(&again, &rebuilt));
        (edits.is_empty() || parse(language, &rebuilt).is_some_and(is_same)).then_some(rebuilt)
    };
    let mut rebuilt = proved(&edits);
    if rebuilt.is_none() && language == Language::Bash {
        // After a long pipeline the Bash grammar can miss a line end, and a comment nearby decides
        // whether it does. An empty comment keeps it on the same path.
        edits.iter_mut().for_each(|edit| _ = edit.kept.get_or_insert_with(|| "#".into()));
        edits.retain(|edit| &text[edit.range.clone()] != "#");
        rebuilt = proved(&edits);
    }
    let rebuilt = rebuilt.ok_or("without its comments it has another syntax tree")?;
    for edit in edits {
        removed(Carrier::Comment, &text[edit.range]);
    }
    Ok(Some(rebuilt))
}

fn parse(language: Language, text: &str) -> Option<Tree> {
    syntax::parse(language, text).filter(|tree| !tree.root_node().has_error())
}

fn plan(language: Language, text: &str, comments: &[Range<usize>]) -> Vec<Edit> {
    let printed = header::printed_comments(language, text, comments);
    let declared = syntax::coding_cookie(text).filter(|_| language == Language::Python);
    let mut notice = Notice::default();
    let mut edits = Vec::new();
    let mut index = printed;
    while let Some(range) = comments.get(index).cloned() {
        let (count, kept) = match metadata::block(text, &comments[index..]) {
            Some((count, block)) if language == Language::Python => (count, Some(block)),
            _ if is_shebang(text, &range) => (1, Some(text[range.clone()].into())),
            _ if let Some(cookie) = cookie(declared, &range) => (1, Some(cookie)),
            _ => (1, what_stays(language, &text[range.clone()], &mut notice)),
        };
        index += count;
        let range = range.start..comments[index - 1].end;
        if kept.as_deref() != Some(&text[range.clone()]) {
            edits.push(Edit { range, kept });
        }
    }
    edits
}

fn is_shebang(text: &str, comment: &Range<usize>) -> bool {
    let Some(command) = text[comment.clone()].strip_prefix("#!") else { return false };
    // nix-shell takes its arguments from a second one.
    let is_for_nix = command.trim_start().starts_with("nix-shell ")
        && text[..comment.start].ends_with("nix-shell\n");
    comment.start == 0 || is_for_nix
}

/// The bare form of `comment`, if it is where a Python file declares its encoding.
fn cookie(declared: Option<(usize, &str)>, comment: &Range<usize>) -> Option<String> {
    let (_, name) = declared.filter(|(at, _)| comment.contains(at))?;
    Some(format!("# -*- coding: {name} -*-"))
}

/// The pragmas and licence lines of `comment`, as a comment of as many lines.
fn what_stays(language: Language, comment: &str, notice: &mut Notice) -> Option<String> {
    let mut keep = |line: &str| {
        let words = line.trim_start_matches([' ', '\t', '#', '/', '*', '!']);
        let bare =
            pragma::bare(language, words).or_else(|| notice.admits(words).then_some(words))?;
        Some(format!("{}{bare}", &line[..line.len() - words.len()]))
    };
    let Some(inside) = comment.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) else {
        return keep(comment);
    };
    let lines: Vec<Option<String>> = inside.split('\n').map(&mut keep).collect();
    lines.iter().any(Option::is_some).then(|| {
        let rewritten = inside.split('\n').zip(lines).map(|(line, kept)| {
            let frame = &line[..line.len() - line.trim_start_matches([' ', '\t', '*', '!']).len()];
            let end = if line.ends_with(' ') { " " } else { "" };
            format!("{}{end}", kept.as_deref().unwrap_or(frame).trim_end())
        });
        format!("/*{}*/", rewritten.collect::<Vec<_>>().join("\n"))
    })
}

fn apply(text: &str, edits: &[Edit]) -> String {
    let mut rebuilt = String::with_capacity(text.len());
    let mut from = 0;
    for Edit { range, kept } in edits {
        let before = &text[from..range.start];
        let kept = kept.as_deref().unwrap_or_default();
        let lines = |text: &str| text.matches('\n').count();
        let breaks = lines(&text[range.clone()]).saturating_sub(lines(kept));
        let ends_line = breaks > 0 || matches!(text.as_bytes().get(range.end), None | Some(b'\n'));
        let trimmed = before.trim_end_matches([' ', '\t']);
        // Trimmed to a backslash, the line would continue on the next.
        let trims = kept.is_empty() && ends_line && !trimmed.ends_with('\\');
        rebuilt.push_str(if trims { trimmed } else { before });
        rebuilt.push_str(kept);
        rebuilt.extend(std::iter::repeat_n('\n', breaks));
        if kept.is_empty() && !ends_line && !rebuilt.ends_with(' ') {
            // Or the tokens on either side would join.
            rebuilt.push(' ');
        }
        from = range.end;
    }
    rebuilt + &text[from..]
}

/// The kind of every node and the text of every token, in order and with their nesting.
fn shape<'a>(tree: &'a Tree, text: &'a str) -> impl Iterator<Item = Option<(u16, &'a str)>> {
    let is_bash = syntax::is_of(tree, Language::Bash);
    let mut counted = Vec::new();
    syntax::walk(tree).skip(1).filter_map(move |step| {
        let Step::Enter(node) = step else { return (counted.pop() == Some(true)).then_some(None) };
        // The Bash grammar groups one chain of `|`, `&&` and `>` in several ways, and a comment
        // elsewhere can tip its choice. The operators themselves are compared.
        let is_chain = is_bash
            && (matches!(node.kind(), "pipeline" | "redirected_statement")
                || (node.kind() == "list" && node.child(0).is_some_and(|first| first.is_named())));
        let counts = !is_chain && !syntax::is_comment(node);
        counted.push(counts);
        let token = text.get(node.byte_range()).filter(|_| node.child_count() == 0);
        counts.then(|| Some((node.kind_id(), token.unwrap_or_default())))
    })
}
