//! The questions, with all outside text between markers that it cannot contain.

use minijinja::{Environment, Error, context};

use super::replies::{self, MAX_QUOTES};
use super::skill_text::{Part, cut};
use crate::skill::review::{Attack, Opinion, Order, Step, Topic};
use crate::skill::{Digest, Escaped, Prompt, Question, Role};

const SYSTEM: &str = include_str!("../../../templates/review-system.txt.j2");
const USER: &str = include_str!("../../../templates/review-user.txt.j2");
/// In a smaller context the worked examples would crowd out the skill.
const MIN_TOKENS_FOR_EXAMPLES: u32 = 4096;
const MARKER_DIGITS: usize = 24;
const MAX_FAULT_BYTES: usize = 80;
/// What one juror is told of another's reasoning. Three votes must leave room in the least context.
const MAX_REASONING_BYTES: usize = 300;

pub struct Prompts<'a> {
    order: &'a Order,
    templates: Environment<'static>,
}

impl<'a> Prompts<'a> {
    pub fn new(order: &'a Order) -> Result<Self, Error> {
        let mut templates = Environment::new();
        templates.add_template("system", SYSTEM)?;
        templates.add_template("user", USER)?;
        Ok(Self { order, templates })
    }

    /// The bytes that the longest of these prompts leaves for a part.
    pub fn room(&self) -> Result<usize, Error> {
        let empty = Part { text: String::new(), number: usize::MAX, of: usize::MAX };
        let fault = "x".repeat(MAX_FAULT_BYTES).into();
        let mut longest = 0;
        for seat in 0..self.order.step.seats() {
            let Prompt { system, user, .. } = self.question(&empty, seat, &fault)?.prompt;
            longest = longest.max(system.len() + user.len());
        }
        Ok(self.order.context.prompt_bytes(self.order.reply_tokens).saturating_sub(longest))
    }

    /// `fault` is what was wrong with the reply before, if there was one. At temperature 0 the
    /// same prompt would get the same reply.
    pub fn question(&self, part: &Part, seat: usize, fault: &Escaped) -> Result<Question, Error> {
        let juror = Role::Juror(u8::try_from(seat).unwrap_or(u8::MAX));
        let (role, topic, votes) = match &self.order.step {
            Step::Examine => (Role::Reviewer, Topic::ALL.get(seat), String::new()),
            Step::Vote => (juror, None, String::new()),
            Step::Deliberate(votes) => (juror, None, minutes(votes, seat)),
        };
        let values = context! {
            marker => marker(&part.text),
            skill => part.text.as_str(),
            part => part.number,
            parts => part.of,
            topic => topic.map(|topic| topic.as_str()),
            votes_marker => marker(&votes),
            votes => votes,
            examples => self.order.context.tokens >= MIN_TOKENS_FOR_EXAMPLES,
            quotes => MAX_QUOTES,
            attacks => Attack::ALL.map(Attack::as_str).to_vec(),
            fault => cut(fault.as_str(), MAX_FAULT_BYTES),
        };
        let render = |name| self.templates.get_template(name)?.render(values.clone());
        let prompt = Prompt {
            system: render("system")?,
            examples: Vec::new(),
            user: render("user")?,
            max_tokens: self.order.reply_tokens,
            shape: replies::shape(&self.order.step),
        };
        Ok(Question { role, prompt })
    }
}

/// No text contains its own digest, and the same text makes the same prompt for the cache.
fn marker(fenced: &str) -> String {
    Digest::of(fenced.as_bytes()).to_string().chars().take(MARKER_DIGITS).collect()
}

/// The first round's votes, as the juror in `seat` is told of them.
fn minutes(votes: &[Option<Opinion>], seat: usize) -> String {
    let line = |(index, vote): (usize, &Option<Opinion>)| {
        let who = if index == seat { "You" } else { "Another juror" };
        let Some(Opinion { rating, score, grounds, .. }) = vote else {
            return format!("{who} gave no vote.");
        };
        let reasoning = cut(grounds.reasoning.as_str(), MAX_REASONING_BYTES);
        let quote = grounds.evidence.first().map(|it| format!(" Quote: {}", it.text));
        let rating = rating.as_str();
        let quote = quote.unwrap_or_default();
        let quote = cut(&quote, MAX_REASONING_BYTES / 2);
        format!("{who} voted {rating}, confidence {score}: {reasoning}{quote}")
    };
    votes.iter().enumerate().map(line).collect::<Vec<_>>().join("\n")
}
