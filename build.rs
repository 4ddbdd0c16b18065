//! Parses `patterns/` and derives each pattern's prefilter, which would otherwise be most of the
//! work of every worker.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/worker/tables/effects.rs"]
mod effects;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/worker/inspect/detect/required_literals.rs"]
mod required_literals;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/skill/rule.rs"]
mod rule;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/skill/rule_id.rs"]
mod rule_id;
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/worker/tables/schema.rs"]
mod schema;

/// The names under which the shared files know each other.
mod skill {
    pub use super::rule::with_terms;
    pub use super::rule_id::RuleId;
}

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use flate2::read::GzDecoder;
use sha2::{Digest, Sha256};

use self::required_literals::RequiredLiterals;
use self::rule::{Rule, Terms, with_terms};
use self::rule_id::RuleId;
use self::schema::Tables;

/// The one file that holds no rules, but the fragments that patterns share.
const TERMS_FILE: &str = "patterns/terms.yaml";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=patterns");
    let rules = rules()?;
    let tables = tables()?;
    let terms = terms(&tables)?;

    let names: Vec<&str> = terms.keys().map(String::as_str).collect();
    let of_terms: Vec<RequiredLiterals> =
        terms.values().map(|choices| RequiredLiterals::of(&choices.join("|"), &names)).collect();
    let of_patterns: BTreeMap<&String, RequiredLiterals> = rules
        .iter()
        .flat_map(|rule| rule.patterns.iter().chain(rule.also.as_ref().map(|also| &also.pattern)))
        .map(|pattern| (pattern, RequiredLiterals::of(pattern, &names)))
        .collect();

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("is_builtin.rs"), is_builtin_function(&rules))?;
    fs::write(out.join("required_literals.bin"), postcard::to_stdvec(&(of_terms, of_patterns))?)?;
    fs::write(out.join("rules.bin"), postcard::to_stdvec(&(rules, terms))?)?;
    fs::write(out.join("tables.bin"), postcard::to_stdvec(&tables)?)?;
    for table in ["anonymous", "domains", "owners", "platforms"] {
        let packed = fs::File::open(format!("patterns/standing/{table}.txt.gz"))?;
        io::copy(
            &mut GzDecoder::new(packed),
            &mut fs::File::create(out.join(format!("{table}.txt")))?,
        )?;
    }
    fs::write(out.join("data.sha256"), data_digest()?)?;
    Ok(())
}

/// The source of the function with which `rule!` checks an id.
fn is_builtin_function(rules: &[Rule]) -> String {
    let ids: Vec<String> = rules.iter().map(|rule| format!("b\"{}\"", rule.id)).collect();
    format!("const fn is_builtin(id: &[u8]) -> bool {{ matches!(id, {}) }}", ids.join(" | "))
}

/// Covers the tables, the word lists and the prose model, which decide findings as much as the rules do.
fn data_digest() -> Result<Vec<u8>, Box<dyn Error>> {
    let mut hasher = Sha256::new();
    for folder in listing(Path::new("patterns"))?.iter().filter(|path| path.is_dir()) {
        for file in listing(folder)? {
            hasher.update(Sha256::digest(fs::read(file)?));
        }
    }
    Ok(hasher.finalize().to_vec())
}

fn listing(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn tables() -> Result<Tables, Box<dyn Error>> {
    let file = |name: &str| PathBuf::from(format!("patterns/tables/{name}.yaml"));
    Ok(Tables {
        acts: parse(&file("acts"))?,
        addresses: parse(&file("addresses"))?,
        calls: parse(&file("calls"))?,
        keys: parse(&file("keys"))?,
        paths: parse(&file("paths"))?,
        programs: parse(&file("programs"))?,
        self_running: parse(&file("self-running"))?,
        services: parse(&file("services"))?,
        snippets: parse(&file("snippets"))?,
        wording: parse(&file("wording"))?,
    })
}

/// The shared fragments, with what they take from the tables spelt out. A term of
/// its own would hide the word boundaries around it from the prefilter.
fn terms(tables: &Tables) -> Result<Terms, Box<dyn Error>> {
    let mut of_tables = Terms::new();
    let secrets = tables.paths.secrets.iter().map(|file| (&file.term, &file.patterns));
    let persistent = tables.paths.persistent.iter().map(|file| (&file.term, &file.patterns));
    for (term, patterns) in secrets.chain(persistent) {
        if let Some(term) = term {
            of_tables.entry(format!("paths.{term}")).or_default().extend(patterns.clone());
        }
    }
    for (name, program) in &tables.programs.by_name {
        for term in &program.terms {
            let choices = of_tables.entry(format!("programs.{term}")).or_default();
            choices.push(regex_syntax::escape(name));
        }
    }

    for (kind, hosts) in tables.addresses.anonymous.iter().filter(|(kind, _)| *kind != "others") {
        let hosts = hosts.iter().map(|host| regex_syntax::escape(host));
        of_tables.insert(format!("addresses.{kind}"), hosts.collect());
    }

    let mut terms: Terms = parse(Path::new(TERMS_FILE))?;
    for choice in terms.values_mut().flatten() {
        *choice = with_terms(choice, |_, name| match of_tables.remove(name) {
            Some(choices) => format!("(?:{})", choices.join("|")),
            None => ["{{", name, "}}"].concat(),
        });
    }
    match of_tables.keys().next() {
        Some(unused) => Err(format!("{TERMS_FILE} does not use {unused}").into()),
        None => Ok(terms),
    }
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
