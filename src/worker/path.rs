//! The parts of a path within a skill.

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// In lower case; empty where there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}
