//! The worker's share of model review: it writes the prompts and reads the replies, for each
//! round that the supervisor orders. It decides nothing.

mod prompts;
mod redact;
mod replies;
mod skill_text;
#[cfg(test)]
mod tests;

use self::prompts::Prompts;
use self::redact::Redactor;
use self::skill_text::{Part, SkillText};
use super::context::Context;
use super::package::Package;
use super::pipes::{Events, receive};
use super::relay::ask;
use crate::sandbox::tasks::{Review, ReviewEvent};
use crate::skill::review::{Lead, Order, Reading, Round, Step};
use crate::skill::{Act, Answer, Escaped, Finding, Limits, Question};

/// Some text takes far more tokens than its size suggests. This often, the parts are halved.
const MAX_HALVINGS: u32 = 3;

/// Answers each order until there are no more.
pub fn serve(
    package: &Package,
    leads: &[Lead],
    acts: &[Act],
    events: Events<Review>,
    context: &Context,
) -> Result<(), Finding> {
    let redactor = Redactor::of(package, context).map_err(unfinished)?;
    let skill_text = SkillText::new(package, leads, acts, &redactor);
    let rounds = Rounds { skill_text, events, limits: &context.limits };
    while let Some(order) = receive().map_err(unfinished)? {
        events.send(ReviewEvent::Round(rounds.answer(&order)?));
    }
    Ok(())
}

struct Rounds<'a, 'task> {
    skill_text: SkillText,
    events: Events<Review<'task>>,
    limits: &'a Limits,
}

impl Rounds<'_, '_> {
    fn answer(&self, order: &Order) -> Result<Round, Finding> {
        let prompts = Prompts::new(order).map_err(unfinished)?;
        let room = prompts.room().map_err(unfinished)?;
        for halvings in 0..=MAX_HALVINGS {
            let Some((parts, leads_shown)) = self.skill_text.split(room >> halvings) else { break };
            // Better refused now than after most of the calls are paid for.
            if parts.len() * order.step.seats() > self.limits.model_calls {
                return Err(Finding::limit("model_calls", self.limits.model_calls));
            }
            let read = |part| self.read(&prompts, &order.step, part).transpose();
            if let Some(parts) = parts.iter().map(read).collect::<Option<Result<_, _>>>() {
                let leads_shown = leads_shown.min(self.skill_text.leads_in_view);
                return Ok(Round { parts: parts?, leads_shown });
            }
        }
        Err(unfinished("the model's context is too small for any part of the skill"))
    }

    /// Asks every seat at once, and once more those whose reply was no use. `None` if the part
    /// proves too long.
    fn read(
        &self,
        prompts: &Prompts,
        step: &Step,
        part: &Part,
    ) -> Result<Option<Vec<Reading>>, Finding> {
        let mut readings: Vec<Reading> = vec![Err(Escaped::default()); step.seats()];
        for _ in 0..2 {
            let faults = readings.iter().enumerate();
            let faults = faults.filter_map(|(seat, it)| Some((seat, it.as_ref().err()?)));
            let asked =
                faults.map(|(seat, fault)| Ok((seat, prompts.question(part, seat, fault)?)));
            let (seats, questions): (Vec<usize>, Vec<Question>) =
                asked.collect::<Result<_, minijinja::Error>>().map_err(unfinished)?;
            if seats.is_empty() {
                break;
            }
            let answers = ask(questions, |it| self.events.send(ReviewEvent::Ask(it)));
            for (seat, answer) in seats.into_iter().zip(answers) {
                readings[seat] = match answer {
                    Answer::Text(reply) => replies::read(step, &reply, &self.skill_text),
                    Answer::Unusable(cause) => Err(cause),
                    Answer::Refused(cause) => return Err(unfinished(cause)),
                    Answer::OutOfTime => Err("the question was not sent".into()),
                    Answer::TooLong => return Ok(None),
                };
            }
        }
        Ok(Some(readings))
    }
}

fn unfinished(cause: impl ToString) -> Finding {
    Finding::new(rule!("review.unfinished")).because(cause)
}
