//! The operator's own rule folders. Their rules add to the embedded ones and change none.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_saphyr::{Options, Spanned};

use super::{Rule, RuleId, Rules, Stage, saved_text};

/// The parts of a rule that can be wrong in well-formed YAML, each with its place.
#[derive(Deserialize)]
struct Places {
    id: Spanned<String>,
    #[serde(default)]
    patterns: Vec<Spanned<String>>,
    also: Option<AlsoPlaces>,
    unless: Option<Spanned<String>>,
}

#[derive(Deserialize)]
struct AlsoPlaces {
    pattern: Spanned<String>,
}

/// The rules of every `.yaml` and `.yml` file directly in `folders`.
pub fn read_rule_folders(folders: &[PathBuf]) -> Result<Vec<Rule>> {
    let mut rules = Vec::new();
    let mut ids = HashSet::new();
    for folder in folders {
        let paths = files_in(folder)
            .with_context(|| format!("cannot read the rule folder {}", folder.display()))?;
        for path in paths {
            let text = fs::read(&path).map_err(Into::into).and_then(|it| saved_text::read(&it));
            let read = text.and_then(|text| read(&text, &mut ids));
            rules.extend(read.with_context(|| format!("cannot use {}", path.display()))?);
        }
    }
    Ok(rules)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<Result<Vec<_>>>()?;
    let is_yaml = |end: &OsStr| end.eq_ignore_ascii_case("yaml") || end.eq_ignore_ascii_case("yml");
    paths.retain(|path| path.extension().is_some_and(is_yaml));
    paths.sort();
    Ok(paths)
}

fn read(text: &str, ids: &mut HashSet<RuleId>) -> Result<Vec<Rule>> {
    // Syntax first, or a slip in indentation is reported as a missing key.
    parse::<IgnoredAny>(text)?;
    let rules: Vec<Rule> = parse(text)?;
    let line = |part: &Spanned<String>| format!("line {}", part.defined.line());
    for (rule, places) in rules.iter().zip(parse::<Places>(text)?) {
        check_rule(rule, ids).with_context(|| line(&places.id))?;
        let second = places.also.map(|also| also.pattern);
        for pattern in places.patterns.iter().chain(&second).chain(&places.unless) {
            check_pattern(&pattern.value).with_context(|| line(pattern))?;
        }
    }
    Ok(rules)
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let mut options = Options::default();
    options.with_snippet = false;
    let parsed = serde_saphyr::from_str_with_options::<Option<Vec<T>>>(text, options);
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        let message = error.to_string();
        anyhow!("line {line}: {}", message.rsplit_once(" at line ").map_or(&*message, |cut| cut.0))
    })
}

fn check_rule(rule: &Rule, ids: &mut HashSet<RuleId>) -> Result<()> {
    let id = &rule.id;
    ensure!(
        Rules::builtin().get(id).is_none(),
        "{id} is a built-in rule, which cannot be replaced"
    );
    ensure!(ids.insert(id.clone()), "two rules have the id {id}");
    ensure!(!rule.patterns.is_empty(), "{id} has no patterns");
    ensure!(
        matches!(rule.stage, Stage::Pattern | Stage::Injection),
        "the stage of {id} must be pattern or injection"
    );
    ensure!(!rule.unfinished, "only a built-in rule can be unfinished");
    Ok(())
}

fn check_pattern(pattern: &str) -> Result<()> {
    let regex =
        Rules::builtin().compile(pattern).map_err(|cause| anyhow!("bad pattern: {cause}"))?;
    ensure!(!regex.is_match(b""), "the pattern matches empty text");
    // Such a rule would load, and then silently never match.
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            'A'..='Z' => bail!("patterns see text in lower case, so {c} can never match"),
            _ => {}
        }
    }
    Ok(())
}
