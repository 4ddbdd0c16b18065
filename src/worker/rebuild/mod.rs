//! Content disarm and reconstruction: the original is parsed into an intent and discarded, and
//! the output is rendered from the intent alone.
//!
//! `intent.rs` holds a `Body` for each file. Markdown becomes a tree of blocks (`markdown/`) under
//! a canonical header (`header.rs`). Scripts (`script/`), images (`image/`) and data (`../formats/`)
//! are written again at once. Each rebuilder parses its own output and compares it with the
//! original, and a file that differs holds the skill. At the model level, `reword/` then has the
//! prose restated.

mod approved;
mod as_is;
mod block_yaml;
mod body;
mod code;
mod header;
mod image;
mod intent;
mod markdown;
mod prose;
mod reporter;
mod reword;
mod script;
mod seam;

pub use self::image::is_rebuilt_as_a_picture;
use self::intent::Intent;
pub use self::reporter::RebuildReporter;
use self::reword::Pages;
pub use self::reword::{Reword, exam};
use super::context::Context;
use super::formats::{Removed, too_deep};
use super::package::Package;
use crate::skill::{Finding, Rewording};

const LONE_CR: &str = "a lone carriage return in it could come to end a line";

/// Sends each rebuilt file to `reporter`. With a plan and a way to a model, prose is reworded.
pub fn rebuild(
    package: Package,
    context: &Context,
    reword: Option<Reword>,
    reporter: &mut RebuildReporter,
) -> Result<Rewording, Finding> {
    let reword = reword.map(|reword| (reword, Pages::of(&package)));
    let mut intent = Intent::parse(package, context, reporter);
    let counts = match reword {
        Some((reword, pages)) => {
            intent.each_prose(&pages, |file, prose| reword::check_language(file, prose, reporter));
            reword::reword(intent.paragraphs(&pages), reword, context.rules, reporter)?
        }
        None => Rewording::default(),
    };
    intent.render(reporter).map(|()| counts)
}

pub fn intent_as_json(package: Package, context: &Context) -> Result<String, Finding> {
    let intent = RebuildReporter::collect(|quiet| Intent::parse(package, context, quiet)).0;
    serde_json::to_string(&intent).map_err(|it| Finding::new(rule!("worker.failed")).because(it))
}

#[cfg(test)]
mod proofs;
#[cfg(test)]
mod tests;
