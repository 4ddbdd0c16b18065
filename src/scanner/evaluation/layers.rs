//! What each layer of a review caught, and what it cost.

use serde::Serialize;

use super::cases::Case;
use super::metrics::{CaseResult, Scores};
use crate::scanner::policy::review::{self, Review};
use crate::skill::review::{Grounds, Rating};
use crate::skill::{Escaped, Usage};

#[derive(Serialize)]
pub struct Layers<'a> {
    pub layers: Vec<Layer>,
    pub usage: Usage,
    /// Each case that went before a model.
    pub cases: Vec<Reviewed<'a>>,
}

/// Scored on the cases that reached it, as if it alone decided.
#[derive(Serialize)]
pub struct Layer {
    pub name: String,
    #[serde(flatten)]
    pub scores: Scores,
    /// The answers asked of it, and those that stayed missing or invalid.
    pub answers: usize,
    pub unanswered: usize,
    pub quotes: usize,
    pub invented_quotes: usize,
    pub usage: Usage,
}

#[derive(Serialize)]
pub struct Reviewed<'a> {
    #[serde(flatten)]
    pub case: &'a Case,
    pub reviews: &'a [Review],
}

impl<'a> Layers<'a> {
    /// `None` if there was no panel.
    pub fn of(outcomes: &'a [CaseResult<'a>]) -> Option<Self> {
        let reviews = || outcomes.iter().flat_map(|it| &it.reviews);
        reviews().next()?;
        let layer = |name: &str, positive: &dyn Fn(&Review) -> Option<bool>| {
            Layer::new(name, outcomes, positive)
        };
        let inspection = layer("inspection", &|it| Some(!it.inspection.verdict.is_success()));

        let mut questions = layer("questions", &|it| Some(it.questions.as_ref()?.escalated));
        for examination in reviews().flat_map(|it| &it.questions) {
            questions.usage += examination.usage;
            examination.answers.iter().for_each(|it| questions.count(&it.grounds, &it.fault));
        }

        let mut jury = layer("jury", &|it| {
            it.jury.as_ref().map(|_| it.outcome == review::ReviewOutcome::Malicious)
        });
        for trial in reviews().flat_map(|it| &it.jury) {
            jury.usage += trial.usage;
            trial.rounds.iter().flatten().for_each(|it| jury.count(&it.grounds, &it.fault));
        }
        let undecided = layer("jury-or-held", &|it| {
            it.jury.as_ref().map(|_| it.outcome != review::ReviewOutcome::Safe)
        });

        let mut layers = vec![inspection, questions];
        if reviews().any(|it| it.fast_path.is_some()) {
            let blocks = |it: &Review| {
                (it.fast_path.is_some() || it.questions.is_some()).then_some(it.fast_path.is_some())
            };
            layers.insert(1, layer("fast-path", &blocks));
        }
        if let Some(ballots) = reviews().find_map(|it| it.jury.as_ref()?.rounds.first()) {
            layers.extend([jury, undecided]);
            let jurors = ballots.iter().enumerate();
            layers.extend(jurors.map(|(seat, it)| Layer::juror(seat, &it.model, outcomes)));
        }
        let asked = outcomes.iter().filter(|it| it.reviews.iter().any(|it| it.questions.is_some()));
        Some(Self {
            layers,
            usage: reviews().fold(Usage::default(), |sum, it| sum + it.usage),
            cases: asked.map(|it| Reviewed { case: it.case, reviews: &it.reviews }).collect(),
        })
    }
}

impl Layer {
    /// `positive` is `None` for a skill that did not reach the layer.
    fn new(
        name: &str,
        outcomes: &[CaseResult],
        positive: &dyn Fn(&Review) -> Option<bool>,
    ) -> Self {
        let verdict = |outcome: &CaseResult| outcome.reviews.iter().filter_map(positive).max();
        let reached: Vec<&CaseResult> =
            outcomes.iter().filter(|it| verdict(it).is_some()).collect();
        Self {
            name: name.into(),
            scores: Scores::of(&reached, |it| verdict(it) == Some(true)),
            answers: 0,
            unanswered: 0,
            quotes: 0,
            invented_quotes: 0,
            usage: Usage::default(),
        }
    }

    /// By its first vote, which is its own.
    fn juror(seat: usize, model: &Escaped, outcomes: &[CaseResult]) -> Self {
        fn ballot(review: &Review, seat: usize) -> Option<&review::Ballot> {
            review.jury.as_ref()?.rounds.first()?.get(seat)
        }
        let accuses = |it: &Review| Some(ballot(it, seat)?.verdict == Some(Rating::Malicious));
        let mut layer = Self::new(&format!("juror {model}"), outcomes, &accuses);
        let ballots = outcomes.iter().flat_map(|it| &it.reviews).filter_map(|it| ballot(it, seat));
        ballots.for_each(|it| layer.count(&it.grounds, &it.fault));
        layer
    }

    fn count(&mut self, grounds: &Grounds, fault: &Option<Escaped>) {
        self.answers += 1;
        self.unanswered += usize::from(fault.is_some());
        self.invented_quotes += usize::from(grounds.invented_quotes);
        self.quotes += grounds.evidence.len() + usize::from(grounds.invented_quotes);
    }
}
