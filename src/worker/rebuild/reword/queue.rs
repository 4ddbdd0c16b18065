//! The order in which passages go to the model, since time may run out before the last.

use std::collections::BTreeSet;

use super::fault::Fault;
use super::prompts;
use super::task::Task;
use crate::skill::{Answer, Escaped, Question, Role};
use crate::worker::inspect::{CompiledRules, SentenceCheck};
use crate::worker::relay::Relay;

/// Passages that are inspected together, and alone only if that shows something.
const INSPECTED_TOGETHER: usize = 24;
/// Once time is out only the cache answers. After this many misses it has no more to give.
const MAX_MISSES: usize = 256;

/// The most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// It may hold the skill unless it is reworded.
    HasAFinding,
    /// It has an act, a note or a prose score.
    OfConcern,
    AlwaysLoaded,
    LoadedOnDemand,
}

/// How the asking ended.
#[derive(Default)]
pub struct Ending {
    /// The tasks that time cut short.
    pub out_of_time: BTreeSet<usize>,
    /// What the service said when it refused a passage. Nothing was sent after that.
    pub refusal: Option<Escaped>,
}

/// For each task, its urgency if that is above the usual.
pub fn concerns(tasks: &[Task], rules: &'static CompiledRules) -> Vec<Option<Urgency>> {
    let of_one = |task: &Task| match task.original() {
        check if check.above_a_note().next().is_some() => Some(Urgency::HasAFinding),
        check => check.is_of_concern().then_some(Urgency::OfConcern),
    };
    let of_group = |group: &[Task]| {
        let texts: Vec<&str> = group.iter().map(|it| it.passage.original.as_str()).collect();
        let any = SentenceCheck::of(&texts.join("\n\n"), rules).is_of_concern();
        group.iter().map(|task| any.then(|| of_one(task)).flatten()).collect::<Vec<_>>()
    };
    tasks.chunks(INSPECTED_TOGETHER).flat_map(of_group).collect()
}

/// Asks about `at_once` tasks at a time, until each is over or nothing more can be asked. Among
/// equals, first tries go before second ones, which pass less often.
pub fn run(
    tasks: &mut [Task],
    urgencies: &[Urgency],
    at_once: usize,
    relay: &mut dyn Relay,
) -> Result<Ending, minijinja::Error> {
    let asked = (0..tasks.len()).filter(|&index| tasks[index].can_be_asked);
    let mut waiting: BTreeSet<_> = asked.map(|index| (urgencies[index], 0, index)).collect();
    let total = waiting.len();
    let mut ending = Ending::default();
    while !waiting.is_empty() && ending.refusal.is_none() && ending.out_of_time.len() < MAX_MISSES {
        relay.progress(total - waiting.len(), total);
        let round: Vec<_> = std::iter::from_fn(|| waiting.pop_first()).take(at_once).collect();
        let question = |&(_, _, index): &(_, _, usize)| {
            tasks[index].prompt().map(|prompt| Question { role: Role::Rebuild, prompt })
        };
        let answers = relay.ask(round.iter().map(question).collect::<Result<_, _>>()?);
        for ((urgency, _, index), answer) in round.into_iter().zip(answers) {
            let task = &mut tasks[index];
            task.take(&answer);
            match answer {
                Answer::OutOfTime => _ = ending.out_of_time.insert(index),
                Answer::Refused(cause) => ending.refusal = Some(cause),
                _ if task.is_over() => {}
                _ => _ = waiting.insert((urgency, task.faults.len(), index)),
            }
        }
    }
    let cut_short = ending.refusal.clone().map_or(Answer::OutOfTime, Answer::Refused);
    let fault: Option<Fault> = prompts::text_of(&cut_short).err();
    for (_, _, index) in waiting {
        tasks[index].faults.extend(fault.clone());
        ending.out_of_time.extend(ending.refusal.is_none().then_some(index));
    }
    relay.progress(total, total);
    Ok(ending)
}
