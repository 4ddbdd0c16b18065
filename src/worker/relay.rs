//! A worker's way to a model, which is through the supervisor.

use super::pipes::{Events, receive};
use crate::sandbox::tasks::{Rebuild, RebuildEvent};
use crate::skill::{Answer, Digest, Question, RewordStep};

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
    fn recall(&mut self, sentence: Digest) -> Option<Answer>;
    fn remember(&mut self, sentence: Digest, answer: Answer);
    fn progress(&mut self, done: u32, total: u32);
}

impl Relay for Events<Rebuild<'_>> {
    fn ask(&mut self, questions: Vec<Question>) -> Vec<Answer> {
        ask(questions, |questions| self.send(RebuildEvent::Ask(questions)))
    }

    fn recall(&mut self, sentence: Digest) -> Option<Answer> {
        self.send(RebuildEvent::Reword(RewordStep::Recall(sentence)));
        receive().unwrap_or_default()
    }

    fn remember(&mut self, sentence: Digest, answer: Answer) {
        self.send(RebuildEvent::Reword(RewordStep::Remember(sentence, answer)));
    }

    fn progress(&mut self, done: u32, total: u32) {
        self.send(RebuildEvent::Reword(RewordStep::Progress { done, total }));
    }
}
