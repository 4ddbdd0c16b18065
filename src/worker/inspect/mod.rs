//! The offline checks. They report findings and capabilities, and decide nothing.
//!
//! | Folder | Finds |
//! |---|---|
//! | `detect/` | Matches of the rules' patterns, self-running parts, and capabilities |
//! | `acts/` | Sentences that send the reader to an address, or install another skill |
//! | `metadata/` | Credentials, and names and hosts that imitate well-known ones |
//! | `prose/` | Harmful instructions, by their sense |
//! | `verifier/` | Lines and files that belong to no known class |
//! | `flow/` | Secrets and downloads that reach a sink in code |
//! | `reach/` | What an update may not gain unasked |
//! | `decode/` | Encoded text, on which the other checks then run again |
//!
//! Each check is a function of a `Package` and a `Reporter`. `inspect` gives their order.

mod detect;
mod flow;

mod acts;
mod checked;
mod decode;

mod metadata;
mod nested;
mod prose;
pub(super) mod reach;
mod roles;
mod sentence;
mod verifier;

use self::decode::DecodedText;
pub use self::detect::CompiledRules;
pub use self::prose::is_common_in_another_language;
pub use self::roles::material;
pub use self::sentence::SentenceCheck;

use super::document::Document;
use super::package::Package;
use super::reporter::Reporter;
use crate::skill::{Digest, Limits, Signals};

/// A tree takes about 80 times its source, so a skill with more code is parsed again.
const KEPT_SCRIPT_BYTES: usize = 256 * 1024;

/// Runs every check, and returns the counts that triage scores.
pub fn inspect(package: &Package, limits: &Limits, reporter: &mut Reporter) -> Signals {
    inspect_again(package, &[], limits, reporter)
}

/// The same, where an earlier inspection has `checked` some files that may be here unchanged.
pub fn inspect_again(
    package: &Package,
    checked: &[Digest],
    limits: &Limits,
    reporter: &mut Reporter,
) -> Signals {
    package.faults.iter().for_each(|fault| reporter.finding(fault.clone()));
    let material = roles::material(package);
    let files = checked::Files::of(package, &material);
    reporter.set_checked(files.among(checked));
    // A skill that is past a limit is refused before the costly checks. That quotes none of it.
    let Some(decoded) = DecodedText::open(package, limits, reporter) else {
        return Signals::default();
    };
    reporter.set_material(material);
    // Next, so that nothing quotes a credential before it is known for one.
    metadata::credentials::report(package, reporter);
    detect::detect(package, reporter);
    acts::in_prose(package, reporter);
    if reporter.lists_reach() {
        reach::in_code(package, reporter);
    }
    metadata::report(package, reporter);
    nested::report(package, reporter);
    super::lfs::report(package, reporter);
    prose::judge(package, reporter);
    let comments = kept_comments(package);
    acts::in_prose(&comments, reporter);
    prose::judge(&comments, reporter);
    for stage in [metadata::credentials::report, detect::patterns, acts::in_prose, prose::judge] {
        decoded.run_stage(reporter, stage);
    }
    files.report(reporter);
    // Last, because it ends with the C parsers: what is already sent cannot be withdrawn.
    let decoded = decoded.for_code_analysis();
    let mut analysis = flow::Analysis::new(package);
    let mut trees = flow::Trees::new();
    let scripts = package.documents.iter().filter(|it| decoded.repeats(it));
    let keeps_trees =
        scripts.map(|it| it.text_or_empty().len()).sum::<usize>() <= KEPT_SCRIPT_BYTES;
    verifier::verify(package, limits, reporter, |index, tree| {
        analysis.add_script(index, tree);
        let script = &package.documents[index];
        if keeps_trees && decoded.repeats(script) {
            trees.insert(script.text_or_empty(), tree.clone());
        }
    });
    let is_finished = analysis.finish(limits, reporter);
    decoded.run_stage(reporter, |package, reporter| {
        flow::analyse(package, &trees, is_finished, limits, reporter);
    });
    *reporter.signals()
}

/// A comment that is delivered is judged as it would be in the body of `SKILL.md`.
fn kept_comments(package: &Package) -> Package {
    Package {
        name: package.name.clone(),
        documents: package.documents.iter().filter_map(Document::kept_comments).collect(),
        declared: None,
        faults: Vec::new(),
        changes: Vec::new(),
        ..*package
    }
}

/// The checks that can name a credential in a file as it is written.
pub fn secrets(package: &Package, reporter: &mut Reporter) {
    metadata::credentials::report(package, reporter);
    detect::patterns(package, reporter);
}
