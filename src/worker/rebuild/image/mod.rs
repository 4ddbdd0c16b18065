use super::Removed;
use crate::worker::package::Binary;

/// The image written again, or `None` for a kind that is not rebuilt.
pub fn rebuild(_kind: Binary, _bytes: &[u8], _removed: Removed) -> Result<Option<Vec<u8>>, String> {
    Ok(None)
}
