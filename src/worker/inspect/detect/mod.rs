//! Detection: the pattern scan, the injection check, carriers and capabilities.
//! `docs/rules.md` describes the rules that drive it.

mod capabilities;
mod carriers;
mod code;
pub(super) mod fold;
mod hosts;
mod markdown_carriers;
pub(super) mod mention;
#[cfg(test)]
mod mention_tests;
mod need;
mod pattern;
mod prefilter;
#[cfg(test)]
mod rules_self_test;
mod scan;
pub(super) mod sensitive_paths;
mod specimens;
pub(super) mod view;
mod wording;

pub use self::mention::Mentions;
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
