use super::Ask;
use super::prose::Prose;
use crate::skill::{Finding, Rewording};

/// Has the model re-express each passage in place.
pub fn reword(_passages: Vec<&mut Prose>, _ask: Ask) -> Result<Rewording, Finding> {
    Ok(Rewording::default())
}
