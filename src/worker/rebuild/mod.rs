//! Content disarm and reconstruction.

mod data;
mod image;
mod prose;
mod reword;
mod script;

use super::package::Package;
use super::reporter::Reporter;
use crate::skill::{Answer, Carrier, Finding, Limits, Prompt};

/// One model call, relayed by the supervisor.
pub type Ask<'a> = &'a mut dyn FnMut(Prompt) -> Answer;

/// Told of each thing that is left out of one file, with its text.
type Removed<'a> = &'a mut dyn FnMut(Carrier, &str);

pub fn rebuild(
    _package: Package,
    _limits: &Limits,
    _ask: Option<Ask>,
    _reporter: &mut Reporter,
) -> Result<(), Finding> {
    Ok(())
}
