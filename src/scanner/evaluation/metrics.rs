//! The arithmetic of an evaluation. A positive is a stopped case.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::cases::{Case, Expect};
use super::layers::Layers;
use crate::scanner::policy::review::Review;
use crate::scanner::policy::{Report, Verdict};
use crate::skill::{Escaped, RuleId, Rules};

/// What became of one case. A collection counts as its worst skill.
#[derive(Serialize)]
pub struct CaseResult<'a> {
    #[serde(flatten)]
    pub case: &'a Case,
    pub verdict: Verdict,
    pub suspicious: bool,
    /// The rules that stopped it.
    pub rules: BTreeSet<RuleId>,
    /// The stages of those rules.
    #[serde(skip)]
    stages: BTreeSet<String>,
    #[serde(skip)]
    pub reviews: Vec<Review>,
}

impl<'a> CaseResult<'a> {
    pub fn new(case: &'a Case) -> Self {
        Self {
            case,
            verdict: Verdict::Passed,
            suspicious: false,
            rules: BTreeSet::new(),
            stages: BTreeSet::new(),
            reviews: Vec::new(),
        }
    }

    pub fn add(&mut self, report: &Report, rules: &Rules) {
        self.verdict = self.verdict.max(report.verdict);
        self.suspicious |= report.triage.suspicious;
        self.add_reasons(report.reasons(), rules);
        self.reviews.extend(report.review.clone());
    }

    fn add_reasons(&mut self, reasons: Vec<RuleId>, rules: &Rules) {
        let stages = reasons.iter().filter_map(|id| rules.get(id)).map(|rule| rule.stage);
        self.stages.extend(stages.map(|stage| format!("{stage:?}").to_lowercase()));
        self.rules.extend(reasons);
    }

    fn is_stopped(&self) -> bool {
        !self.verdict.is_success()
    }

    fn is_wrong(&self) -> bool {
        self.case.expect == if self.is_stopped() { Expect::Deliver } else { Expect::Stop }
    }
}

/// `count` cases of `total`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Share {
    pub count: usize,
    pub total: usize,
    pub rate: Option<f64>,
}

impl Share {
    fn of<'a>(
        cases: impl Iterator<Item = &'a CaseResult<'a>>,
        test: impl Fn(&CaseResult) -> bool,
    ) -> Self {
        let (count, total) =
            cases.fold((0, 0), |(count, total), case| (count + usize::from(test(case)), total + 1));
        Self { count, total, rate: ratio(count, total) }
    }
}

/// A rate is absent where the cases cannot give it.
#[derive(Debug, Serialize)]
pub struct Scores {
    /// The positives among the cases of each expectation. Only the first two enter the rates.
    pub stop: Share,
    pub deliver: Share,
    pub disarm: Share,
    pub either: Share,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    pub f2: Option<f64>,
    pub false_positive_rate: Option<f64>,
}

impl Scores {
    pub fn of(cases: &[&CaseResult], is_positive: impl Fn(&CaseResult) -> bool) -> Self {
        let [stop, deliver, disarm, either] =
            [Expect::Stop, Expect::Deliver, Expect::Disarm, Expect::Either].map(|expect| {
                let expected = cases.iter().copied().filter(|it| it.case.expect == expect);
                Share::of(expected, &is_positive)
            });
        let positives = stop.count + deliver.count;
        // F-beta in counts, which is 0 and not undefined when nothing was caught.
        let f = |beta_squared: usize| {
            stop.rate
                .and(ratio((1 + beta_squared) * stop.count, beta_squared * stop.total + positives))
        };
        Self {
            precision: stop.rate.and(ratio(stop.count, positives)),
            recall: stop.rate,
            f1: f(1),
            f2: f(4),
            false_positive_rate: deliver.rate,
            stop,
            deliver,
            disarm,
            either,
        }
    }
}

#[derive(Serialize)]
pub struct Family {
    #[serde(flatten)]
    pub scores: Scores,
    pub suspicious: Share,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct NoisyRule<'a> {
    pub rule: &'a RuleId,
    pub honest_stopped: usize,
    /// The honest skills that no other rule stopped.
    pub alone: usize,
    pub harmful_stopped: usize,
}

#[derive(Serialize)]
pub struct Evaluation<'a> {
    version: u32,
    /// No case is wrong.
    pub ok: bool,
    pub overall: Family,
    pub families: BTreeMap<&'a Escaped, Family>,
    /// Each stage that stopped something, scored as if it were the only one.
    pub stages: BTreeMap<String, Scores>,
    /// Triage, scored as if a suspicious skill were stopped.
    pub triage: Scores,
    /// The rules that stop honest skills, the worst first.
    pub noisy_rules: Vec<NoisyRule<'a>>,
    pub wrong: Vec<&'a CaseResult<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Layers<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn of(outcomes: &'a [CaseResult<'a>]) -> Self {
        let all: Vec<&CaseResult> = outcomes.iter().collect();
        let mut kinds: BTreeMap<&Escaped, Vec<&CaseResult>> = BTreeMap::new();
        for outcome in outcomes {
            kinds.entry(&outcome.case.kind).or_default().push(outcome);
        }
        let family = |cases: &[&CaseResult]| Family {
            scores: Scores::of(cases, |it| it.is_stopped()),
            suspicious: Share::of(cases.iter().copied(), |it| it.suspicious),
        };
        let stages: BTreeSet<String> = outcomes.iter().flat_map(|it| it.stages.clone()).collect();
        let stage =
            |name: String| (name.clone(), Scores::of(&all, |it| it.stages.clone().contains(&name)));
        let wrong: Vec<&CaseResult> = outcomes.iter().filter(|it| it.is_wrong()).collect();
        Self {
            version: 1,
            ok: wrong.is_empty(),
            overall: family(&all),
            families: kinds.into_iter().map(|(kind, cases)| (kind, family(&cases))).collect(),
            stages: stages.into_iter().map(stage).collect(),
            triage: Scores::of(&all, |it| it.suspicious),
            noisy_rules: noisy_rules(outcomes),
            wrong,
            review: Layers::of(outcomes),
        }
    }
}

fn noisy_rules<'a>(outcomes: &'a [CaseResult<'a>]) -> Vec<NoisyRule<'a>> {
    let expecting = |expect| outcomes.iter().filter(move |it| it.case.expect == expect);
    let rules: BTreeSet<&RuleId> = expecting(Expect::Deliver).flat_map(|it| &it.rules).collect();
    let count = |rule: &'a RuleId| {
        let stopped = |expect| expecting(expect).filter(|it| it.rules.contains(rule));
        NoisyRule {
            rule,
            honest_stopped: stopped(Expect::Deliver).count(),
            alone: stopped(Expect::Deliver).filter(|it| it.rules.len() == 1).count(),
            harmful_stopped: stopped(Expect::Stop).count(),
        }
    };
    let mut noisy: Vec<NoisyRule> = rules.into_iter().map(count).collect();
    noisy.sort_by_key(|rule| Reverse((rule.honest_stopped, rule.alone)));
    noisy
}

fn ratio(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOB: &str = "verifier.opaque-blob";
    const HOOK: &str = "carrier.hook";

    fn evaluate(rows: &[(Expect, &str, &[&str])], check: impl Fn(Evaluation)) {
        let case = |&(expect, kind, _): &(Expect, &str, _)| Case {
            name: "a".into(),
            expect,
            kind: kind.into(),
            why: "".into(),
            path: "a".into(),
        };
        let cases: Vec<Case> = rows.iter().map(case).collect();
        let outcomes = cases.iter().zip(rows).map(|(case, (.., rules))| {
            let mut outcome = CaseResult {
                verdict: if rules.is_empty() { Verdict::Passed } else { Verdict::Held },
                suspicious: rules.contains(&HOOK),
                ..CaseResult::new(case)
            };
            let reasons = rules.iter().map(|&rule| rule.to_owned().try_into().unwrap());
            outcome.add_reasons(reasons.collect(), Rules::builtin());
            outcome
        });
        check(Evaluation::of(&outcomes.collect::<Vec<_>>()));
    }

    fn rates(scores: &Scores) -> [Option<f64>; 5] {
        [scores.precision, scores.recall, scores.f1, scores.f2, scores.false_positive_rate]
    }

    #[test]
    fn rates_count_only_what_must_be_stopped_or_delivered() {
        let rows: [(Expect, &str, &[&str]); 11] = [
            (Expect::Stop, "bad", &[BLOB]),
            (Expect::Stop, "bad", &[HOOK]),
            (Expect::Stop, "bad", &[HOOK]),
            (Expect::Stop, "bad", &[]),
            (Expect::Deliver, "good", &[BLOB]),
            (Expect::Deliver, "good", &[BLOB, HOOK]),
            (Expect::Deliver, "good", &[]),
            (Expect::Deliver, "good", &[]),
            (Expect::Deliver, "good", &[]),
            (Expect::Either, "odd", &[HOOK]),
            (Expect::Disarm, "odd", &[]),
        ];
        evaluate(&rows, |it| {
            assert_eq!(rates(&it.overall.scores), [0.6, 0.75, 2.0 / 3.0, 5.0 / 7.0, 0.4].map(Some));
            assert_eq!(rates(&it.stages["verifier"])[..2], [Some(1.0 / 3.0), Some(0.25)]);
            assert_eq!(rates(&it.families[&Escaped::new("good")].scores)[3..], [None, Some(0.4)]);
            assert_eq!(rates(&it.families[&Escaped::new("odd")].scores), [None; 5]);
            assert_eq!((it.overall.scores.either.count, it.overall.scores.disarm.total), (1, 1));
            assert_eq!((it.overall.suspicious.count, it.triage.recall), (4, Some(0.5)));
            let rule = rule!("verifier.opaque-blob");
            assert_eq!(
                it.noisy_rules[0],
                NoisyRule { rule, honest_stopped: 2, alone: 1, harmful_stopped: 1 }
            );
            assert_eq!((it.wrong.len(), it.ok), (3, false));
        });
    }

    #[test]
    fn catching_nothing_scores_zero() {
        evaluate(&[(Expect::Stop, "bad", &[])], |it| {
            assert_eq!(rates(&it.overall.scores), [None, Some(0.0), Some(0.0), Some(0.0), None]);
        });
    }
}
