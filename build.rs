//! Parses `patterns/` and derives each pattern's prefilter, which would otherwise be most of the
//! work of every worker.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/worker/inspect/detect/need.rs"]
mod need;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/skill/rule.rs"]
mod skill;

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use self::need::Need;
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
    fs::write(out.join("needs.bin"), postcard::to_stdvec(&(of_terms, of_patterns))?)?;
    fs::write(out.join("rules.bin"), postcard::to_stdvec(&(rules, terms))?)?;
    Ok(())
}

fn rules() -> Result<Vec<Rule>, Box<dyn Error>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir("patterns")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|end| end == "yaml") && path != TERMS_FILE);
    paths.sort();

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
