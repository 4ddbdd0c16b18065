//! The line verifier's account of a file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Escaped;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum LineClass {
    Blank,
    Frontmatter,
    Heading,
    Prose,
    Table,
    Markup,
    Code,
    Comment,
    Data,
    /// Readable text that no parser of ours gives a structure.
    Text,
    Unrecognised,
}

impl LineClass {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLines {
    pub file: Escaped,
    /// The type that its content shows, such as `markdown` or `png`.
    pub format: Escaped,
    /// Empty for a binary file.
    pub lines: BTreeMap<LineClass, u32>,
}
