//! The conversation with a review's worker: an order for each round, the model calls that it asks
//! for, and its readings of the answers.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::Result;

use super::Stop;
use super::conversation::{Conversation, Received};
use super::relay::Relay;
use crate::sandbox::Mode;
use crate::sandbox::tasks::{Review, ReviewEvent};
use crate::scanner::Scanner;
use crate::scanner::policy::Report;
use crate::scanner::review::{self, Conclusion, Panel, ReviewError, ReviewTransport};
use crate::skill::review::{Order, Round, Step};
use crate::skill::{Context, Role, Rules, Snapshot, Usage};

impl Scanner {
    /// Has the panel review a package that was opened in this `mode`, and has `spent` some of its
    /// budget already.
    pub(in crate::scanner) fn review(
        &self,
        panel: &Panel,
        rules: &Arc<Rules>,
        package: &Snapshot,
        mode: Mode,
        inspected: &Report,
        spent: Usage,
    ) -> Result<Conclusion> {
        tracing::info!(skill = %inspected.label(), "reviewing");
        let (leads, acts) = (review::leads(inspected), inspected.acts.clone());
        let task = Review { package: Cow::Borrowed(package), mode, leads, acts };
        let mut session = self.review_session(panel, rules, &task, spent)?;
        let conclusion = panel.conduct(inspected, &mut session);
        inspected.name.iter().for_each(|name| session.relay.log(name));
        Ok(conclusion)
    }

    pub(in crate::scanner) fn review_session(
        &self,
        panel: &Panel,
        rules: &Arc<Rules>,
        task: &Review,
        spent: Usage,
    ) -> Result<ReviewSession<'_>> {
        let mut conversation = self.start(rules)?;
        Ok(ReviewSession {
            scanner: self,
            reply_tokens: panel.reply_tokens,
            fault: conversation.worker.send(task).err().map(Stop::from),
            conversation,
            relay: Relay::after(self, spent),
            counted: spent,
        })
    }
}

pub struct ReviewSession<'a> {
    scanner: &'a Scanner,
    reply_tokens: u32,
    conversation: Conversation<Review<'a>>,
    /// What went wrong before the first round.
    fault: Option<Stop>,
    relay: Relay<'a>,
    counted: Usage,
}

impl ReviewTransport for ReviewSession<'_> {
    fn run_round(&mut self, step: Step) -> Result<Round, ReviewError> {
        self.fault.take().map_or_else(|| self.round(step), Err).map_err(review_error)
    }

    fn take_usage(&mut self) -> Usage {
        self.relay.usage - std::mem::replace(&mut self.counted, self.relay.usage)
    }

    fn close(&mut self) -> Result<(), ReviewError> {
        self.end().map_err(review_error)
    }
}

impl ReviewSession<'_> {
    fn round(&mut self, step: Step) -> Result<Round, Stop> {
        let may_ask: fn(Role) -> bool = match step {
            Step::Examine => |role| role == Role::Reviewer,
            Step::Vote | Step::Deliberate(_) => |role| matches!(role, Role::Juror(_)),
        };
        let roles = review::roles().filter(|&role| may_ask(role));
        let clients = roles.filter_map(|role| self.scanner.models.client(role));
        let tokens = clients.map(|client| client.context().tokens).min().unwrap_or_default();
        let seats = step.seats();
        let order = Order { step, context: Context { tokens }, reply_tokens: self.reply_tokens };
        self.conversation.worker.send(&Some(order))?;

        let mut asked = 0;
        loop {
            match self.conversation.next()? {
                Received::Event(ReviewEvent::Ask(questions)) => {
                    asked += questions.len();
                    let worker = &mut self.conversation.worker;
                    self.relay.ask(may_ask, &questions, worker)?;
                }
                Received::Event(ReviewEvent::Round(round)) if is_whole(&round, seats, asked) => {
                    return Ok(round);
                }
                _ => return Err(Stop::invalid("it did not answer the round")),
            }
        }
    }

    fn end(&mut self) -> Result<(), Stop> {
        self.conversation.worker.send(&None::<Order>)?;
        match self.conversation.next()? {
            Received::Done(()) => Ok(()),
            Received::Event(_) => Err(Stop::invalid("it went on after the last round")),
        }
    }
}

/// Each seat has a reading of each part, and there was a question for each reading.
fn is_whole(round: &Round, seats: usize, asked: usize) -> bool {
    (1..=asked / seats).contains(&round.parts.len())
        && round.parts.iter().all(|readings| readings.len() == seats)
}

fn review_error(stop: Stop) -> ReviewError {
    match stop {
        Stop::Finding(finding) => ReviewError::Failed(finding.detail),
        Stop::Model(cause) => ReviewError::Unavailable(cause.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_cannot_leave_out_a_seat_or_answer_for_a_model() {
        let round = |seats: &[usize]| Round {
            parts: seats.iter().map(|&seats| vec![Err("none".into()); seats]).collect(),
            leads_shown: 0,
        };
        assert!(is_whole(&round(&[3, 3]), 3, 7));
        assert!(!is_whole(&round(&[]), 3, 7));
        assert!(!is_whole(&round(&[3, 2]), 3, 7));
        assert!(!is_whole(&round(&[3, 3]), 3, 5));
    }
}
