//! Every bound on a skill's size and cost.

use serde::{Deserialize, Serialize};

const MIB: usize = 1024 * 1024;

/// A skill past a limit is refused with the field's name, which is also the setting's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// One file of a skill. ClawHub allows 10 MiB.
    pub file_bytes: usize,
    /// One skill once unpacked, with the members of archives inside it.
    pub skill_bytes: usize,
    pub skill_files: usize,
    /// One drop, which may be a collection, both as it lies and once unpacked.
    pub drop_bytes: usize,
    pub drop_files: usize,
    /// Archives within archives.
    pub archive_depth: usize,
    /// Folders, quotes, lists, brackets and elements within each other.
    pub nesting: usize,
    /// A syntax tree takes about 80 times its source, so a larger script is not parsed.
    pub script_bytes: usize,
    /// All that is decoded from one skill for a second look.
    pub decoded_bytes: usize,
    /// Encodings within encodings.
    pub decode_depth: usize,
    /// One worker's time, leaving out its waits for a model.
    pub worker_seconds: usize,
    /// One worker's address space.
    pub worker_memory_bytes: usize,
    /// Model calls for one skill.
    pub model_calls: usize,
}

impl Limits {
    /// For reading back a published skill, whose folders, names and certificate come on top of
    /// what the limits counted.
    pub fn for_published(&self) -> Self {
        Self {
            drop_bytes: self.drop_bytes.max(self.skill_bytes.saturating_add(28 * MIB)),
            drop_files: self.drop_files.max(self.skill_files.saturating_mul(4)),
            ..*self
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 16 * MIB,
            skill_bytes: 100 * MIB,
            skill_files: 5_000,
            drop_bytes: 128 * MIB,
            drop_files: 20_000,
            archive_depth: 3,
            nesting: 200,
            script_bytes: MIB,
            decoded_bytes: 32 * MIB,
            decode_depth: 8,
            worker_seconds: 30,
            worker_memory_bytes: 1024 * MIB,
            model_calls: 2_000,
        }
    }
}
