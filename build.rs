//! Parses `patterns/` and derives each pattern's prefilter, which would otherwise be most of the
//! work of every worker.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/worker/inspect/detect/need.rs"]
mod need;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/skill/rule_id.rs"]
mod rule_id;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/skill/rule.rs"]
mod skill;

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

use self::need::Need;
use self::rule_id::RuleId;
use self::skill::{Rule, Terms};

/// The one file that holds no rules, but the fragments that patterns share.
const TERMS_FILE: &str = "patterns/terms.yaml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=patterns");
    let (rules, terms) = (rules()?, parse::<Terms>(Path::new(TERMS_FILE))?);

    let names: Vec<&str> = terms.keys().map(String::as_str).collect();
    let of_terms: Vec<Need> =
        terms.values().map(|choices| Need::of(&choices.join("|"), &names)).collect();
    let of_patterns: BTreeMap<&String, Need> = rules
        .iter()
        .flat_map(|rule| rule.patterns.iter().chain(rule.also.as_ref().map(|also| &also.pattern)))
        .map(|pattern| (pattern, Need::of(pattern, &names)))
        .collect();

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("is_builtin.rs"), is_builtin_function(&rules))?;
    fs::write(out.join("needs.bin"), postcard::to_stdvec(&(of_terms, of_patterns))?)?;
    fs::write(out.join("rules.bin"), postcard::to_stdvec(&(rules, terms))?)?;
    fs::write(out.join("data.sha256"), data_digest()?)?;
    Ok(())
}

/// The source of the function with which `rule!` checks an id.
fn is_builtin_function(rules: &[Rule]) -> String {
    let ids: Vec<String> = rules.iter().map(|rule| format!("b\"{}\"", rule.id)).collect();
    format!("const fn is_builtin(id: &[u8]) -> bool {{ matches!(id, {}) }}", ids.join(" | "))
}

/// Covers the word lists and the prose model, which decide findings as much as the rules do.
fn data_digest() -> Result<Vec<u8>, Box<dyn Error>> {
    let mut hasher = Sha256::new();
    for folder in listing(Path::new("patterns"))?.iter().filter(|path| path.is_dir()) {
        for file in listing(folder)? {
            hasher.update(Sha256::digest(fs::read(file)?));
        }
    }
    Ok(hasher.finalize().to_vec())
}

fn listing(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn rules() -> Result<Vec<Rule>, Box<dyn Error>> {
    let mut paths = listing(Path::new("patterns"))?;
    paths.retain(|path| path.extension().is_some_and(|end| end == "yaml") && path != TERMS_FILE);

    let mut rules = Vec::new();
    for path in paths {
        rules.extend(parse::<Vec<Rule>>(&path)?);
    }
    let mut ids = HashSet::new();
    if let Some(rule) = rules.iter().find(|rule| !ids.insert(&rule.id)) {
        return Err(format!("two rules have the id {}", rule.id).into());
    }
    Ok(rules)
}

fn parse<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, Box<dyn Error>> {
    let parsed = serde_saphyr::from_str(&fs::read_to_string(path)?);
    parsed.map_err(|error| format!("{}: {error}", path.display()).into())
}
