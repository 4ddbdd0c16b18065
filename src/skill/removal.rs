//! What a rebuild left out.

use serde::{Deserialize, Serialize};

use super::Escaped;

/// A place where text can travel unseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Carrier {
    Comment,
    InvisibleHtml,
    InvisibleCharacters,
    LinkTitle,
    UnusedDefinition,
    FenceInfo,
    FrontmatterKey,
    LoadTimeMarker,
    ImageMetadata,
    TrailingBytes,
    ActiveContent,
    File,
}

impl Carrier {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::InvisibleHtml => "invisible HTML",
            Self::InvisibleCharacters => "invisible characters",
            Self::LinkTitle => "link title",
            Self::UnusedDefinition => "unused link definition",
            Self::FenceInfo => "text after a code fence",
            Self::FrontmatterKey => "frontmatter key",
            Self::LoadTimeMarker => "`!` before a backtick, respelt so that it cannot run",
            Self::ImageMetadata => "image metadata",
            Self::TrailingBytes => "trailing bytes",
            Self::ActiveContent => "active content",
            Self::File => "whole file",
        }
    }

    /// So many of them, as part of a sentence.
    pub fn counted(self, count: usize) -> String {
        let (noun, rest) = match self {
            Self::Comment => ("comment", ""),
            Self::InvisibleHtml => ("piece", " of HTML that a page would not show"),
            Self::InvisibleCharacters => ("run", " of invisible characters"),
            Self::LinkTitle => ("link title", ""),
            Self::UnusedDefinition => ("unused definition", ""),
            Self::FenceInfo => ("remark", " after a code fence"),
            Self::FrontmatterKey => ("frontmatter key", " that no agent reads"),
            Self::LoadTimeMarker => ("accidental load-time command", ""),
            Self::ImageMetadata => ("block", " of image metadata"),
            Self::TrailingBytes => ("run", " of bytes after an image's end"),
            Self::ActiveContent => ("piece", " of active content"),
            Self::File => ("file", " that the skill does not need"),
        };
        format!("{count} {noun}{}{rest}", if count == 1 { "" } else { "s" })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    pub file: Escaped,
    pub carrier: Carrier,
    pub excerpt: Escaped,
}
