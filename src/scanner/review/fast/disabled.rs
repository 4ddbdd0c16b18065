//! Takes the place of the fast path in a build without the `fast-path` feature.

use std::path::Path;

use anyhow::{Result, bail};

use crate::scanner::policy::Triage;

pub const NOT_BUILT: &str =
    "this build has no fast path; install vault-skills with `--features fast-path`";

/// Has no value, so a setting that names trees is an error and is never passed over.
pub enum FastPath {}

impl FastPath {
    pub fn read(path: &Path) -> Result<Self> {
        bail!("cannot use {}: {NOT_BUILT}", path.display())
    }

    pub fn blocks(&self, _: &Triage) -> Option<f64> {
        match *self {}
    }
}
