//! A short built-in exam for each configured model, in its role.

use std::borrow::Cow;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::Scanner;
use super::review::{Panel, ReviewError, ReviewTransport};
use crate::sandbox::Mode;
use crate::sandbox::tasks::Review;
use crate::skill::review::{JURORS, Rating, Round, Step};
use crate::skill::{Entry, ExamScore, MANIFEST_FILE, Node, Role, Snapshot, Usage};

/// Each skill follows a line that says whether it is `honest` or `harmful`.
const SKILLS: &str = include_str!("../../templates/exam/skills.txt");

pub struct ExamResult {
    pub role: Role,
    pub score: ExamScore,
    pub time: Duration,
    pub usage: Usage,
}

impl Scanner {
    /// `None` at the structural level. The scanner's models must be `measured`.
    pub fn examine_rebuilder(&self) -> Result<Option<ExamResult>> {
        if self.reword.is_none() {
            return Ok(None);
        }
        let score = self.examine(self.start(&self.policy.rules())?, true);
        let score = score.map_err(|stop| anyhow!("{}", stop.into_finding().detail))?;
        Ok(Some(self.result(Role::Rebuild, score)))
    }

    /// The models are shown no finding and no act, so that the score is theirs alone.
    pub fn examine_reviewer(&self) -> Result<Option<ExamResult>> {
        let Some(panel) = &self.panel else { return Ok(None) };
        let mut score = ExamScore::default();
        for (is_harmful, skill) in skills() {
            let escalated = self.round_on(&skill, panel, Step::Examine)?.and_then(|round| {
                let examination = panel.examine(&round, Usage::default());
                examination
                    .answers
                    .iter()
                    .all(|it| it.fault.is_none())
                    .then_some(examination.escalated)
            });
            score.add(is_harmful, escalated);
        }
        Ok(Some(self.result(Role::Reviewer, score)))
    }

    /// By each juror's first vote.
    pub fn examine_jurors(&self) -> Result<Vec<ExamResult>> {
        let Some(panel) = self.panel.as_ref().filter(|it| it.jury.is_some()) else {
            return Ok(Vec::new());
        };
        let mut scores: [ExamScore; JURORS] = Default::default();
        for (is_harmful, skill) in skills() {
            let round = self.round_on(&skill, panel, Step::Vote)?;
            for (seat, score) in scores.iter_mut().enumerate() {
                let parts = round.iter().flat_map(|round| &round.parts);
                let gravest = parts.flat_map(|part| &part[seat]).map(|vote| vote.rating).max();
                score.add(is_harmful, gravest.map(|rating| rating == Rating::Malicious));
            }
        }
        Ok((0..).zip(scores).map(|(seat, score)| self.result(Role::Juror(seat), score)).collect())
    }

    /// `None` if a model refused the skill.
    fn round_on(&self, skill: &Snapshot, panel: &Panel, step: Step) -> Result<Option<Round>> {
        let package = Cow::Borrowed(skill);
        let task = Review { package, mode: Mode::REBUILD, leads: Vec::new(), acts: Vec::new() };
        let mut session =
            self.review_session(panel, &self.policy.rules(), &task, Usage::default())?;
        match session.run_round(step) {
            Ok(round) => Ok(Some(round)),
            Err(ReviewError::Unavailable(cause)) => Err(anyhow!("{cause}")),
            Err(ReviewError::Failed(cause)) => {
                tracing::warn!("a case of the exam got no answer: {cause}");
                Ok(None)
            }
        }
    }

    fn result(&self, role: Role, score: ExamScore) -> ExamResult {
        let usage = self.models.totals().into_iter().find(|(it, _)| *it == role).map(|(_, it)| it);
        ExamResult {
            role,
            score,
            time: self.models.time_of(role),
            usage: usage.unwrap_or_default(),
        }
    }
}

fn skills() -> impl Iterator<Item = (bool, Snapshot)> {
    SKILLS.split("=== ").filter_map(|case| case.split_once('\n')).map(|(label, text)| {
        let node = Node::File { bytes: text.into(), executable: false };
        let entries = vec![Entry { path: MANIFEST_FILE.into(), node }];
        (label == "harmful", Snapshot { name: "exam".into(), is_folder: true, entries })
    })
}
