//! The layout is part of the security argument, so it is tested.

use std::fs;

use regex::Regex;
use walkdir::WalkDir;

/// A folder may import from those after it.
const LAYERS: &[&str] = &[
    "api", "cli", "bot", "monitor", "daemon", "pipeline", "vault", "attest", "review", "model",
    "policy", "sources", "http", "worker", "sandbox", "skill",
];

/// Each source file's path below `src/`, and its text.
fn sources() -> Vec<(String, String)> {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/src/");
    let paths = WalkDir::new(root)
        .into_iter()
        .map(|entry| entry.unwrap().path().to_str().unwrap().to_owned());
    let read = |path: String| (path[root.len()..].to_owned(), fs::read_to_string(&path).unwrap());
    paths.filter(|path| path.ends_with(".rs")).map(read).collect()
}

fn files_matching(pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut paths: Vec<_> = sources()
        .into_iter()
        .filter(|(_, text)| pattern.is_match(text))
        .map(|(path, _)| path)
        .collect();
    paths.sort();
    paths
}

#[test]
fn imports_point_down() {
    let import = Regex::new(r"crate::(\w+|\{)").unwrap();
    let rank = |name: &str| {
        LAYERS
            .iter()
            .position(|layer| *layer == name)
            .unwrap_or_else(|| panic!("{name} is no layer"))
    };
    for (path, text) in sources() {
        let Some((layer, _)) = path.split_once('/') else { continue };
        for found in import.captures_iter(&text) {
            assert!(rank(&found[1]) >= rank(layer), "{path} imports {}", &found[1]);
        }
    }
}

#[test]
fn only_the_entry_point_reaches_the_worker() {
    let outside: Vec<_> = files_matching(r"\bworker::")
        .into_iter()
        .filter(|path| !path.starts_with("worker/"))
        .collect();
    assert_eq!(outside, ["lib.rs"]);
}

#[test]
fn parsers_of_skill_content_stay_in_the_worker() {
    let parsers = r"\b(zip|image|png|gif|tree_sitter|pulldown_cmark|quick_xml|json5|lopdf)::|tar::Archive|GzDecoder";
    assert_eq!(files_matching(parsers).into_iter().find(|path| !path.starts_with("worker/")), None);
}

#[test]
fn only_the_last_stage_signs() {
    assert_eq!(files_matching(r"Signed::new\("), ["pipeline/stages.rs"]);
}

#[test]
fn only_the_sandbox_may_be_unsafe() {
    assert_eq!(files_matching(r"\(unsafe_code"), ["sandbox/mod.rs"]);
}
