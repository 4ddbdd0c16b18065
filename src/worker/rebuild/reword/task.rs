//! One passage on its way through the gate.

use std::cell::OnceCell;

use super::fault::Fault;
use super::gate::Move;
use super::grammar::tokens;
use super::passage::Passage;
use super::{gate, prompts, statement};
use crate::skill::{Answer, Finding, Gate, Prompt};
use crate::worker::inspect::{CompiledRules, SentenceCheck};

pub const TRIES: usize = 3;
/// Of a masked passage, and so, with room to grow, of a reply.
pub const MAX_PASSAGE_BYTES: usize = 1000;

pub struct Task {
    pub passage: Passage,
    gate: Gate,
    /// Whether the gate could pass any rewrite of it.
    pub can_be_asked: bool,
    /// Under the word gate, what the model is asked to do.
    change: Option<Move>,
    /// Why each try so far was refused.
    pub faults: Vec<Fault>,
    /// It has passed the fixed checks, and waits for the second call.
    candidate: Option<Rewrite>,
    /// As Markdown.
    pub accepted: Option<String>,
    rules: &'static CompiledRules,
    original: OnceCell<SentenceCheck>,
}

pub struct Rewrite {
    masked: String,
    markdown: String,
}

impl Task {
    pub fn new(passage: Passage, gate: Gate, rules: &'static CompiledRules) -> Self {
        let (faults, candidate, accepted, original) = Default::default();
        let is_fit = passage.masked.len() <= MAX_PASSAGE_BYTES
            && passage.can_be_restated
            && !passage.is_a_fragment();
        let change = (is_fit && gate == Gate::Words)
            .then(|| gate::possible_move(&tokens(&passage.masked)))
            .flatten();
        let can_be_asked = is_fit && (gate == Gate::Meaning || change.is_some());
        Self { passage, gate, can_be_asked, change, faults, candidate, accepted, rules, original }
    }

    pub fn is_over(&self) -> bool {
        self.accepted.is_some() || self.faults.len() == TRIES
    }

    pub fn prompt(&self) -> Result<Prompt, minijinja::Error> {
        match &self.candidate {
            Some(rewrite) => Ok(prompts::compare(&self.passage.masked, &rewrite.masked)),
            None => prompts::restate(&self.passage, self.change.as_ref(), &self.faults),
        }
    }

    /// Takes the answer to the last `prompt`. One from the cache passes the same gate.
    pub fn take(&mut self, answer: &Answer) {
        let outcome = match self.candidate.take() {
            Some(rewrite) => prompts::read_verdict(answer).map(|()| Some(rewrite.markdown)),
            None => self.read(answer).map(|rewrite| match self.gate {
                Gate::Words => Some(rewrite.markdown),
                Gate::Meaning => {
                    self.candidate = Some(rewrite);
                    None
                }
            }),
        };
        match outcome {
            Ok(accepted) => self.accepted = accepted,
            Err(fault) => self.faults.push(fault),
        }
    }

    fn read(&self, answer: &Answer) -> Result<Rewrite, Fault> {
        let reply = prompts::text_of(answer)?;
        if reply.len() > 3 * MAX_PASSAGE_BYTES {
            return Err(Fault::Unusable("it was much longer than the text".into()));
        }
        self.check(statement::render(&statement::parse(reply)?, &self.passage)?)
    }

    /// The fixed checks.
    pub fn check(&self, masked: String) -> Result<Rewrite, Fault> {
        let markdown = self.passage.unmask(&masked)?;
        gate::check(self.gate, &self.passage.masked, &masked)?;
        if SentenceCheck::of(&markdown, self.rules).adds_to(self.original()) {
            return Err(Fault::Inspection);
        }
        Ok(Rewrite { masked, markdown })
    }

    /// The finding that holds the skill for want of a rewrite, which is needed because of `why`.
    pub fn not_reworded(&self, why: &str, raised: Option<&Finding>) -> Finding {
        let faults: Vec<String> = self.faults.iter().map(Fault::to_string).collect();
        let cause = match faults.is_empty() {
            true => format!("{why}, and the {} could pass no rewrite of it", self.gate),
            false => format!("{why}, and no rewrite passed: {}", faults.join("; ")),
        };
        let held = Finding::new(rule!("rebuild.not-reworded"));
        let excerpt = match raised {
            Some(finding) => finding.excerpt.clone(),
            None => held.clone().at(&self.passage.original, 0..0).excerpt,
        };
        Finding { excerpt, ..held }.because(cause)
    }

    pub fn original(&self) -> &SentenceCheck {
        self.original.get_or_init(|| SentenceCheck::of(&self.passage.original, self.rules))
    }
}
