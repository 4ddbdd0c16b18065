//! One sentence on its way through the gate.

use std::cell::OnceCell;

use super::fault::Fault;
use super::meaning;
use super::sentence::Sentence;
use crate::skill::{Answer, Finding};
use crate::worker::inspect::{CompiledRules, SentenceCheck};
use crate::worker::rebuild::prose::Prose;

pub const TRIES: usize = 3;
/// Of a masked sentence, and so, with room to grow, of a reply.
pub const MAX_SENTENCE_BYTES: usize = 1000;
/// A shorter fragment has no other way to be put.
const MIN_WORDS: usize = 4;

pub struct Task {
    /// Among the skill's sentences.
    pub place: usize,
    pub sentence: Sentence,
    /// Why each try so far was refused.
    pub faults: Vec<Fault>,
    rules: &'static CompiledRules,
    original: OnceCell<SentenceCheck>,
}

impl Task {
    pub fn new(place: usize, sentence: Sentence, rules: &'static CompiledRules) -> Self {
        let too_long = sentence.masked.len() > MAX_SENTENCE_BYTES;
        let faults = too_long.then_some(Fault::TooLong).into_iter().collect();
        Self { place, sentence, faults, rules, original: OnceCell::new() }
    }

    /// A sentence with no listed synonym would all but surely spend its tries for nothing. It
    /// gets them only if keeping it would hold the skill.
    pub fn is_worth_asking(&self, strict: bool) -> bool {
        let masked = &self.sentence.masked;
        match meaning::length_in_words(masked) {
            0 => false,
            MIN_WORDS.. if strict || !meaning::swaps(masked, 0).is_empty() => true,
            _ => self.original().gravest_above_a_note().is_some(),
        }
    }

    pub fn tries_left(&self) -> usize {
        if self.faults == [Fault::TooLong] { 0 } else { TRIES - self.faults.len() }
    }

    pub fn accept(&self, answer: &Answer) -> Result<Prose, Fault> {
        let reply = match answer {
            Answer::Text(reply) if reply.len() > 2 * MAX_SENTENCE_BYTES => Err(Fault::Padded),
            Answer::Text(reply) => Sentence::tidy(reply),
            Answer::TooLong => Err(Fault::Unusable("the prompt did not fit the model".into())),
            Answer::Unusable(cause) => Err(Fault::Unusable(cause.clone())),
        }?;
        let rewrite = self.sentence.unmask(&reply)?;
        meaning::compare(&self.sentence.masked, &reply)?;
        if SentenceCheck::of(&rewrite.to_markdown(), self.rules).adds_to(self.original()) {
            return Err(Fault::SentenceCheck);
        }
        Ok(rewrite)
    }

    /// What holds the skill once the tries have run out, if anything does.
    pub fn give_up(&self, strict: bool) -> Option<Finding> {
        let held = Finding::new(rule!("rebuild.not-reworded"));
        let (why, excerpt) = match self.original().gravest_above_a_note() {
            Some(finding) => (format!("it raises {}", finding.rule), finding.excerpt.clone()),
            None if strict => {
                let text = self.sentence.original.to_markdown().replace('\n', " ");
                ("reword_strict is on".into(), held.clone().at(&text, 0..0).excerpt)
            }
            None => return None,
        };
        let faults: Vec<String> = self.faults.iter().map(Fault::to_string).collect();
        let cause = format!("{why}, and no rewrite passed: {}", faults.join("; "));
        Some(Finding { excerpt, ..held }.because(cause))
    }

    fn original(&self) -> &SentenceCheck {
        self.original
            .get_or_init(|| SentenceCheck::of(&self.sentence.original.to_markdown(), self.rules))
    }
}
