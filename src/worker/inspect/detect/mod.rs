//! Detection by what is written: the rules' patterns, self-running parts, and capabilities.
//!
//! `scan.rs` runs each pattern over the normal forms of a document, on the lines that
//! `prefilter.rs` cannot rule out. `mention.rs` and `wording.rs` then tell a match that the skill
//! warns of from one that it orders. `carriers.rs` finds the files and keys that run by themselves,
//! and `capabilities.rs` lists the hosts, programs, variables and paths that the skill names.

mod capabilities;
mod carriers;

mod detector_phrases;
mod hosts;
mod markdown_carriers;
mod mention;
#[cfg(test)]
mod mention_tests;
mod pattern;
mod prefilter;
mod required_literals;
#[cfg(test)]
mod rules_self_test;
mod scan;
pub(super) mod sensitive_paths;

mod wording;

pub use self::mention::is_mention;
use self::prefilter::Prefilter;
pub use self::scan::CompiledRules;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

pub fn detect(package: &Package, reporter: &mut Reporter) {
    patterns(package, reporter);
    carriers::report(package, reporter);
    capabilities::report(package, reporter);
}

/// The rules that have patterns, alone.
pub fn patterns(package: &Package, reporter: &mut Reporter) {
    scan::scan(package, Prefilter::On, reporter);
}

/// The findings of `detect` for a skill of the given text files.
#[cfg(test)]
fn findings(files: &[(&str, &str)]) -> Vec<crate::skill::Finding> {
    let files: Vec<_> = files.iter().map(|&(path, text)| (path, text.as_bytes())).collect();
    findings_of(|reporter| detect(&Package::of(&files), reporter))
}

#[cfg(test)]
fn findings_of(stage: impl FnOnce(&mut Reporter)) -> Vec<crate::skill::Finding> {
    let finding = |event| match event {
        crate::sandbox::tasks::InspectEvent::Finding(finding) => Some(finding),
        _ => None,
    };
    Reporter::collect(stage).1.into_iter().filter_map(finding).collect()
}

/// Whether such a skill would be held or blocked.
#[cfg(test)]
fn stops(files: &[(&str, &str)]) -> bool {
    findings(files).iter().any(|finding| {
        crate::skill::Rules::builtin().severity_of(finding) >= crate::skill::Severity::High
    })
}
