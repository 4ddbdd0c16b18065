//! An evaluation as tables.

use crate::scanner::evaluation::layers::{Layer, Layers};
use crate::scanner::evaluation::metrics::{CaseResult, Evaluation, Family, Scores, Share};
use crate::skill::{RuleId, Usage};

const SCORES: [&str; 9] =
    ["stop", "deliver", "disarm", "either", "precision", "recall", "F1", "F2", "FP rate"];
const COSTS: [&str; 8] = [
    "layer",
    "calls",
    "cached",
    "tokens in",
    "tokens out",
    "cost",
    "unanswered",
    "invented quotes",
];
const NOISY_RULES_SHOWN: usize = 10;

pub fn render(evaluation: &Evaluation) -> String {
    let family = |name: &str, family: &Family| {
        [row(name, &family.scores), vec![percent(family.suspicious.rate)]].concat()
    };
    let families = evaluation.families.iter().map(|(kind, it)| family(kind.as_str(), it));
    let families = families.chain([family("all", &evaluation.overall)]);
    let stages = evaluation.stages.iter().map(|(name, scores)| row(name, scores));
    let stages = stages.chain([row("(suspicious)", &evaluation.triage)]);
    let noisy = evaluation.noisy_rules.iter().take(NOISY_RULES_SHOWN).map(|it| {
        let counts = [it.honest_stopped, it.alone, it.harmful_stopped].map(|n| n.to_string());
        [it.rule.to_string()].into_iter().chain(counts).collect()
    });
    let parts = [
        evaluation.wrong.iter().map(|outcome| wrong(outcome)).collect::<Vec<_>>().join("\n"),
        table(&["rule", "honest stopped", "by it alone", "harmful stopped"], noisy),
        table(&[&["stage"], &SCORES[..]].concat(), stages),
        evaluation.review.as_ref().map(layers).unwrap_or_default(),
        table(&[&["family"], &SCORES[..], &["suspicious"]].concat(), families),
        format!(
            "{} of {} cases wrong. Each count is stopped/cases; disarm and either enter no rate.",
            evaluation.wrong.len(),
            evaluation.overall.suspicious.total
        ),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn layers(review: &Layers) -> String {
    let scores = review.layers.iter().map(|layer| row(&layer.name, &layer.scores));
    let cost = |Layer { name, usage, .. }: &Layer| {
        let counts = [usage.calls, usage.cached, usage.input_tokens, usage.output_tokens];
        let figures = counts.map(|it| it.to_string()).into_iter();
        let figures = figures.chain([format!("{:.4}", usage.cost)]);
        // A juror's share of the jury's calls is not kept apart.
        let shown = |figure| if *usage == Usage::default() { "-".into() } else { figure };
        [name.clone()].into_iter().chain(figures.map(shown)).collect::<Vec<_>>()
    };
    let conduct = |it: &Layer| {
        let faults = [(it.unanswered, it.answers), (it.invented_quotes, it.quotes)];
        [cost(it), faults.map(|(count, total)| format!("{count}/{total}")).to_vec()].concat()
    };
    format!(
        "{}\n\n{}",
        table(&[&["layer"], &SCORES[..]].concat(), scores),
        table(&COSTS, review.layers.iter().filter(|it| it.answers > 0).map(conduct)),
    )
    .trim_end()
    .into()
}

fn wrong(CaseResult { case, verdict, rules, .. }: &CaseResult) -> String {
    let rules: Vec<&str> = rules.iter().map(RuleId::as_str).collect();
    let cause = if rules.is_empty() { case.why.to_string() } else { rules.join(", ") };
    format!("wrongly {} {} ({}): {cause}", verdict.as_str(), case.name, case.kind)
}

fn row(name: &str, it: &Scores) -> Vec<String> {
    let count = |share: Share| match share.total {
        0 => "-".into(),
        total => format!("{}/{total}", share.count),
    };
    let counts = [it.stop, it.deliver, it.disarm, it.either].map(count);
    let rates = [it.precision, it.recall, it.f1, it.f2, it.false_positive_rate].map(percent);
    [name.to_owned()].into_iter().chain(counts).chain(rates).collect()
}

fn percent(rate: Option<f64>) -> String {
    rate.map_or("-".into(), |rate| format!("{:.1}%", rate * 100.0))
}

/// Empty if there are no rows.
fn table(header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let header: Vec<String> = header.iter().map(|&title| title.into()).collect();
    let rows: Vec<Vec<String>> = [header].into_iter().chain(rows).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..rows[0].len()).filter_map(widest).collect();
    let line = |row: &Vec<String>| {
        let numbers =
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("  {cell:>width$}"));
        format!("{:1$}", row[0], widths[0]) + &numbers.collect::<String>()
    };
    rows.iter().filter(|_| rows.len() > 1).map(line).collect::<Vec<_>>().join("\n")
}
