//! A worker's way to a model, which is through the supervisor.

use super::pipes::{Events, receive};
use crate::sandbox::tasks::{Rebuild, RebuildEvent};
use crate::skill::{Answer, Question};

/// `send` puts the questions in the task's own event. They are asked in parallel, and there is one
/// answer for each, in order.
pub fn ask(questions: Vec<Question>, send: impl FnOnce(Vec<Question>)) -> Vec<Answer> {
    let count = questions.len();
    send(questions);
    receive().unwrap_or_else(|error| vec![Answer::Unusable(error.to_string().into()); count])
}

/// What rewording needs. Tests stand in for it.
pub trait Relay {
    fn ask(&mut self, questions: Vec<Question>) -> Vec<Answer>;
    fn progress(&mut self, done: usize, total: usize);
}

impl Relay for Events<Rebuild<'_>> {
    fn ask(&mut self, questions: Vec<Question>) -> Vec<Answer> {
        ask(questions, |questions| self.send(RebuildEvent::Ask(questions)))
    }

    fn progress(&mut self, done: usize, total: usize) {
        let [done, total] = [done, total].map(|count| count.try_into().unwrap_or(u32::MAX));
        self.queue(RebuildEvent::Progress { done, total });
    }
}
