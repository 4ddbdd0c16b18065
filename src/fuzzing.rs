//! What the crate in `fuzz/` runs. It exists only in that build and in tests.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::{firewall, fuzzing_of_content as content, scanner};

/// One parser under test.
pub struct Target {
    /// Of its binary, and of its folder in `fuzz/corpus/`.
    pub name: &'static str,
    /// Panics if the input breaks an invariant. Says whether the parser accepted it.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from, made of the project's own files.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Archives, links and collections.
pub const INTAKE: Target = Target {
    name: "intake",
    run: content::intake::run,
    seeds: || content::intake::seeds(&files(&["examples", "tests/samples"])),
};

/// The top of a `SKILL.md`, in any encoding.
pub const FRONTMATTER: Target = Target {
    name: "frontmatter",
    run: content::frontmatter::run,
    seeds: || content::frontmatter::seeds(&files(&["examples", "tests/samples"])),
};

/// Every offline check, on one file of any format.
pub const INSPECT: Target = Target {
    name: "inspect",
    run: content::inspect::run,
    seeds: || content::inspect::seeds(&files(&["examples", "fuzz/seeds"])),
};

/// The rebuild of one file of any format.
pub const REBUILD: Target = Target {
    name: "rebuild",
    run: content::rebuild::run,
    seeds: || content::rebuild::seeds(&files(&["examples", "adr", "policy", "fuzz/seeds"])),
};

/// What a worker tells the supervisor.
pub const REPLY: Target = Target {
    name: "reply",
    run: scanner::fuzzing::run,
    seeds: || {
        let samples = files(&["examples"]);
        scanner::fuzzing::seeds(&content::inspections(&samples), &content::rebuilds(&samples))
    },
};

/// Certificates, indexes, checkpoints and exports of the ledger.
pub const CERTIFICATE: Target = Target {
    name: "certificate",
    run: firewall::fuzzing::run,
    seeds: || {
        firewall::fuzzing::seeds(&files(&["tests/samples/v2", "tests/samples/release-0.1.0"]))
    },
};

/// A fuzzer learns little from a long input.
const MAX_SEED_BYTES: usize = 8 * 1024;

/// The path and content of each small file below these folders of the project.
fn files(folders: &[&str]) -> Vec<(String, Vec<u8>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let below = |folder| WalkDir::new(root.join(folder)).sort_by_file_name();
    let found = folders.iter().flat_map(below).map(|entry| entry.unwrap().path().to_owned());
    let read = found.filter(|path| path.is_file()).map(|path| {
        (path.strip_prefix(root).unwrap().display().to_string(), fs::read(&path).unwrap())
    });
    read.filter(|(_, bytes)| bytes.len() <= MAX_SEED_BYTES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_target_holds_on_its_seeds_and_on_their_halves() {
        for Target { name, run, seeds } in
            [INTAKE, FRONTMATTER, INSPECT, REBUILD, REPLY, CERTIFICATE]
        {
            let seeds = seeds();
            let accepted = seeds.iter().filter(|seed| run(seed)).count();
            // Otherwise the fuzzer would start outside the parser, and test only its first check.
            assert!(accepted * 2 > seeds.len(), "{name} accepts {accepted} of {}", seeds.len());
            seeds.iter().for_each(|seed| _ = run(&seed[..seed.len() / 2]));
            assert!(!run(b""), "{name}");
        }
    }
}
