//! Approvals and rejections, as `state/rulings/<digest>.json`. They outlive their cases.

use std::path::PathBuf;

use anyhow::Result;

use super::Layout;
use super::packed::read_record;
use crate::policy::Ruling;
use crate::skill::Digest;

pub struct Rulings(PathBuf);

impl Layout {
    pub fn rulings(&self) -> Rulings {
        Rulings(self.state().join("rulings"))
    }
}

impl Rulings {
    /// A record that cannot be read is an error, since it may be a rejection.
    pub fn on(&self, bytes: Digest) -> Result<Option<Ruling>> {
        read_record(&self.file(bytes))
    }

    fn file(&self, bytes: Digest) -> PathBuf {
        self.0.join(format!("{bytes}.json"))
    }
}
