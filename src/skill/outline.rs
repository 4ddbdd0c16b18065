//! What the daemon needs to know of a drop before it takes it up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::SkillName;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The skills and plugins in it, each with its number of files.
    pub packages: BTreeMap<SkillName, usize>,
    /// Once unpacked.
    pub size: Size,
    /// A skill in it names a file that it does not have.
    pub lacks_a_file: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Size {
    pub bytes: u64,
    /// The part of them that is parsed.
    pub text_bytes: u64,
}
