//! Reports for people. Every field that came from a skill is already escaped.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{colour, say};
use crate::scanner::policy::{Evidence, Report, Triage, WaiverKind};
use crate::skill::{Act, Capability, LeftOut, Removal, Severity};

/// Of one kind. The JSON has them all.
const MAX_SHOWN: usize = 8;

/// The verdict and the skill.
pub fn headline(verdict: &str, report: &Report) -> String {
    let kind =
        report.package.as_ref().map_or(String::new(), |it| format!("{}, ", it.kind.describe()));
    let verdict = colour::by_meaning(format!("{verdict:<9}"));
    match &report.name {
        Some(name) => format!("{verdict}  {name}  ({kind}{})", report.source),
        None => format!("{verdict}  {}", report.source),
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
    details(report, floor, in_place)
}

/// All that follows the headline.
pub fn details(
    report: &Report,
    floor: Severity,
    in_place: &dyn Fn(&Evidence) -> Option<String>,
) -> Result<()> {
    if let Some(publisher) = &report.publisher {
        say(format!("  signed by {}", publisher.name))?;
    }
    report.describe_publication().iter().try_for_each(|line| say(format!("  {line}")))?;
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

pub fn in_full(report: &Report) -> Result<()> {
    say(headline(report.verdict.as_str(), report))?;
    all_details(report)
}

pub fn all_details(report: &Report) -> Result<()> {
    details(report, Severity::Note, &|_| None)?;
    passed_acts(&report.acts)?;
    capabilities(&report.capabilities)?;
    triage(&report.triage)
}

pub fn finding(evidence: &Evidence) -> Result<()> {
    finding_as(evidence, None)
}

fn finding_as(evidence: &Evidence, drawn: Option<String>) -> Result<()> {
    let Evidence {
        rule, severity, technique, title, file, span, excerpt, detail, act, advice, ..
    } = evidence;
    say(format!("  {}  {rule}  {title} [{technique}]", colour::by_meaning(severity.as_str())))?;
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
    sentences.iter().take(MAX_SHOWN).try_for_each(|it| say(format!("  act: {it}")))
}

/// One line for each kind. They come sorted by kind.
pub fn capabilities(capabilities: &[Capability]) -> Result<()> {
    capabilities.chunk_by(|one, next| one.kind == next.kind).try_for_each(|of_kind| {
        let values: Vec<_> = of_kind.iter().map(Capability::value).collect();
        say(format!("  {}: {}", of_kind[0].kind.as_str(), first_of(&values)))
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
        let what = if carrier.is_removed() { "removed from" } else { "changed in" };
        say(format!("  {what} {file}, {}{colon}{excerpt}", carrier.describe()))
    })
}

/// What became of a certified skill, for the end of its line.
pub fn outcome_in_brief(report: &Report) -> String {
    let changes = match report.removals.len() {
        0 => None,
        count => Some(format!("changes: {count}")),
    };
    let unchanged = report.unchanged.then(|| "in service already; nothing changed".to_owned());
    let signed = report.publisher.as_ref().map(|publisher| format!("signed by {}", publisher.name));
    let mut waivers = report.findings.iter().filter_map(|it| it.waived.as_ref());
    let approved =
        waivers.any(|it| it.by == WaiverKind::Approval).then(|| "under an approval".to_owned());
    let gains = report.findings.iter().filter(|it| it.rule.category() == "update");
    let gains: Vec<&str> = gains.filter_map(|it| it.detail.as_str().strip_prefix("+ ")).collect();
    let gains = (!gains.is_empty()).then(|| format!("gains {}", list(&gains)));
    let reworded = report.rebuild.as_ref().map(ToString::to_string);
    [report.describe_publication(), unchanged, signed, approved, gains, changes, reworded]
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join("; ")
}

/// One line for each cause.
pub fn left_out(parts: &[LeftOut]) -> Result<()> {
    let causes: BTreeSet<_> = parts.iter().map(|part| part.cause).collect();
    causes.into_iter().try_for_each(|cause| {
        let paths = parts.iter().filter(|part| part.cause == cause).map(|part| part.path.as_str());
        let within = paths.map(|path| path.rsplit("!/").next().unwrap_or(path));
        say(format!("left out {}: {}", cause.describe(), first_of(&within.collect::<Vec<_>>())))
    })
}

pub fn first_of(items: &[&str]) -> String {
    let (shown, rest) = items.split_at(items.len().min(MAX_SHOWN));
    match rest.len() {
        0 => list(shown),
        count => format!("{} and {count} more", list(shown)),
    }
}
