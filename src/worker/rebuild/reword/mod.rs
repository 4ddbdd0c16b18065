//! The model level: prose is re-expressed one sentence at a time, by a model that is not trusted.

mod batch;
mod fault;
mod literals;
mod meaning;
mod outline;
mod retry_loop;
mod sentence;
mod task;
#[cfg(test)]
mod tests;
mod vocabulary;

use self::outline::Outline;
use self::retry_loop::RetryLoop;
use self::sentence::Sentence;
use super::prose::Prose;
use crate::skill::{Finding, RewordPlan, Rewording};
use crate::worker::inspect::CompiledRules;
use crate::worker::rebuild::RebuildReporter;
use crate::worker::relay::Relay;

/// Has the model re-express each passage in place.
pub fn reword(
    passages: Vec<&mut Prose>,
    plan: RewordPlan,
    rules: &'static CompiledRules,
    relay: &mut dyn Relay,
    reporter: &mut RebuildReporter,
) -> Result<Rewording, Finding> {
    let outlines: Vec<Outline> = passages.iter().map(|passage| Outline::of(passage)).collect();
    let ranges: Vec<_> = outlines.iter().map(Outline::sentences).collect();
    let sentences = outlines.iter().zip(&ranges).flat_map(|(outline, ranges)| {
        ranges.iter().map(|range| Sentence::mask(outline, range.clone()))
    });
    let total = ranges.iter().map(Vec::len).sum();
    let mut rewrites = RetryLoop::new(plan, rules, total, relay, reporter).reword(sentences)?;

    let mut counts = Rewording::default();
    let mut place = 0;
    for ((passage, outline), ranges) in passages.into_iter().zip(&outlines).zip(&ranges) {
        let mut rebuilt = Prose::default();
        let mut done = 0;
        for range in ranges {
            let rewrite = rewrites.remove(&place);
            place += 1;
            let Some(rewrite) = rewrite else {
                counts.kept += 1;
                continue;
            };
            counts.reworded += 1;
            outline.copy(done..range.start, &mut rebuilt);
            rebuilt.0.extend(rewrite.0);
            done = range.end;
        }
        if done > 0 {
            outline.copy(done..outline.text.len(), &mut rebuilt);
            *passage = rebuilt;
        }
    }
    Ok(counts)
}
