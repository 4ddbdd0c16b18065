//! The conversation with a review's worker: an order for each round, the model calls that it asks
//! for, and its readings of the answers.

use std::io;

use super::Pipeline;
use super::relay::Relay;
use super::reply::{Stop, lied};
use crate::model::Models;
use crate::policy::Report;
use crate::review::{self, Adjourned, Clerk, Conclusion, Panel};
use crate::sandbox::{Event, Job, Worker};
use crate::skill::review::{Order, Round, Step};
use crate::skill::{Context, Role, Snapshot, Usage};

impl Pipeline {
    /// With a panel, suspicious skills go before it. Its roles must be among the models.
    pub fn reviewing(self, panel: Option<Panel>) -> Self {
        Self { panel, ..self }
    }

    pub fn asking(self, models: Models) -> Self {
        Self { models, ..self }
    }

    pub(super) fn review(
        &self,
        panel: &Panel,
        job: &Job,
        inspected: &Report,
        skill: &Snapshot,
    ) -> io::Result<Conclusion> {
        tracing::info!(skill = %inspected.label(), "reviewing");
        let mut worker = self.launcher.start(job)?;
        let briefed = worker.send(skill).and_then(|()| worker.send(&review::leads(inspected)));
        let mut hearing = Hearing {
            pipeline: self,
            reply_tokens: panel.reply_tokens,
            worker,
            fault: briefed.err().map(Stop::from),
            relay: Relay::default(),
            counted: Usage::default(),
        };
        let conclusion = panel.conduct(inspected, &mut hearing);
        inspected.name.iter().for_each(|name| hearing.relay.close(name));
        Ok(conclusion)
    }
}

struct Hearing<'a> {
    pipeline: &'a Pipeline,
    reply_tokens: u32,
    worker: Worker,
    /// What went wrong before the first round.
    fault: Option<Stop>,
    relay: Relay,
    counted: Usage,
}

impl Clerk for Hearing<'_> {
    fn put(&mut self, step: Step) -> Result<Round, Adjourned> {
        self.fault.take().map_or_else(|| self.round(step), Err).map_err(adjourned)
    }

    fn take_usage(&mut self) -> Usage {
        self.relay.usage - std::mem::replace(&mut self.counted, self.relay.usage)
    }

    fn close(&mut self) -> Result<(), Adjourned> {
        self.dismiss().map_err(adjourned)
    }
}

impl Hearing<'_> {
    fn round(&mut self, step: Step) -> Result<Round, Stop> {
        let may_ask: fn(Role) -> bool = match step {
            Step::Examine => |role| role == Role::Reviewer,
            Step::Vote | Step::Deliberate(_) => |role| matches!(role, Role::Juror(_)),
        };
        let roles = review::roles().filter(|&role| may_ask(role));
        let clients = roles.filter_map(|role| self.pipeline.models.client(role));
        let tokens = clients.map(|client| client.context().tokens).min().unwrap_or_default();
        let (seats, context) = (step.seats(), Context { tokens });
        self.worker.send(&Some(Order { step, context, reply_tokens: self.reply_tokens }))?;

        let mut asked = 0;
        loop {
            match self.worker.receive()? {
                Some(Event::Opened { .. } | Event::Package(_)) if asked == 0 => {}
                Some(Event::Ask(questions)) => {
                    asked += questions.len();
                    self.relay.ask(self.pipeline, may_ask, &questions, &mut self.worker)?;
                }
                Some(Event::Round(round)) if is_whole(&round, seats, asked) => return Ok(round),
                Some(Event::Finding(finding)) => return Err(finding.into()),
                _ => return Err(lied("it did not answer the round")),
            }
        }
    }

    fn dismiss(&mut self) -> Result<(), Stop> {
        self.worker.send(&None::<Order>)?;
        self.worker.receive()?.map_or(Ok(()), |_| Err(lied("it went on after the last round")))
    }
}

/// Each seat has a reading of each part, and there was a question for each reading.
fn is_whole(round: &Round, seats: usize, asked: usize) -> bool {
    (1..=asked / seats).contains(&round.parts.len())
        && round.parts.iter().all(|readings| readings.len() == seats)
}

fn adjourned(stop: Stop) -> Adjourned {
    match stop {
        Stop::Finding(finding) => Adjourned::Failed(finding.detail),
        Stop::Model(cause) => Adjourned::Unavailable(cause.0),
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
