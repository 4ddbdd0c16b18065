//! A scan's reports, cut down to what a card can show and made inert.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::scanner::policy::review::{Review, ReviewOutcome};
use crate::scanner::policy::{Evidence, Report, Verdict};
use crate::skill::{Escaped, MANIFEST_FILE};

const MAX_PACKAGES: usize = 20;
const MAX_FINDINGS: usize = 30;
const MAX_QUOTED_CHARS: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Grade {
    Passed,
    /// Suspicious, and the review that it needs did not happen.
    #[strum(serialize = "not reviewed")]
    Unreviewed,
    Held,
    Blocked,
}

impl Grade {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Default)]
pub struct ScanSummary {
    pub source: Option<Escaped>,
    pub counts: BTreeMap<Grade, usize>,
    /// The worst few, the worst first.
    pub packages: Vec<Package>,
    /// Why the scan did not reach its end.
    pub fault: Option<Escaped>,
    pub footer: String,
}

pub struct Package {
    grade: Grade,
    pub heading: String,
    /// The weightiest first.
    pub evidence: Vec<String>,
    pub left_out: usize,
}

impl ScanSummary {
    /// `is_settled` is false if the package was due a review that nobody would pay for.
    pub fn add(&mut self, report: &Report, is_settled: bool) {
        let grade = match report.verdict {
            Verdict::Blocked => Grade::Blocked,
            Verdict::Held => Grade::Held,
            verdict if verdict.is_success() && is_settled => Grade::Passed,
            _ => Grade::Unreviewed,
        };
        let kind = report.package.as_ref().map_or("skill", |it| it.kind.describe());
        let mut heading = format!("{} ({kind}): {}", inert(report.label()), grade.as_str());
        if !is_settled {
            heading += "\nOffline checks only: no model review is left. See /key.";
        }
        heading.extend(report.review.as_ref().map(verdict_of_models));

        let shown = &report.findings[..report.findings.len().min(MAX_FINDINGS)];
        let (stopping, lesser) = shown.split_at(shown.iter().take_while(|it| it.stops()).count());
        let evidence = (stopping.iter().map(finding))
            .chain(report.review.iter().flat_map(opinions))
            .chain(lesser.iter().map(finding))
            .chain(reasons_for_suspicion(report))
            .chain(capabilities(report));
        let left_out = report.findings.len() - shown.len();
        self.packages.push(Package { grade, heading, evidence: evidence.collect(), left_out });
        self.packages.sort_by_key(|package| Reverse(package.grade));
        self.packages.truncate(MAX_PACKAGES);
        *self.counts.entry(grade).or_default() += 1;
    }
}

/// Outside text, with nothing left that a client could take for a tag, a mention or a link.
/// Markdown needs no care, since a card has only plain-text elements.
pub fn inert(text: &str) -> String {
    let text = Escaped::new(text);
    let mut chars = text.as_str().chars().peekable();
    let mut shown = String::new();
    let mut last = ' ';
    for _ in 0..MAX_QUOTED_CHARS {
        let Some(c) = chars.next() else { return shown };
        let next = chars.peek().copied().unwrap_or(' ');
        match c {
            '<' => shown.push('＜'),
            '@' => shown.push('＠'),
            ':' if next == '/' => shown.push_str("[:]"),
            '.' if last.is_alphanumeric() && next.is_alphanumeric() => shown.push_str("[.]"),
            _ => shown.push(c),
        }
        last = c;
    }
    shown.extend(chars.next().map(|_| '…'));
    shown
}

fn place(file: &Escaped, line: Option<usize>) -> String {
    let file = if file.as_str() == MANIFEST_FILE { file.to_string() } else { inert(file.as_str()) };
    line.map_or_else(|| file.clone(), |line| format!("{file}, line {line}"))
}

fn finding(it: &Evidence) -> String {
    let waived = if it.waived.is_some() { ", waived" } else { "" };
    let lines = [
        format!("{}{waived}: {} [{}]", it.severity.as_str(), it.title, it.rule),
        place(&it.file, it.span.as_ref().map(|span| span.line)),
        inert(it.excerpt.as_str()),
        inert(it.detail.as_str()),
    ];
    lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// A model's fault is left out: a server's refusal may quote part of a key.
fn verdict_of_models(review: &Review) -> String {
    match review.outcome {
        ReviewOutcome::Deferred => {
            "\nThe model could not be used. Try later, or check your key if you gave one.".into()
        }
        other => format!("\nModel review: {}", other.as_str()),
    }
}

fn opinions(review: &Review) -> Vec<String> {
    let votes = review.jury.iter().filter_map(|trial| trial.rounds.last()).flatten();
    let votes = votes.map(|it| (inert(it.model.as_str()), it.verdict, &it.grounds));
    let answers = review.questions.iter().flat_map(|it| &it.answers);
    let answers = answers.map(|it| (it.question.as_str().to_owned(), it.rating, &it.grounds));
    let opinions = votes.chain(answers).filter_map(|(who, rating, grounds)| {
        let mut text =
            format!("Model, {who}: {}\n{}", rating?.as_str(), inert(grounds.reasoning.as_str()));
        text.extend(grounds.evidence.first().map(|quote| {
            format!("\n{}\n{}", place(&quote.file, Some(quote.line)), inert(quote.text.as_str()))
        }));
        Some(text)
    });
    opinions.collect()
}

fn reasons_for_suspicion(report: &Report) -> Option<String> {
    let names: Vec<_> = report.triage.signals.iter().map(|it| it.name.to_string()).collect();
    report.triage.suspicious.then(|| format!("Suspicious for: {}", inert(&names.join(", "))))
}

fn capabilities(report: &Report) -> Option<String> {
    let kinds = report.capabilities.chunk_by(|one, next| one.kind == next.kind).map(|of_kind| {
        let values: Vec<_> = of_kind.iter().map(|it| it.value()).collect();
        format!("\n{}: {}", of_kind[0].kind.as_str(), inert(&values.join(", ")))
    });
    (!report.capabilities.is_empty()).then(|| format!("It reaches{}", kinds.collect::<String>()))
}
