//! The library's public API. Its types are its own, so that the rest is free to change.

mod scan;
mod verify;

use std::fmt;

pub use self::scan::{Finding, Report, Scanner, Verdict};
pub use self::verify::{Verification, verify};
use super::serve_as_worker;
use crate::skill::Escaped;

/// The library could not do its work. A bad skill is never an error, but a result.
#[derive(Debug)]
pub struct Error(Escaped);

impl Error {
    fn of(error: anyhow::Error) -> Self {
        Self(format!("{error:#}").into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}
