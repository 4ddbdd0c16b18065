//! One file of a skill, typed by its content.

use super::format::{Binary, Format};

#[derive(Debug)]
pub struct Document {
    /// Relative to the skill. A member of an archive reads `kit.zip!/run.sh`.
    pub path: String,
    pub executable: bool,
    pub content: Content,
    pub role: Role,
}

#[derive(Debug)]
pub enum Content {
    /// Decoded, with no byte-order mark and with `\n` line ends.
    Text {
        format: Format,
        text: String,
    },
    Binary {
        kind: Binary,
        bytes: Vec<u8>,
    },
}

/// Every document is inspected. The role says what becomes of it after that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A `SKILL.md`, at the root or below it.
    Manifest,
    Resource,
    /// Inside an archive or office file, which is delivered whole.
    Member,
    /// Caches, `.git`, OS litter, ignore and trust files, where a rebuild will drop them; and in
    /// any case git's sample hooks.
    Litter,
}

impl Document {
    pub fn text(&self) -> Option<(Format, &str)> {
        match &self.content {
            Content::Text { format, text } => Some((*format, text)),
            Content::Binary { .. } => None,
        }
    }

    pub fn file_name(&self) -> &str {
        file_name(&self.path)
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// In lower case; empty where there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}
