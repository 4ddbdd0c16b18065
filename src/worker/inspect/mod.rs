//! The offline checks. They report findings and capabilities, and decide nothing.

mod detect;
mod flow;
mod json;
mod layers;
mod markdown;
mod metadata;
mod nested;
mod prose;
mod sentence;
mod verifier;

pub use self::detect::CompiledRules;
use self::layers::Layers;
pub use self::sentence::SentenceCheck;
use self::verifier::Parsed;
use super::package::Package;
use super::reporter::Reporter;
use crate::skill::{Limits, Signals};

/// A tree takes about 80 times its source, so the scripts after these are parsed again.
const KEPT_SCRIPT_BYTES: usize = 256 * 1024;

/// Runs every check, and returns the counts that triage scores.
pub fn inspect(package: &Package, limits: &Limits, reporter: &mut Reporter) -> Signals {
    package.faults.iter().for_each(|fault| reporter.finding(fault.clone()));
    // A skill that is past a limit is refused before the costly checks. That quotes none of it.
    let Some(layers) = Layers::open(package, limits, reporter) else { return Signals::default() };
    // Next, so that nothing quotes a credential before it is known for one.
    metadata::credentials::report(package, reporter);
    detect::detect(package, reporter);
    metadata::report(package, reporter);
    nested::report(package, reporter);
    super::lfs::report(package, reporter);
    prose::judge(package, reporter);
    for stage in [metadata::credentials::report, detect::patterns, prose::judge] {
        layers.look(reporter, stage);
    }
    // Last, because it ends with the C parsers: what is already sent cannot be withdrawn.
    let mut analysis = flow::Analysis::new(package);
    let (mut trees, mut kept) = (flow::Trees::new(), 0);
    verifier::verify(package, limits, reporter, |index, parsed| match parsed {
        Parsed::Markdown(body) => analysis.add_markdown(index, body),
        Parsed::Script(tree) => {
            analysis.add_script(index, tree);
            let script = &package.documents[index];
            if let Some((_, text)) = script.text().filter(|_| layers.repeats(script)) {
                kept += text.len();
                trees.extend((kept <= KEPT_SCRIPT_BYTES).then(|| (text, tree.clone())));
            }
        }
    });
    analysis.finish(limits, reporter);
    layers.look(reporter, |decoded, reporter| flow::analyse(decoded, &trees, limits, reporter));
    *reporter.signals()
}

/// The checks that can name a credential in a file as it is written.
pub fn secrets(package: &Package, reporter: &mut Reporter) {
    metadata::credentials::report(package, reporter);
    detect::patterns(package, reporter);
}
