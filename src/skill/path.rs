//! Paths that stay inside a skill and are safe to create and to print.

use std::borrow::Borrow;
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::escaped::needs_escape;

const MAX_PART_BYTES: usize = 255;
pub const MAX_PATH_BYTES: usize = 1000;

/// A relative path with `/` between its parts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SafePath(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("the path is absolute")]
    Absolute,
    #[error("the path climbs out of its folder with `..`")]
    Climbs,
    #[error("the path has an empty or `.` part")]
    EmptyPart,
    #[error("the name has a control character, an invisible one or a backslash")]
    Unprintable,
    #[error("the name is not UTF-8")]
    NotUtf8,
    #[error("the path is longer than {MAX_PATH_BYTES} bytes, or a part than {MAX_PART_BYTES}")]
    TooLong,
}

impl PathError {
    pub fn escapes(&self) -> bool {
        matches!(self, Self::Absolute | Self::Climbs)
    }
}

impl SafePath {
    pub fn new(path: &str) -> Result<Self, PathError> {
        let drive =
            matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
        if path.starts_with('/') || drive {
            return Err(PathError::Absolute);
        }
        let any_part = |test: fn(&str) -> bool| path.split('/').any(test);
        if any_part(|part| part == "..") {
            return Err(PathError::Climbs);
        }
        if any_part(|part| part.is_empty() || part == ".") {
            return Err(PathError::EmptyPart);
        }
        if path.len() > MAX_PATH_BYTES || any_part(|part| part.len() > MAX_PART_BYTES) {
            return Err(PathError::TooLong);
        }
        // Emoji and some scripts need one joiner between their own characters.
        let is_joined = |at: usize, joiner: char| {
            let sides =
                [path[..at].chars().next_back(), path[at + joiner.len_utf8()..].chars().next()];
            matches!(joiner, '\u{200c}' | '\u{200d}')
                && sides.iter().all(|side| side.is_some_and(|c| !c.is_ascii() && !needs_escape(c)))
        };
        if path.char_indices().any(|(at, c)| c == '\\' || (needs_escape(c) && !is_joined(at, c))) {
            return Err(PathError::Unprintable);
        }
        Ok(Self(path.to_owned()))
    }

    pub fn from_bytes(path: &[u8]) -> Result<Self, PathError> {
        Self::new(str::from_utf8(path).map_err(|_| PathError::NotUtf8)?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The path as a file system that ignores case and Unicode form would see it.
    pub fn folded(&self) -> String {
        self.0.nfc().collect::<String>().to_uppercase().to_lowercase()
    }
}

impl TryFrom<String> for SafePath {
    type Error = PathError;

    fn try_from(path: String) -> Result<Self, PathError> {
        Self::new(&path)
    }
}

impl Borrow<str> for SafePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SafePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_each_way_out() {
        for (path, error) in [
            ("/etc/passwd", PathError::Absolute),
            ("C:/notes", PathError::Absolute),
            ("a/../../b", PathError::Climbs),
            ("a//b", PathError::EmptyPart),
            ("", PathError::EmptyPart),
            ("a\\..\\b", PathError::Unprintable),
            ("\x1b[31m.md", PathError::Unprintable),
            ("gpj.\u{202e}sh", PathError::Unprintable),
            ("SKILL\u{200d}.md", PathError::Unprintable),
            (&"a".repeat(256), PathError::TooLong),
        ] {
            assert_eq!(SafePath::new(path), Err(error), "{path:?}");
        }
    }

    #[test]
    fn takes_ordinary_names_in_any_language() {
        for path in [".env.example", "docs/a..b.md", "参考/说明 1.md", "👩\u{200d}💻.md"] {
            assert_eq!(SafePath::new(path).unwrap().as_str(), path);
        }
    }
}
