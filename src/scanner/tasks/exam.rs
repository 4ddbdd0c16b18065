//! The rebuild model's exam, which chooses its gate.

use super::Stop;
use super::conversation::Conversation;
use super::relay::Relay;
use crate::sandbox::tasks::Exam;
use crate::scanner::Scanner;
use crate::scanner::model::{Allowance, Budget};
use crate::skill::{ExamScore, Gate, Role, Usage};

/// Well over the exam's cases. It counts against the day's budget, and against no skill's.
const ALLOWANCE: Allowance =
    Allowance { calls: 100, budget: Budget { tokens: None, cost: None }, deadline: None };

impl Scanner {
    /// `None` while that is for the exam to say.
    pub(super) fn known_gate(&self, wanted: Gate) -> Option<Gate> {
        if wanted == Gate::Words { Some(wanted) } else { self.earned_gate.get().copied() }
    }

    /// Its answers are cached, so a model is asked once, however many processes follow.
    pub(super) fn earn_gate(&self, worker: Conversation<Exam>) -> Result<Gate, Stop> {
        tracing::info!("examining the model, to choose the gate for its rewording");
        let score = self.examine(worker, false)?;
        // The skill is about to get the same refusal, and the next one may not.
        if score.refusal.is_none() && self.earned_gate.set(score.gate()).is_ok() {
            tracing::info!("its exam gives the model the {}", score.gate());
        }
        Ok(score.gate())
    }

    pub(in crate::scanner) fn examine(
        &self,
        worker: Conversation<Exam>,
        whole: bool,
    ) -> Result<ExamScore, Stop> {
        let at_once = self.reword.map_or(1, |plan| plan.concurrency);
        let mut relay = Relay::after(self, Usage::default());
        relay.allowance = ALLOWANCE;
        worker.run(&Exam { at_once, whole }, |questions, worker| {
            relay.ask(|role| role == Role::Rebuild, &questions, worker)
        })
    }
}
