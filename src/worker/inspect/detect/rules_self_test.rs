//! The catalogue's own checks: its shape, and every rule's examples through the real engine.

use std::collections::HashSet;
use std::fs;

use regex::Regex;
use walkdir::WalkDir;

use super::findings_of;
use super::prefilter::Prefilter;
use super::scan::{MATCHERS, scan};
use crate::skill::{Catalogue, Limits, Rule, Stage};
use crate::worker::inspect::inspect;
use crate::worker::package::Package;

fn rules_of(stage: Stage) -> impl Iterator<Item = &'static Rule> {
    Catalogue::builtin().rules().iter().filter(move |rule| rule.stage == stage)
}

fn category_of(rule: &Rule) -> &str {
    rule.id.split('.').next().unwrap()
}

/// `(rule, path, text, whether it must match)`.
fn examples() -> Vec<(&'static Rule, &'static str, &'static str, bool)> {
    let of = |rule: &'static Rule| {
        rule.each_example().map(move |it| (rule, it.path, it.text, it.matches))
    };
    Catalogue::builtin().rules().iter().flat_map(of).collect()
}

#[test]
fn there_are_enough_rules_in_every_category() {
    let patterns = "c2-download archive-execution download-execute credential-access exfiltration \
        obfuscation persistence privilege-escalation container-escape supply-chain \
        environment-injection resource-abuse prompt-injection reverse-shell conditional-trigger \
        time-delay";
    let injections = "override persona stealth exfiltration-directive control-token";
    for (stage, least, categories) in
        [(Stage::Pattern, 87, patterns), (Stage::Injection, 16, injections)]
    {
        assert!(rules_of(stage).filter(|rule| !rule.patterns.is_empty()).count() >= least);
        for category in categories.split(' ') {
            assert!(rules_of(stage).any(|rule| category_of(rule) == category), "{category}");
        }
    }
}

#[test]
fn every_rule_is_complete() {
    let id = Regex::new(r"^[a-z0-9-]+\.[a-z0-9-]+$").unwrap();
    let technique = Regex::new(r"^T1\d{3}(\.\d{3})?$").unwrap();
    for rule in Catalogue::builtin().rules() {
        assert!(id.is_match(&rule.id) && technique.is_match(&rule.technique), "{}", rule.id);
        assert!(!rule.title.is_empty() && !rule.advice.is_empty(), "{}", rule.id);
    }
    for rule in [Stage::Pattern, Stage::Injection, Stage::Carrier].into_iter().flat_map(rules_of) {
        let examples = rule.examples.as_ref();
        let both = examples.is_some_and(|both| !both.matches.is_empty() && !both.passes.is_empty());
        assert!(both, "{} needs examples of both kinds", rule.id);
    }
}

#[test]
fn every_pattern_compiles_and_is_written_for_normalised_text() {
    let never_seen = Regex::new(r"(^|[^\\])[A-Z]|'").unwrap();
    let mut terms = Catalogue::builtin().terms().values().flatten();
    assert_eq!(terms.find(|term| never_seen.is_match(term)), None);
    let mut seen = HashSet::new();
    for matcher in MATCHERS.iter() {
        let id = &matcher.rule.id;
        let second = matcher.also.as_ref().map(|(_, pattern)| pattern);
        for pattern in matcher.patterns.iter().chain(second).chain(&matcher.unless) {
            assert!(!pattern.regex().is_match(""), "{id}");
            assert!(!never_seen.is_match(pattern.source), "{id}");
        }
        let signs = (&matcher.rule.patterns, second.map(|pattern| pattern.source));
        assert!(seen.insert(signs), "{id} repeats another rule");
    }
}

#[test]
fn every_example_does_as_its_rule_says() {
    let wrong: Vec<String> = examples()
        .into_iter()
        .filter(|&(rule, path, text, matches)| {
            let package = Package::of(&[(path, text.as_bytes())]);
            let found = findings_of(|reporter| inspect(&package, &Limits::default(), reporter));
            found.iter().any(|finding| finding.rule == rule.id && !finding.mention) != matches
        })
        .map(|(rule, _, text, matches)| format!("{} (should match: {matches}): {text}", rule.id))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_prefilter_changes_no_finding() {
    let examples = examples();
    let together = examples.iter().map(|example| example.2).collect::<Vec<_>>().join("\n\n");
    for text in examples.iter().map(|example| example.2).chain([together.as_str()]) {
        let package = Package::of(&[("run", text.as_bytes())]);
        let with = |prefilter| findings_of(|reporter| scan(&package, prefilter, reporter));
        assert_eq!(with(Prefilter::On), with(Prefilter::Off), "{text}");
    }
}

#[test]
fn every_rule_that_code_raises_exists() {
    let catalogue = Catalogue::builtin();
    let categories: HashSet<&str> = catalogue.rules().iter().map(category_of).collect();
    // An id is either given straight to a finding, or has the category of one and is not a file name.
    let literal = Regex::new(r#"(Finding::new\(\s*)?"(([a-z0-9-]+)\.([a-z0-9-]+))""#).unwrap();
    let extensions = ["json", "yaml", "toml", "md", "txt", "py", "js", "sh", "rs", "zip", "lock"];
    let sources = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter();
    let mut checked = 0;
    for path in sources.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()) {
        if path.to_string_lossy().ends_with("tests.rs") || path.parent().unwrap().ends_with("tests")
        {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for id in literal.captures_iter(product) {
            if id.get(1).is_some() || (categories.contains(&id[3]) && !extensions.contains(&&id[4]))
            {
                assert!(catalogue.get(&id[2]).is_some(), "{} raises {}", path.display(), &id[2]);
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}
