//! A worker's way to a model, which is through the supervisor.

use super::{receive, send};
use crate::sandbox::Event;
use crate::skill::{Answer, Digest, Question, RewordStep};

/// The questions are asked in parallel. There is one answer for each, in order.
pub fn ask(questions: Vec<Question>) -> Vec<Answer> {
    let count = questions.len();
    send(Event::Ask(questions));
    receive().unwrap_or_else(|error| vec![Answer::Unusable(error.to_string().into()); count])
}

/// What rewording needs. Tests stand in for it.
pub trait Relay {
    fn ask(&mut self, questions: Vec<Question>) -> Vec<Answer>;
    fn recall(&mut self, sentence: Digest) -> Option<Answer>;
    fn remember(&mut self, sentence: Digest, answer: Answer);
    fn progress(&mut self, done: u32, total: u32);
}

pub struct Supervisor;

impl Relay for Supervisor {
    fn ask(&mut self, questions: Vec<Question>) -> Vec<Answer> {
        ask(questions)
    }

    fn recall(&mut self, sentence: Digest) -> Option<Answer> {
        send(Event::Reword(RewordStep::Recall(sentence)));
        receive().unwrap_or_default()
    }

    fn remember(&mut self, sentence: Digest, answer: Answer) {
        send(Event::Reword(RewordStep::Remember(sentence, answer)));
    }

    fn progress(&mut self, done: u32, total: u32) {
        send(Event::Reword(RewordStep::Progress { done, total }));
    }
}
