//! Model calls on a worker's behalf. The supervisor makes the calls, and reads no reply.

use super::Stop;
use crate::sandbox::Worker;
use crate::scanner::Scanner;
use crate::scanner::model::{Allowance, Models, Refusal};
use crate::skill::{Question, Role, SkillName, Usage};

pub struct Relay<'a> {
    models: &'a Models,
    pub allowance: Allowance,
    /// Counts against the allowance.
    pub usage: Usage,
    /// The part of it that an earlier stage spent, and has logged.
    earlier: Usage,
}

impl<'a> Relay<'a> {
    /// For a skill that has spent `earlier` of its budget.
    pub fn after(scanner: &'a Scanner, earlier: Usage) -> Self {
        let models = &scanner.models;
        let calls = scanner.limits().model_calls;
        let allowance = Allowance { calls, budget: models.skill_budget(), deadline: None };
        Self { models, allowance, usage: earlier, earlier }
    }

    /// Answers the questions, if the worker's task has a use for each of its roles.
    pub fn ask(
        &mut self,
        may_ask: fn(Role) -> bool,
        questions: &[Question],
        worker: &mut Worker,
    ) -> Result<(), Stop> {
        if !questions.iter().all(|question| may_ask(question.role)) {
            return Err(Stop::invalid("it asked a model that is not for its task"));
        }
        let ask = || self.models.ask_all(questions, &mut self.usage, self.allowance);
        let answers = worker.with_deadline_paused(ask).map_err(|refusal| match refusal {
            Refusal::Spent(finding) => Stop::from(*finding),
            Refusal::Unavailable(cause) => Stop::Model(cause),
        })?;
        Ok(worker.send(&answers)?)
    }

    /// Once the worker has finished or failed.
    pub fn log(&self, name: &SkillName) {
        if self.usage != self.earlier {
            tracing::info!(skill = %name, "model use: {}", self.usage - self.earlier);
        }
    }
}
