//! The Agent Skills reference validator passes a rebuild wherever it passed the original.

use std::process::Command;

use crate::common::{Run, Scratch};

/// What follows the name in frontmatter that the validator accepts.
const VALID: &[&str] = &[
    "description: Sorts notes.",
    "description: 'Use when: \"asked\" # or told'",
    "description: >\n  Sorts\n  notes.\n\n  By date.",
    "description: \"- a\\tb \\u002d-- c\"",
    "description: 2024",
    "description: Avoids `#REF!` in 表格.\nlicense: MIT\ncompatibility: Needs jq",
    "description: a\nallowed-tools:\n- Read\n- Bash(jq:*)",
    "description: a\nmetadata:\n  version: 1.10\n  draft: no\n  note: one two three four",
    "description: a\nmetadata: '{\"openclaw\": {\"os\": [], \"install\": [{\"kind\": \"brew\"}]}}'",
];
/// The same for frontmatter that agents load and the validator refuses.
const MENDED: &[&str] = &[
    "description: Use when: asked",
    "description: a\nhouse-rule: none",
    "description: a\nmetadata: {openclaw: {requires: {bins: [jq], env: []}}}",
];

#[test]
#[ignore = "needs skills-ref: make test-tools"]
fn a_rebuild_is_valid_wherever_its_original_was() {
    let scratch = Scratch::new();
    for (index, keys) in VALID.iter().chain(MENDED).enumerate() {
        let name = format!("notés-{index}");
        let manifest = format!("---\nname: {name}\n{keys}\n---\nSort them.\n");
        scratch.write(&format!("all/{name}/SKILL.md"), manifest);
    }
    let mut check = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/check-rebuilds"));
    check.arg(env!("CARGO_BIN_EXE_vault-skills")).arg(scratch.path("all"));
    Run::of(&mut check)
        .expect(0)
        .says(&format!("valid before: {}\n", VALID.len()))
        .says(&format!("valid after: {}\n", VALID.len() + MENDED.len()));
}
