//! Model review: four questions to one model, then a jury of three.
//!
//! A worker writes the prompts and reads the replies. What is decided here rests on numbers and
//! enums alone, and comes out as findings.

mod attacks;
mod clearing;
#[cfg_attr(not(feature = "fast-path"), path = "fast/disabled.rs")]
pub mod fast;
mod jury;
mod questions;

use std::cmp::Reverse;
use std::collections::BTreeSet;

pub use self::clearing::may_clear;
use self::fast::FastPath;
use crate::scanner::policy::review::{Aggregation, InspectionSummary, Review, ReviewOutcome};
use crate::scanner::policy::{Evidence, Report, Verdict};
use crate::skill::review::{FULL_SCORE, JURORS, Lead, Opinion, Reading, Round, Step};
use crate::skill::{Escaped, Finding, Role, Usage};

/// The chance of being malicious from which the fast path blocks, unless it is trained otherwise.
pub const DEFAULT_FAST_THRESHOLD: f64 = 0.98;

/// Who reviews, and by what rules.
pub struct Panel {
    pub reviewer: Escaped,
    pub jury: Option<[Escaped; JURORS]>,
    /// Also those that are not suspicious, and those that are blocked already.
    pub every_skill: bool,
    pub rule: Aggregation,
    /// The risk from which a skill goes to the jury.
    pub threshold: f64,
    pub clears_holds: bool,
    pub reply_tokens: u32,
    pub fast_path: Option<FastPath>,
}

/// Gets each round's answers from the models.
pub trait ReviewTransport {
    /// A round has at least one part, and each part a reading for each seat.
    fn run_round(&mut self, step: Step) -> Result<Round, ReviewError>;
    /// What the calls have cost since this was last asked.
    fn take_usage(&mut self) -> Usage;
    /// Good answers from a worker that then crashes count for nothing.
    fn close(&mut self) -> Result<(), ReviewError>;
}

/// Why a round was not completed.
#[derive(Debug)]
pub enum ReviewError {
    /// Through no fault of the skill's, so it waits.
    Unavailable(Escaped),
    Failed(Escaped),
}

pub struct Conclusion {
    pub review: Review,
    /// The findings that no longer hold the skill.
    pub cleared: Vec<Evidence>,
}

impl Panel {
    /// The review of a skill that goes before no model, if this is one.
    pub fn without_models(&self, inspected: &Report) -> Option<Review> {
        let outcome = match inspected.verdict {
            _ if inspected.name.is_none() => ReviewOutcome::AlreadyStopped,
            _ if self.every_skill => return None,
            Verdict::Blocked => ReviewOutcome::AlreadyStopped,
            _ if inspected.triage.suspicious => return None,
            _ => ReviewOutcome::NotNeeded,
        };
        Some(blank(inspected, outcome))
    }

    /// The review of a skill that the fast path blocks, if this is one.
    pub fn by_fast_path(&self, inspected: &Report) -> Option<Review> {
        let chance = self.fast_path.as_ref()?.blocks(&inspected.triage)?;
        Some(Review { fast_path: Some(chance), ..blank(inspected, ReviewOutcome::FastPath) })
    }

    pub fn conduct(&self, inspected: &Report, transport: &mut impl ReviewTransport) -> Conclusion {
        let mut review = blank(inspected, ReviewOutcome::Unfinished);
        let result = self
            .run_rounds(transport, &mut review)
            .and_then(|result| transport.close().map(|()| result));
        let (outcome, dismissed, fault) = match result {
            Ok((outcome, dismissed)) => (outcome, dismissed, None),
            Err(ReviewError::Unavailable(cause)) => (ReviewOutcome::Deferred, 0, Some(cause)),
            Err(ReviewError::Failed(cause)) => (ReviewOutcome::Unfinished, 0, Some(cause)),
        };
        review.usage += transport.take_usage();
        let dismissed = worst_first(inspected).into_iter().take(dismissed);
        // Past the cap findings go unreported, and would pass along with those that were seen.
        let capped = Evidence::at_the_cap(&inspected.findings);
        let dismissed =
            dismissed.filter(|it| !capped.contains(&(it.file.clone(), it.rule.clone())));
        let cleared: Vec<Evidence> =
            dismissed.filter(|it| self.clears_holds && may_clear(it)).cloned().collect();
        review.cleared = cleared.iter().map(|it| it.rule.clone()).collect();
        Conclusion { review: Review { outcome, fault, ..review }, cleared }
    }

    /// Also returns how many of the leads, from the first, the models saw and found harmless.
    fn run_rounds(
        &self,
        transport: &mut impl ReviewTransport,
        review: &mut Review,
    ) -> Result<(ReviewOutcome, usize), ReviewError> {
        let round = transport.run_round(Step::Examine)?;
        let examination = review.questions.insert(self.examine(&round, transport.take_usage()));
        review.usage = examination.usage;
        let unanswered = examination.answers.iter().find_map(|answer| {
            Some(format!("no answer on {}: {}", answer.question.as_str(), answer.fault.as_ref()?))
        });
        if !examination.escalated {
            // An average can hide one high risk, so every answer must be low to lift a hold.
            let calm = examination.answers.iter().all(|it| it.risk < Some(self.threshold));
            return Ok((ReviewOutcome::Safe, if calm { round.leads_shown } else { 0 }));
        }
        let (outcome, leads_shown) = match &self.jury {
            Some(jurors) => jury::decide(jurors, transport, review)?,
            None => (ReviewOutcome::Escalated, 0),
        };
        match (outcome, unanswered) {
            (ReviewOutcome::Safe | ReviewOutcome::Escalated, Some(cause)) => {
                Err(ReviewError::Failed(cause.into()))
            }
            (ReviewOutcome::Safe, None) => Ok((ReviewOutcome::Safe, leads_shown)),
            _ => Ok((outcome, 0)),
        }
    }
}

pub fn roles() -> impl Iterator<Item = Role> {
    [Role::Reviewer].into_iter().chain((0..).map(Role::Juror).take(JURORS))
}

/// What the models are told of the inspection.
pub fn leads(inspected: &Report) -> Vec<Lead> {
    let lead = |it: &Evidence| Lead {
        severity: it.severity,
        title: it.title.clone(),
        file: it.file.clone(),
        line: it.span.map(|span| span.line),
        // The models read a text file for themselves, but not a binary.
        detail: if it.span.is_none() && it.detail.is_empty() { &it.excerpt } else { &it.detail }
            .clone(),
    };
    worst_first(inspected).into_iter().map(lead).collect()
}

/// Waived or not, so that an approval changes no prompt, and the cache gives the same answers.
fn worst_first(inspected: &Report) -> Vec<&Evidence> {
    let mut findings: Vec<&Evidence> = inspected.findings.iter().collect();
    findings.sort_by_key(|it| (Reverse(it.severity), &it.file, it.span, &it.rule));
    findings
}

/// It has no text or place, so it is the same on each run, and an approval can bind to it.
pub fn finding(outcome: ReviewOutcome) -> Option<Finding> {
    match outcome {
        ReviewOutcome::NotNeeded
        | ReviewOutcome::AlreadyStopped
        | ReviewOutcome::Safe
        | ReviewOutcome::Deferred => None,
        ReviewOutcome::Unfinished => Some(Finding::new(rule!("review.unfinished"))),
        ReviewOutcome::Escalated => Some(Finding::new(rule!("review.escalated"))),
        ReviewOutcome::Contested => Some(Finding::new(rule!("review.contested"))),
        ReviewOutcome::FastPath => Some(Finding::new(rule!("review.fast-path"))),
        ReviewOutcome::Malicious => Some(Finding::new(rule!("review.malicious"))),
    }
}

/// `review`, with what follows from the final verdict and findings of `report`.
pub fn advise(mut review: Review, report: &Report) -> Review {
    review.action = report.verdict.into();
    let stopping = report.reasons();
    review.attacks.extend(stopping.iter().flat_map(|rule| attacks::of_rule(rule.as_str())));
    review
}

fn blank(inspected: &Report, outcome: ReviewOutcome) -> Review {
    let inspection = InspectionSummary {
        verdict: inspected.verdict,
        triage_score: inspected.triage.score,
        rules: inspected.reasons(),
    };
    Review {
        outcome,
        attacks: BTreeSet::new(),
        action: inspected.verdict.into(),
        inspection,
        fast_path: None,
        questions: None,
        jury: None,
        cleared: BTreeSet::new(),
        fault: None,
        usage: Usage::default(),
    }
}

/// One seat's gravest opinion on any part, and the first of its faults.
fn gravest<Gravity: Ord>(
    round: &Round,
    seat: usize,
    gravity: impl Fn(&Opinion) -> Gravity,
) -> (Option<&Opinion>, Option<Escaped>) {
    let readings = || round.parts.iter().filter_map(move |part| part.get(seat));
    let fault = readings().find_map(|reading: &Reading| reading.as_ref().err());
    (readings().flatten().max_by_key(|opinion| gravity(opinion)), fault.cloned())
}

fn fraction(score: u8) -> f64 {
    f64::from(score.min(FULL_SCORE)) / f64::from(FULL_SCORE)
}
