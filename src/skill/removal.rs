//! What a rebuild left out or changed.

use serde::{Deserialize, Serialize};

use super::Escaped;

/// A place where text can travel unseen or, from `Name` on, a kind of change that removes nothing.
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
    Name,
    Header,
    Encoding,
    FileName,
    Reference,
    Added,
}

impl Carrier {
    pub fn is_removed(self) -> bool {
        self < Self::Name
    }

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
            Self::Name => "name respelt",
            Self::Header => "frontmatter completed or moved",
            Self::Encoding => "encoding or line ends",
            Self::FileName => "file renamed",
            Self::Reference => "path to another file",
            Self::Added => "file added",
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
            Self::Name => ("name", ""),
            Self::Header => ("part", " of frontmatter"),
            Self::Encoding => ("encoding", " or kind of line end"),
            Self::FileName => ("file name", ""),
            Self::Reference => ("path", " to another file"),
            Self::Added => ("file", " that was elsewhere"),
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

impl Removal {
    pub fn new(file: &str, carrier: Carrier, excerpt: &str) -> Self {
        const EXCERPT_BYTES: usize = 200;
        let excerpt = excerpt.trim();
        let excerpt = excerpt[..excerpt.floor_char_boundary(EXCERPT_BYTES)].into();
        Self { file: file.into(), carrier, excerpt }
    }
}
