//! Counting files and bytes against the limits while they are unpacked.

use crate::skill::{Finding, Limits};

/// A generous allowance for one tar entry's headers and padding.
const TAR_ENTRY_OVERHEAD: usize = 4096;

#[derive(Clone)]
pub struct Budget {
    file_bytes: usize,
    bytes: Allowance,
    files: Allowance,
}

#[derive(Clone)]
struct Allowance {
    name: &'static str,
    limit: usize,
    used: usize,
}

impl Allowance {
    fn new(name: &'static str, limit: usize) -> Self {
        Self { name, limit, used: 0 }
    }

    fn left(&self) -> usize {
        self.limit - self.used
    }

    fn check(&self, amount: usize) -> Result<(), Finding> {
        if amount > self.left() { Err(Finding::limit(self.name, self.limit)) } else { Ok(()) }
    }
}

impl Budget {
    /// A file that is too large is refused with its own skill, and not with the whole drop.
    pub fn for_drop(limits: &Limits) -> Self {
        Self {
            file_bytes: usize::MAX,
            bytes: Allowance::new("drop_bytes", limits.drop_bytes),
            files: Allowance::new("drop_files", limits.drop_files),
        }
    }

    pub fn for_skill(limits: &Limits) -> Self {
        Self {
            file_bytes: limits.file_bytes,
            bytes: Allowance::new("skill_bytes", limits.skill_bytes),
            files: Allowance::new("skill_files", limits.skill_files),
        }
    }

    pub fn spend(&mut self, file: &str, bytes: usize) -> Result<(), Finding> {
        if bytes > self.file_bytes {
            return Err(Finding::limit("file_bytes", self.file_bytes).in_file(file));
        }
        self.files.check(1)?;
        self.bytes.check(bytes)?;
        self.files.used += 1;
        self.bytes.used += bytes;
        Ok(())
    }

    pub fn bytes_used(&self) -> usize {
        self.bytes.used
    }

    pub fn expect_files(&self, count: usize) -> Result<(), Finding> {
        self.files.check(count)
    }

    /// One byte more than the next file may hold.
    pub fn next_file_ceiling(&self) -> u64 {
        (self.file_bytes.min(self.bytes.left()) as u64).saturating_add(1)
    }

    /// The most that a whole tar stream may inflate to, and the finding for reaching it.
    pub fn stream_ceiling(&self) -> (u64, Finding) {
        let headers = self.files.left().saturating_add(4).saturating_mul(TAR_ENTRY_OVERHEAD);
        let ceiling = self.bytes.left().saturating_add(headers);
        (ceiling as u64, Finding::limit(self.bytes.name, self.bytes.limit))
    }
}
