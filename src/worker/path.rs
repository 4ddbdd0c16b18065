//! The parts of a path within a skill.

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Empty at the top.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// `folder` may be the top.
pub fn join(folder: &str, path: &str) -> String {
    [folder, path].join("/").trim_matches('/').to_owned()
}

/// The folders above `path`, the innermost first and the top last.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let inner = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
    inner.chain((!path.is_empty()).then_some(""))
}

/// In lower case; empty where there is none.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, end)| end.to_ascii_lowercase()).unwrap_or_default()
}

/// The part of `path` within the folder `root`. It goes by slashes, since `root` is longer than the
/// path's own start if that is not UTF-8.
pub fn within<'a>(root: &str, path: &'a [u8]) -> &'a [u8] {
    let depth = root.split('/').filter(|part| !part.is_empty()).count();
    path.splitn(depth + 1, |&byte| byte == b'/').last().unwrap_or_default()
}
