//! The model level: prose is rebuilt from its intent, by a model that is not trusted.
//!
//! A paragraph is cut into passages (`outline`), whose literals are masked (`passage`). The model
//! states each one's intent, and templates render that (`statement`). The result must pass the
//! fixed checks (`gate/`) and a second call (`task`). `queue` spends the time on what matters
//! most, `soup` finds what is not language at all, and `exam` tests the model as a judge.

pub mod exam;
mod fault;
mod gate;
mod grammar;
mod literals;
#[cfg(test)]
mod measure;
mod outline;
mod pages;
mod passage;
mod prompts;
mod queue;
mod soup;
mod statement;
mod task;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::outline::{MARK, OBJECT, Outline, push_words};
pub use self::pages::Pages;
use self::passage::Passage;
use self::queue::Urgency;
use self::task::{MAX_PASSAGE_BYTES, Task};
use super::prose::Prose;
use crate::skill::{Escaped, Finding, Gate, RewordPlan, Rewording};
use crate::worker::inspect::CompiledRules;
use crate::worker::rebuild::RebuildReporter;
use crate::worker::relay::Relay;

/// What the supervisor gives a rebuild at the model level.
pub struct Reword<'a> {
    pub plan: RewordPlan,
    /// The skill's findings above a note.
    pub found: &'a [Finding],
    pub relay: &'a mut dyn Relay,
}

/// One that the agent loads.
pub struct Paragraph<'a> {
    pub file: &'a str,
    pub is_always_loaded: bool,
    pub prose: &'a mut Prose,
}

/// Where a task's passage stands.
struct Place {
    paragraph: usize,
    range: Range<usize>,
    sentences: u32,
}

/// Holds the skill if `prose` has a run that is not natural language.
pub fn check_language(file: &str, prose: &Prose, reporter: &mut RebuildReporter) {
    let text = Outline::of(prose).text;
    if let Some(run) = soup::find(&text) {
        let quoted = text[run].replace([MARK, OBJECT], "…").replace('\n', " ");
        let held = Finding::new(rule!("rebuild.not-language")).in_file(file);
        reporter.finding(Finding { excerpt: held.clone().at(&quoted, 0..0).excerpt, ..held });
    }
}

/// Puts each accepted rewrite in its passage's place. A passage that holds the skill is kept, so
/// that the operator can still approve it.
pub fn reword(
    mut paragraphs: Vec<Paragraph>,
    Reword { plan, found, relay }: Reword,
    rules: &'static CompiledRules,
    reporter: &mut RebuildReporter,
) -> Result<Rewording, Finding> {
    let outlines: Vec<Outline> = paragraphs.iter().map(|it| Outline::of(it.prose)).collect();
    // The word gate follows the words of one sentence.
    let most = if plan.gate == Gate::Words { 1 } else { plan.batch };
    let (mut places, mut tasks) = (Vec::new(), Vec::new());
    for (paragraph, outline) in outlines.iter().enumerate() {
        for (range, sentences) in outline.passages(most, MAX_PASSAGE_BYTES) {
            tasks.push(Task::new(Passage::mask(outline, range.clone()), plan.gate, rules));
            places.push(Place { paragraph, range, sentences: sentences.try_into().unwrap_or(1) });
        }
    }
    let usual = |place: &Place| match paragraphs[place.paragraph].is_always_loaded {
        true => Urgency::AlwaysLoaded,
        false => Urgency::LoadedOnDemand,
    };
    let concerns = queue::concerns(&tasks, rules).into_iter().zip(&places);
    let urgencies: Vec<Urgency> = concerns.map(|(it, place)| it.unwrap_or(usual(place))).collect();
    let ending = queue::run(&mut tasks, &urgencies, plan.concurrency, relay)
        .map_err(|error| Finding::new(rule!("worker.failed")).because(error))?;

    let mut counts = Rewording::default();
    for (index, (task, place)) in tasks.iter().zip(&places).enumerate() {
        if task.accepted.is_some() {
            counts.reworded += place.sentences;
            continue;
        }
        counts.kept += place.sentences;
        if ending.out_of_time.contains(&index) {
            counts.out_of_time += place.sentences;
        } else if !task.passage.is_a_fragment() {
            counts.failed += place.sentences;
        }
        let file = paragraphs[place.paragraph].file;
        // Alone, a passage can raise what it does not in its place.
        let is_found = |raised: &&Finding| {
            found.iter().any(|it| it.rule == raised.rule && it.file == Escaped::new(file))
        };
        let raised =
            (urgencies[index] == Urgency::HasAFinding).then(|| task.original().above_a_note());
        let finding = raised.into_iter().flatten().find(is_found);
        let why = match finding {
            Some(finding) => format!("it raises {}", finding.rule),
            None if plan.strict && !task.passage.is_a_fragment() => "reword_strict is on".into(),
            None => continue,
        };
        reporter.finding(task.not_reworded(&why, finding).in_file(file));
    }
    if let Some(cause) = ending.refusal {
        reporter.finding(Finding::new(rule!("rebuild.not-reworded")).because(cause));
    } else if counts.came_to_nothing() {
        reporter.finding(Finding::new(rule!("rebuild.nothing-reworded")).because(counts));
    }

    let accepted =
        places.iter().zip(&tasks).filter_map(|(at, it)| Some((at, it.accepted.as_ref()?)));
    for rewrites in accepted.collect::<Vec<_>>().chunk_by(|a, b| a.0.paragraph == b.0.paragraph) {
        let paragraph = rewrites[0].0.paragraph;
        *paragraphs[paragraph].prose = splice(&outlines[paragraph], rewrites);
    }
    Ok(counts)
}

fn splice(outline: &Outline, rewrites: &[(&Place, &String)]) -> Prose {
    let mut prose = Prose::default();
    let mut done = 0;
    for (place, markdown) in rewrites {
        outline.copy(done..place.range.start, &mut prose);
        push_words(&mut prose, markdown);
        done = place.range.end;
    }
    outline.copy(done..outline.text.len(), &mut prose);
    prose
}
