//! Reports for people. Every field that came from a skill is already escaped.

use std::collections::BTreeSet;

use anyhow::Result;

use super::say;
use crate::scanner::policy::{Evidence, Report, Triage};
use crate::skill::{Act, Capability, Removal, Severity};

/// Of one kind. The JSON has them all.
const MAX_CAPABILITIES_SHOWN: usize = 8;

/// The verdict and the skill.
pub fn headline(verdict: &str, report: &Report) -> String {
    let kind =
        report.package.as_ref().map_or(String::new(), |it| format!("{}, ", it.kind.describe()));
    match &report.name {
        Some(name) => format!("{verdict:<9}  {name}  ({kind}{})", report.source),
        None => format!("{verdict:<9}  {}", report.source),
    }
}

pub fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

pub fn summary(report: &Report) -> Result<()> {
    say(format!("{}  {}", headline(report.verdict.as_str(), report), list(&report.reasons()))
        .trim_end())
}

/// The verdict, and each finding of at least `floor`.
pub fn report(report: &Report, floor: Severity) -> Result<()> {
    report_in_place(report, floor, &|_| None)
}

/// The same, with what `in_place` draws of a finding instead of its excerpt.
pub fn report_in_place(
    report: &Report,
    floor: Severity,
    in_place: &dyn Fn(&Evidence) -> Option<String>,
) -> Result<()> {
    say(headline(report.verdict.as_str(), report))?;
    if let Some(publisher) = &report.publisher {
        say(format!("  signed by {}", publisher.name))?;
    }
    if report.unchanged {
        say("  in service already; nothing changed")?;
    }
    if let Some(cause) = &report.waiting_for {
        say(format!("  waiting for the model: {cause}"))?;
    }
    report
        .findings
        .iter()
        .filter(|evidence| evidence.severity >= floor)
        .try_for_each(|it| finding_as(it, in_place(it)))?;
    report.review.iter().try_for_each(super::review::review)
}

pub fn finding(evidence: &Evidence) -> Result<()> {
    finding_as(evidence, None)
}

fn finding_as(evidence: &Evidence, drawn: Option<String>) -> Result<()> {
    let Evidence {
        rule, severity, technique, title, file, span, excerpt, detail, act, advice, ..
    } = evidence;
    say(format!("  {}  {rule}  {title} [{technique}]", severity.as_str()))?;
    match span {
        Some(span) => say(format!("    at {file}:{}:{}", span.line, span.column))?,
        None if !file.is_empty() => say(format!("    in {file}"))?,
        None => {}
    }
    let act = &act.clone().unwrap_or_default();
    let lines = [("| ", excerpt), ("", act), ("cause: ", detail), ("to do: ", advice)];
    drawn.iter().flat_map(|it| it.lines()).try_for_each(|line| say(format!("    {line}")))?;
    let mut shown = lines.iter().skip(drawn.iter().len()).filter(|(_, text)| !text.is_empty());
    shown.try_for_each(|(label, text)| say(format!("    {label}{text}")))?;
    changes_by_policy(evidence).iter().try_for_each(|line| say(format!("    {line}")))
}

/// What the policy or the operator has made of a finding.
pub fn changes_by_policy(evidence: &Evidence) -> Vec<String> {
    let changed =
        |own: Severity| format!("severity set by the policy; the rule's is {}", own.as_str());
    let waived = evidence.waived.as_ref().map(ToString::to_string);
    evidence.default_severity.map(changed).into_iter().chain(waived).collect()
}

/// Those that raised no finding, each sentence once.
pub fn passed_acts(acts: &[Act]) -> Result<()> {
    let passed = acts.iter().filter(|act| act.rule.is_none());
    let sentences: BTreeSet<String> = passed.map(ToString::to_string).collect();
    sentences.iter().take(MAX_CAPABILITIES_SHOWN).try_for_each(|it| say(format!("  act: {it}")))
}

/// One line for each kind. They come sorted by kind.
pub fn capabilities(capabilities: &[Capability]) -> Result<()> {
    capabilities.chunk_by(|one, next| one.kind == next.kind).try_for_each(|of_kind| {
        let shown: Vec<_> =
            of_kind.iter().take(MAX_CAPABILITIES_SHOWN).map(Capability::value).collect();
        let more = match of_kind.len() - shown.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        say(format!("  {}: {}{more}", of_kind[0].kind.as_str(), list(&shown)))
    })
}

pub fn triage(triage: &Triage) -> Result<()> {
    let mark = if triage.suspicious { ", suspicious" } else { "" };
    say(format!("  triage score: {:.2}{mark}", triage.score))?;
    triage.signals.iter().try_for_each(|signal| {
        say(format!("    +{:.2}  {}: {}", signal.weight, signal.name, signal.detail))
    })
}

pub fn removals(removals: &[Removal]) -> Result<()> {
    removals.iter().try_for_each(|Removal { file, carrier, excerpt }| {
        let colon = if excerpt.is_empty() { "" } else { ": " };
        say(format!("  removed from {file}, {}{colon}{excerpt}", carrier.describe()))
    })
}
