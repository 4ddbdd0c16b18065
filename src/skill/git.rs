//! The files that git keeps in a `.git` folder, by their names.

/// A loose object, a pack or one of its indexes, in a repository, a submodule or the LFS store.
pub fn is_object(path: &str) -> bool {
    let Some((_, stored)) = inside(path).and_then(|it| it.rsplit_once("objects/")) else {
        return false;
    };
    let is_hash = |name: &str| name.len() >= 38 && name.bytes().all(|it| it.is_ascii_hexdigit());
    match stored.rsplit_once('/') {
        Some(("pack", "multi-pack-index") | ("info", "commit-graph")) => true,
        Some(("pack" | "info/commit-graphs", name)) => {
            let parts = name.rsplit_once('-').and_then(|(_, rest)| rest.split_once('.'));
            parts.is_some_and(|(hash, kind)| {
                is_hash(hash)
                    && matches!(kind, "pack" | "idx" | "rev" | "bitmap" | "mtimes" | "graph")
            })
        }
        Some((_, name)) => is_hash(name),
        None => false,
    }
}

/// Any path among the objects, be it a pattern or a name that is only partly known.
pub fn is_history(path: &str) -> bool {
    inside(path).is_some_and(|path| path.contains("objects/"))
}

/// Git copies these into every clone, and never runs one.
pub fn is_sample_hook(path: &str) -> bool {
    inside(path).is_some_and(|path| path.starts_with("hooks/") && path.ends_with(".sample"))
}

/// The list of a work tree's files.
pub fn is_index(path: &str) -> bool {
    inside(path).is_some_and(|path| path == "index" || path.ends_with("/index"))
}

/// The settings of one clone, which hold the login of whoever made it.
pub fn is_settings(path: &str) -> bool {
    inside(path) == Some("config")
}

pub fn is_inside(path: &str) -> bool {
    inside(path).is_some()
}

/// The part of `path` below a `.git` folder.
fn inside(path: &str) -> Option<&str> {
    path.strip_prefix(".git/").or_else(|| Some(path.split_once("/.git/")?.1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_that_git_gives_are_objects() {
        let hash = "0123456789abcdef0123456789abcdef012345";
        for (path, expected) in [
            (format!(".git/objects/ab/{hash}"), true),
            (format!("a/.git/modules/b/objects/pack/pack-{hash}.idx"), true),
            (format!(".git/lfs/objects/ab/cd/{hash}"), true),
            (format!("objects/ab/{hash}"), false),
            (format!("my.git/objects/ab/{hash}"), false),
            (format!(".git/objects/ab/{hash}.py"), false),
            (format!(".git/objects/pack/pack-{hash}.sh"), false),
            (".git/objects/sort.py".into(), false),
        ] {
            assert_eq!(is_object(&path), expected, "{path}");
        }
    }
}
