//! The worker's share of model review: it writes the prompts and reads the replies, for each
//! round that the supervisor orders. It decides nothing.

mod dossier;
mod prompts;
mod redact;
mod replies;
#[cfg(test)]
mod tests;

use self::dossier::{Dossier, Part};
use self::prompts::Prompts;
use self::redact::Redactor;
use super::package::Package;
use super::relay::ask;
use super::{receive, send};
use crate::sandbox::Event;
use crate::skill::review::{Lead, Order, Reading, Round, Step};
use crate::skill::{Answer, Escaped, Finding, Limits, Question};

/// Some text takes far more tokens than its size suggests. This often, the parts are halved.
const MAX_HALVINGS: u32 = 3;

/// Answers each order until there are no more.
pub fn serve(package: &Package, limits: &Limits) -> Result<(), Finding> {
    let leads: Vec<Lead> = receive().map_err(unfinished)?;
    let redactor = Redactor::of(package, limits).map_err(unfinished)?;
    let clerk = Clerk { dossier: Dossier::new(package, &leads, &redactor), limits };
    while let Some(order) = receive().map_err(unfinished)? {
        send(Event::Round(clerk.answer(&order)?));
    }
    Ok(())
}

struct Clerk<'a> {
    dossier: Dossier,
    limits: &'a Limits,
}

impl Clerk<'_> {
    fn answer(&self, order: &Order) -> Result<Round, Finding> {
        let prompts = Prompts::new(order).map_err(unfinished)?;
        let room = prompts.room().map_err(unfinished)?;
        for halvings in 0..=MAX_HALVINGS {
            let Some((parts, leads_shown)) = self.dossier.split(room >> halvings) else { break };
            // Better refused now than after most of the calls are paid for.
            if parts.len() * order.step.seats() > self.limits.model_calls {
                return Err(Finding::limit("model_calls", self.limits.model_calls));
            }
            let read = |part| self.read(&prompts, &order.step, part).transpose();
            if let Some(parts) = parts.iter().map(read).collect::<Option<Result<_, _>>>() {
                let leads_shown = leads_shown.min(self.dossier.leads_in_view);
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
            for (seat, answer) in seats.into_iter().zip(ask(questions)) {
                readings[seat] = match answer {
                    Answer::Text(reply) => replies::read(step, &reply, &self.dossier),
                    Answer::Unusable(cause) => Err(cause),
                    Answer::TooLong => return Ok(None),
                };
            }
        }
        Ok(Some(readings))
    }
}

fn unfinished(cause: impl ToString) -> Finding {
    Finding::new("review.unfinished").because(cause)
}
