//! Content disarm and reconstruction: the original is parsed into an intent and discarded, and
//! the output is rendered from the intent alone.

mod as_is;
mod block_yaml;
mod body;
mod data;
mod header;
mod image;
mod intent;
mod markdown;
mod prose;
mod reword;
mod script;
mod seam;
mod wanted;

use self::intent::Intent;
use super::package::Package;
use super::relay::Supervisor;
use super::reporter::Reporter;
use crate::sandbox::Event;
use crate::skill::{Carrier, Finding, Limits, RewordPlan};

const LONE_CR: &str = "a lone carriage return in it could come to end a line";

/// Told of each thing that is left out of one file, with its text.
type Removed<'a> = &'a mut dyn FnMut(Carrier, &str);

pub fn rebuild(
    package: Package,
    limits: &Limits,
    reword: Option<RewordPlan>,
    reporter: &mut Reporter,
) -> Result<(), Finding> {
    let mut intent = Intent::parse(package, limits, reporter);
    if let Some(plan) = reword {
        let counts = reword::reword(intent.paragraphs(), plan, &mut Supervisor, reporter)?;
        reporter.event(Event::Reworded(counts));
    }
    intent.render(reporter)
}

pub fn show_intent(
    package: Package,
    limits: &Limits,
    reporter: &mut Reporter,
) -> Result<(), Finding> {
    let intent = Reporter::collect(|quiet| Intent::parse(package, limits, quiet)).0;
    let json = serde_json::to_string(&intent);
    reporter.event(Event::Intent(json.map_err(|it| Finding::new("worker.failed").because(it))?));
    Ok(())
}

fn too_deep(nesting: usize) -> String {
    Finding::limit("nesting", nesting).detail.to_string()
}

#[cfg(test)]
mod proofs;
#[cfg(test)]
mod tests;
