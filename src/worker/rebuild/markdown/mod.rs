//! Markdown as a tree of blocks.
//!
//! An agent reads the source, not a rendering, so the tree keeps what a reader of the source
//! would miss: list numbers, fence lengths, indents and the places of blank lines. That also
//! carries a document whose fences or templates CommonMark reads otherwise than its author did.

mod blocks;
mod comments;
mod cuts;
mod elements;
mod exact;
mod html;
mod inline;
mod leaves;
mod render;
mod tags;

use pulldown_cmark::Options;
use serde::Serialize;

pub use self::comments::Comments;
pub use self::cuts::EMPTY_COMMENT;
use super::prose::{Inline, Prose};
use super::{LONE_CR, Removed, seam};
use crate::skill::Carrier;
use crate::worker::context::Context;

const EXTENSIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_FOOTNOTES);
/// Removing one carrier can uncover another. Only a crafted file needs more rounds than this.
const MAX_ROUNDS: usize = 6;
const UNSETTLED: &str = "removing hidden text keeps uncovering more";
const LABEL_WORDS: usize = 3;
const LABEL_CHARS: usize = 40;

#[derive(Debug, Serialize)]
pub struct Markdown(Vec<Node>);

#[derive(Debug, Serialize)]
struct Node {
    /// A blank line comes before it.
    gap: bool,
    /// Up to three spaces.
    indent: usize,
    /// So many of a paragraph's last lines stand outside its list or quote, as `{% endfor %}` does.
    outdented: usize,
    #[serde(flatten)]
    block: Block,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
enum Block {
    Heading {
        level: usize,
        text: Prose,
    },
    /// A heading of level 1 or 2, written with a line under it.
    Underlined {
        text: Prose,
        line: String,
    },
    Paragraph(Prose),
    Table(Vec<Prose>),
    Fenced {
        fence: String,
        info: String,
        code: String,
        closed: bool,
    },
    Indented(String),
    /// Visible HTML, or XML-style prompt tags with what they enclose.
    Tags(String),
    Rule(String),
    Definition {
        label: String,
        address: String,
    },
    /// `tight` has no space after the mark, which is then as likely part of `>=5` or `>>> a`.
    Quote {
        tight: bool,
        nodes: Vec<Node>,
    },
    /// A step or a bullet. `marker` includes the spaces after it.
    Item {
        marker: String,
        nodes: Vec<Node>,
    },
    Footnote {
        label: String,
        nodes: Vec<Node>,
    },
}

impl Markdown {
    /// Parses and renders until that changes nothing, so that what is delivered is known to
    /// parse to this very tree. Each round must account for every letter and digit, and keep
    /// code and addresses exact.
    pub fn parse(
        text: &str,
        comments: Comments,
        context: &Context,
        removed: Removed,
    ) -> Result<Self, String> {
        // The parser ends a line there, and the rest of the rebuild does not.
        if text.contains('\r') {
            return Err(LONE_CR.into());
        }
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let mut source = text.to_owned();
        for _ in 0..MAX_ROUNDS {
            let visible = seam::visible_prose(&source, removed);
            let mut accounted = 0;
            let mut count = |carrier: Carrier, text: &str| {
                accounted += letters(text);
                removed(carrier, text);
            };
            let shown = html::without_hidden(&visible, comments, context.rules, &mut count)?;
            let document = Self(blocks::parse(&shown, context.limits.nesting, &mut count)?);
            let output = document.render();
            if output == source {
                return Ok(document);
            }
            if letters(&output) + accounted != letters(&visible) {
                return Err("some of its words would be lost or repeated".into());
            }
            if !exact::survives(&shown, &output) {
                return Err("some of its code or addresses would change".into());
            }
            source = output;
        }
        Err(UNSETTLED.into())
    }

    /// As `parse`, for text in which `defuse` must find nothing. The spaces that it adds can
    /// change how the text around them reads, so its output is parsed again.
    pub fn parse_defused(
        mut source: String,
        context: &Context,
        removed: Removed,
        defuse: impl Fn(&str, Removed) -> String,
    ) -> Result<Self, String> {
        for _ in 0..MAX_ROUNDS {
            let mut document = Self::parse(&source, Comments::Hidden, context, removed)?;
            let parsed = document.render();
            document.pad_code_ending_in_bang(removed);
            source = defuse(&document.render(), removed);
            if source == parsed {
                return Ok(document);
            }
        }
        Err(UNSETTLED.into())
    }

    pub fn render(&self) -> String {
        render::document(&self.0)
    }

    /// The start of the first paragraph, or failing that the first heading, on one line.
    pub fn opening(&self, max_chars: usize) -> Option<String> {
        let first = |paragraph: bool| {
            self.0.iter().find_map(|node| match &node.block {
                Block::Paragraph(text) if paragraph => Some(text),
                Block::Heading { text, .. } | Block::Underlined { text, .. } if !paragraph => {
                    Some(text)
                }
                _ => None,
            })
        };
        let text = first(true).or_else(|| first(false))?.to_markdown();
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        // Cut between words, so that half an address is never taken for another host.
        let cut = line.char_indices().nth(max_chars).map_or(line.len(), |(at, _)| {
            line[..at].rfind(|c: char| !c.is_ascii_graphic()).unwrap_or(0)
        });
        Some(line[..cut].trim_end().to_owned()).filter(|opening| !opening.is_empty())
    }

    /// A space inside each end of a code span leaves its content the same, and parts the `!`
    /// from the backtick that would make it a load-time command.
    fn pad_code_ending_in_bang(&mut self, removed: Removed) {
        for inline in self.prose().into_iter().flat_map(|(prose, _)| &mut prose.0) {
            if let Inline::Literal(span) = inline
                && span.starts_with('`')
                && span.trim_end_matches('`').ends_with('!')
            {
                removed(Carrier::LoadTimeMarker, span);
                let code = span.trim_matches('`');
                let ticks = &span[..(span.len() - code.len()) / 2];
                *span = format!("{ticks} {code} {ticks}");
            }
        }
    }

    /// All running text in order, and whether each is a paragraph.
    pub fn prose(&mut self) -> Vec<(&mut Prose, bool)> {
        let mut found = Vec::new();
        let mut pending: Vec<&mut Node> = self.0.iter_mut().rev().collect();
        while let Some(node) = pending.pop() {
            match &mut node.block {
                Block::Paragraph(text) => found.push((text, true)),
                Block::Heading { text, .. } | Block::Underlined { text, .. } => {
                    found.push((text, false))
                }
                Block::Table(rows) => found.extend(rows.iter_mut().map(|row| (row, false))),
                Block::Quote { nodes, .. }
                | Block::Item { nodes, .. }
                | Block::Footnote { nodes, .. } => {
                    pending.extend(nodes.iter_mut().rev());
                }
                _ => {}
            }
        }
        found
    }
}

/// Too short to instruct: one line, three words, 40 characters.
pub fn is_label(text: &str) -> bool {
    // Chinese and Japanese put no spaces between words, which run to about two characters.
    let unspaced = text.chars().filter(|&c| c >= '\u{2e80}' && c.is_alphabetic()).count();
    !text.contains('\n')
        && text.chars().count() <= LABEL_CHARS
        && text.split_whitespace().count().max(unspaced / 2) <= LABEL_WORDS
}

#[cfg(test)]
mod tests;
