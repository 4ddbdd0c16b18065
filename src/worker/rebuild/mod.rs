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
mod reporter;
mod reword;
mod script;
mod seam;
mod wanted;

use self::intent::Intent;
pub use self::reporter::RebuildReporter;
use super::context::Context;
use super::package::Package;
use super::relay::Relay;
use crate::skill::{Carrier, Finding, RewordPlan, Rewording};

const LONE_CR: &str = "a lone carriage return in it could come to end a line";

/// Told of each thing that is left out of one file, with its text.
type Removed<'a> = &'a mut dyn FnMut(Carrier, &str);

/// Sends each rebuilt file to `reporter`. With a plan and a way to a model, prose is reworded.
pub fn rebuild(
    package: Package,
    context: &Context,
    reword: Option<(RewordPlan, &mut dyn Relay)>,
    reporter: &mut RebuildReporter,
) -> Result<Rewording, Finding> {
    let mut intent = Intent::parse(package, context, reporter);
    let counts = match reword {
        Some((plan, relay)) => {
            reword::reword(intent.paragraphs(), plan, context.rules, relay, reporter)?
        }
        None => Rewording::default(),
    };
    intent.render(reporter).map(|()| counts)
}

pub fn intent_as_json(package: Package, context: &Context) -> Result<String, Finding> {
    let intent = RebuildReporter::collect(|quiet| Intent::parse(package, context, quiet)).0;
    serde_json::to_string(&intent).map_err(|it| Finding::new(rule!("worker.failed")).because(it))
}

fn too_deep(nesting: usize) -> String {
    Finding::limit("nesting", nesting).detail.to_string()
}

#[cfg(test)]
mod proofs;
#[cfg(test)]
mod tests;
