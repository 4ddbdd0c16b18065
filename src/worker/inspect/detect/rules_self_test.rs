//! The catalogue's own checks: its shape, and every rule's examples through the real engine.

use std::collections::HashSet;

use regex::Regex;

use super::findings_of;
use super::prefilter::Prefilter;
use super::scan::{CompiledRules, scan};
use crate::skill::{Limits, Rule, Rules, Stage};
use crate::worker::inspect::inspect;
use crate::worker::package::Package;

fn rules_of(stage: Stage) -> impl Iterator<Item = &'static Rule> {
    Rules::builtin().all().iter().filter(move |rule| rule.stage == stage)
}

fn category_of(rule: &Rule) -> &str {
    rule.id.category()
}

/// `(rule, path, text, whether it must match)`.
fn examples() -> Vec<(&'static Rule, &'static str, &'static str, bool)> {
    let of = |rule: &'static Rule| {
        rule.each_example().map(move |it| (rule, it.path, it.text, it.matches))
    };
    Rules::builtin().all().iter().flat_map(of).collect()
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
    for rule in Rules::builtin().all() {
        assert!(
            id.is_match(rule.id.as_str()) && technique.is_match(&rule.technique),
            "{}",
            rule.id
        );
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
    let mut terms = Rules::builtin().terms().values().flatten();
    assert_eq!(terms.find(|term| never_seen.is_match(term)), None);
    let mut seen = HashSet::new();
    for matcher in CompiledRules::builtin().matchers() {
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
            let found = findings_of(|reporter| _ = inspect(&package, &Limits::default(), reporter));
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
