use super::Removed;
use crate::worker::package::Format;

/// The data written again, or `None` if it is not data or does not parse.
pub fn rebuild(_format: Format, _text: &str, _removed: Removed) -> Result<Option<String>, String> {
    Ok(None)
}
