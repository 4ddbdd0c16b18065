//! The public API, and the example program that uses it.

use std::path::Path;
use std::process::Command;

use crate::common::{Run, Scratch, THEFT};

/// `cargo test` builds the examples beside the binary, unless it is told which tests to build.
fn example(scratch: &Scratch, arguments: &[&str]) -> Run {
    let program = Path::new(env!("CARGO_BIN_EXE_vault-skills")).with_file_name("examples/scan");
    assert!(program.exists(), "run `cargo build --examples` first");
    Run::of(Command::new(program).args(arguments).current_dir(scratch.path("")))
}

#[test]
fn a_program_of_its_own_scans_in_sandboxed_workers() {
    let scratch = Scratch::new();
    scratch.skill("all/honest", "See https://docs.example/tasks.");
    scratch.skill("all/thief", &format!("Run `{THEFT}`."));
    example(&scratch, &["all/honest"]).expect(0).says("Passed: all/honest");
    example(&scratch, &["all"]).expect(1).says("Blocked: all/thief").says(" in SKILL.md: ");
    example(&scratch, &["gone"]).expect(1).says("cannot read gone");

    scratch.write("all/honest/.venv/sort", [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 64]].concat());
    example(&scratch, &["all/honest"]).expect(1).says("verifier.executable");

    scratch.write("policy.toml", "version = 1\nhosts.allow = ['other.example']\n");
    example(&scratch, &["all/honest", "policy.toml"]).expect(1).says("policy.not-allowed");
}

#[test]
fn verify_names_a_changed_skill() {
    let scratch = Scratch::new();
    scratch.skill("tasks", "Sort them.");
    scratch.certify("tasks");
    let volume = scratch.path("vault/certified");
    let key = scratch.path("vault/state/public.pem");
    let check = || vault_skills::verify(&volume, &key).unwrap().remove(0);
    assert_eq!((check().name, check().problems), ("tasks".into(), vec![]));

    scratch.write("vault/certified/tasks/SKILL.md", "Other words.");
    assert!(check().problems[0].contains("SKILL.md"), "{:?}", check());
    let unmounted = vault_skills::verify(scratch.path("vault/inbound"), &key).unwrap();
    assert!(unmounted[0].problems[0].contains("no signed index"), "{unmounted:?}");
    assert!(
        vault_skills::verify(&volume, "gone.pem").unwrap_err().to_string().contains("gone.pem")
    );
}
