//! What a worker can tell of a drop or a page without inspecting it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Escaped, SkillName};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The skills and plugins in it, each with its number of files.
    pub packages: BTreeMap<SkillName, usize>,
    /// Once unpacked.
    pub size: Size,
    /// A skill in it names a file that it does not have.
    pub lacks_a_file: bool,
    /// The names beside a skill that it refers to, as in `../shared/style.md`.
    pub neighbours: BTreeSet<Escaped>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Size {
    pub bytes: u64,
    /// The part of them that is parsed.
    pub text_bytes: u64,
}

/// The keys of a page's frontmatter by which an agent finds it, or loads more with it.
#[derive(Default, Serialize, Deserialize)]
pub struct Heading {
    pub name: Option<Escaped>,
    /// A subagent starts with these skills in its prompt.
    pub skills: Vec<Escaped>,
    /// A skill runs in this subagent.
    pub agent: Option<Escaped>,
}
