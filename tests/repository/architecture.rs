//! The layout is part of the security argument. Privacy keeps the key in `firewall/` and the stages
//! in order; what Rust cannot say within one crate is checked here.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Crates that parse no skill and hold no key, which any folder may use.
const COMMON: &[&str] = &["anyhow", "jiff", "serde", "serde_json", "strum", "thiserror", "tracing"];

/// Each folder of `src/` with the other crates that it may use. It may import from the folders
/// after it, except that only `lib.rs` reaches the worker.
#[rustfmt::skip]
const FOLDERS: &[(&str, &[&str])] = &[
    ("cli", &["bytesize", "clap", "clap_complete", "clap_mangen", "tokio", "tracing_subscriber"]),
    ("api", &[]),
    ("bot", &[
        "base64", "futures_util", "getrandom", "prost", "reqwest", "rusqlite", "tokio",
        "tokio_tungstenite", "url",
    ]),
    ("config", &["clap", "confique", "nix", "toml", "toml_edit"]),
    ("report", &[
        "annotate_snippets", "anstyle", "base64", "minijinja", "percent_encoding", "regex", "sha2",
    ]),
    ("agents", &["clap", "shlex", "toml", "toml_edit", "walkdir"]),
    ("list", &["getrandom", "toml", "toml_edit"]),
    ("firewall", &[
        "base64", "ed25519_dalek", "fastcdc", "flate2", "getrandom", "hmac", "memchr", "nix",
        "notify", "postcard", "prometheus_client", "reqwest", "rusqlite", "sha2", "tar", "tempfile",
        "tokio", "url", "walkdir",
    ]),
    ("oci", &["docker_credential", "flate2", "oci_client", "reqwest", "tar", "tokio", "url"]),
    ("durable", &["nix", "tempfile", "walkdir"]),
    ("audit", &["base64", "ed25519_dalek", "hex", "url", "walkdir"]),
    ("scanner", &[
        "base64", "clap", "csv", "forust_ml", "indicatif", "percent_encoding", "regex", "reqwest",
        "rusqlite", "rustls_pki_types", "rustls_webpki", "toml", "url", "walkdir",
    ]),
    ("sources", &["hyper_util", "indicatif", "percent_encoding", "reqwest", "tokio", "url"]),
    ("http", &["reqwest", "rustls", "url"]),
    ("worker", &[
        "aho_corasick", "base64", "csv", "data_encoding", "encoding_rs", "flate2", "foldhash", "gif",
        "hex",        "htmlize", "idna", "image", "image_webp", "infer", "json5", "lopdf", "memchr", "minijinja",
        "nix", "p521", "percent_encoding", "png", "postcard", "psl", "pulldown_cmark", "quick_xml",
        "regex", "regex_automata", "regex_syntax", "rustls_pki_types", "rustls_webpki",
        "serde_bytes", "serde_saphyr", "similar", "strsim", "tar", "toml", "toml_parser",
        "tree_sitter", "tree_sitter_bash", "tree_sitter_javascript", "tree_sitter_powershell",
        "tree_sitter_python", "tree_sitter_typescript", "unicode_normalization",
        "unicode_properties", "unicode_security", "zip",
    ]),
    ("sandbox", &["landlock", "libc", "nix", "postcard", "seccompiler"]),
    ("skill", &[
        "encoding_rs", "hex", "memchr", "nix", "postcard", "regex_automata", "serde_bytes",
        "serde_saphyr", "sha1", "sha2", "toml", "unicode_normalization", "unicode_properties",
    ]),
];

/// The path below `src/` and the code of each source file, without comments and unit tests.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let is_test = Regex::new(r"tests?(/|\.rs$)|/proofs/").unwrap();
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let mut sources = Vec::new();
    for entry in WalkDir::new(&root).sort_by_file_name() {
        let file = entry.unwrap().path().to_owned();
        let path = file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        if path.ends_with(".rs") && !is_test.is_match(&path) {
            let text = fs::read_to_string(file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            sources.push((path, comment.replace_all(code, "").into_owned()));
        }
    }
    sources
}

/// `None` for the crate's own top files.
fn folder_of(path: &str) -> Option<&str> {
    let folder = path.split(['/', '.']).next().unwrap();
    (!["lib", "main", "fuzzing"].contains(&folder)).then_some(folder)
}

fn rank(folder: &str) -> usize {
    let rank = FOLDERS.iter().position(|(name, _)| *name == folder);
    rank.unwrap_or_else(|| panic!("add {folder} to FOLDERS"))
}

fn dependencies() -> BTreeSet<String> {
    let manifest: toml::Table = include_str!("../../Cargo.toml").parse().unwrap();
    manifest["dependencies"].as_table().unwrap().keys().map(|it| it.replace('-', "_")).collect()
}

/// The first segment of each path in `code` that names a dependency.
fn crates_in(code: &str) -> BTreeSet<String> {
    let first_segment =
        Regex::new(r#"(?:^|[^\w:]|[^\w>]::)(\w+)::|\buse (\w+)[; ]|with = "(\w+)""#).unwrap();
    let segments = first_segment.captures_iter(code).map(|it| it.extract::<1>().1[0]);
    // The one dependency whose library has another name.
    let named: BTreeSet<String> =
        segments.map(|it| if it == "webpki" { "rustls_webpki" } else { it }.into()).collect();
    // A module or an import of the same name hides the crate.
    let local = Regex::new(r"\bmod (\w+);|use (?:self|super|crate)[^;]*;").unwrap();
    let words =
        local.find_iter(code).flat_map(|it| it.as_str().split(|c: char| "{}, ;\n".contains(c)));
    let hidden: BTreeSet<&str> = words.filter_map(|path| path.rsplit("::").next()).collect();
    named
        .intersection(&dependencies())
        .filter(|it| !hidden.contains(it.as_str()))
        .cloned()
        .collect()
}

#[test]
fn imports_point_down_and_none_reaches_the_worker() {
    let import = Regex::new(r"\bcrate::(\w+|\{)").unwrap();
    for (path, code) in sources() {
        let Some(folder) = folder_of(&path) else { continue };
        for found in import.captures_iter(&code) {
            let imported = &found[1];
            assert!(rank(imported) >= rank(folder), "{path} imports {imported}");
            assert!(imported != "worker" || folder == "worker", "{path} imports the worker");
        }
    }
}

#[test]
fn each_folder_uses_just_the_crates_on_its_list() {
    let sources = sources();
    let mut wrong = Vec::new();
    for (folder, listed) in FOLDERS {
        let files = sources.iter().filter(|(path, _)| folder_of(path) == Some(folder));
        let mut used: BTreeSet<String> = files.flat_map(|(_, code)| crates_in(code)).collect();
        used.retain(|name| !COMMON.contains(&name.as_str()));
        if used != listed.iter().map(|name| name.to_string()).collect() {
            wrong.push(format!("{folder} uses {used:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_dependency_is_on_some_list() {
    let listed = FOLDERS.iter().flat_map(|(_, crates)| *crates).chain(COMMON);
    assert_eq!(listed.map(|name| name.to_string()).collect::<BTreeSet<_>>(), dependencies());
}

#[test]
fn a_crate_is_seen_however_it_is_named() {
    for code in ["use zip::Archive;", "use zip as z;", "let a = zip::open();", "f(::zip::open())"] {
        assert_eq!(Vec::from_iter(crates_in(code)), ["zip"], "{code}");
    }
    assert!(crates_in("use super::zip;\nzip::open(); self::png::read();").is_empty());
}

#[test]
fn only_the_sandbox_may_be_unsafe() {
    let allowing = sources().into_iter().filter(|(_, code)| code.contains("(unsafe_code"));
    assert_eq!(Vec::from_iter(allowing.map(|(path, _)| path)), ["sandbox/mod.rs"]);
}
