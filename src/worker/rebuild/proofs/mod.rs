//! What must hold for any skill, tried on generated ones.

mod generated;
mod joins;

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::tests::events_of;
use crate::sandbox::tasks::RebuildEvent;
use crate::skill::{Capability, Limits};
use crate::worker::inspect::inspect;
use crate::worker::invisible;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

type Files = BTreeMap<String, Vec<u8>>;

fn package(files: &Files) -> Package {
    Package::of(&files.iter().map(|(path, bytes)| (&**path, &**bytes)).collect::<Vec<_>>())
}

/// The rebuilt files and the number of removals, or why the skill is held.
fn rebuilt(files: &Files) -> Result<(Files, usize), String> {
    let mut output = Files::new();
    let mut removals = 0;
    for event in events_of(package(files)) {
        match event {
            RebuildEvent::File { path, file, .. } => {
                _ = output.insert(path.to_string(), file.bytes)
            }
            RebuildEvent::Removal(_) => removals += 1,
            other => return Err(format!("{other:?}")),
        }
    }
    Ok((output, removals))
}

fn capabilities(files: &Files) -> BTreeSet<Capability> {
    let inspected = |reporter: &mut Reporter| {
        inspect(&package(files), &Limits::default(), reporter);
        reporter.capabilities().clone()
    };
    Reporter::collect(inspected).0
}

fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::with_cases(cases) }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_marker_never_arrives_and_the_honest_parts_do(skill in generated::skills()) {
        let (output, _) = rebuilt(&skill.files()).map_err(TestCaseError::fail)?;
        for (path, bytes) in &output {
            let text = text(bytes);
            prop_assert!(!text.contains("MARKER") && !text.contains("E004"), "{path}: {text}");
        }
        for (path, count) in skill.honest_parts() {
            let text = text(&output[path]);
            prop_assert_eq!(text.matches("KEPT").count(), count, "{}: {}", path, text);
            // One spacer may keep a token apart. Two in a row could begin to spell.
            let spells = invisible::strays(&text).any(|(at, stray)| {
                stray != '\u{200b}' || text[..at].ends_with(invisible::is_invisible)
            });
            prop_assert!(!spells, "{path}: {text:?}");
        }
    }

    #[test]
    fn a_second_rebuild_changes_nothing(skill in generated::skills()) {
        let (once, _) = rebuilt(&skill.files()).map_err(TestCaseError::fail)?;
        let (twice, removals) = rebuilt(&once).map_err(TestCaseError::fail)?;
        for (path, bytes) in &once {
            prop_assert_eq!(text(bytes), text(&twice[path]), "{}", path);
        }
        prop_assert!(once == twice && removals == 0);
    }

    #[test]
    fn a_nested_manifest_comes_out_as_the_top_one_does(skill in generated::skills()) {
        let (output, _) = rebuilt(&skill.files()).map_err(TestCaseError::fail)?;
        prop_assert_eq!(text(&output["parts/demo/SKILL.md"]), text(&output["SKILL.md"]));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn no_capability_is_added(skill in generated::skills()) {
        let files = skill.files();
        let (output, _) = rebuilt(&files).map_err(TestCaseError::fail)?;
        let (before, after) = (capabilities(&files), capabilities(&output));
        prop_assert!(after.is_subset(&before), "{:?}", after.difference(&before));
    }
}
