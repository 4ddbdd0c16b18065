use super::Removed;
use crate::worker::package::Language;

/// The script written again, or `None` if it does not parse.
pub fn rebuild(
    _language: Language,
    _text: &str,
    _removed: Removed,
) -> Result<Option<String>, String> {
    Ok(None)
}
