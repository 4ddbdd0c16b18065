//! The policy's `[signatures]` table. Real signatures are tested in `tests/outside/tools/publishers.rs`.

use crate::common::{Scratch, manifest};

fn with_policy(table: &str) -> Scratch {
    let scratch = Scratch::new();
    let key = rcgen::KeyPair::generate().unwrap();
    scratch.write("maker.pub", key.public_key_pem());
    scratch.write("maker.key", key.serialize_pem());
    scratch.write("cut.pub", "-----BEGIN PUBLIC KEY-----\nAAAA\n-----END PUBLIC KEY-----\n");
    scratch.write("policy.toml", format!("version = 1\n[signatures]\n{table}\n"));
    scratch.skill("tasks", "Sort them.");
    scratch
}

const SCAN: &str = "scan tasks --strict --policy policy.toml";

#[test]
fn an_unsigned_skill_is_held_only_where_a_signature_is_required() {
    with_policy("publishers.maker = 'maker.pub'").run(SCAN).expect(0);
    let scratch = with_policy("require = true\npublishers.maker = 'maker.pub'");
    scratch.run(SCAN).expect(1).says("signature.required");
    for (bundle, cause) in [("{", "not JSON"), ("[1]", "not a Sigstore bundle")] {
        scratch.write("tasks/skill.oms.sig", bundle);
        scratch.run(&format!("{SCAN} --verbose")).expect(1).says("signature.required").says(cause);
    }
}

#[test]
fn the_files_between_skills_need_no_signature_and_are_still_checked() {
    let scan = "scan set --policy policy.toml";
    let scratch = with_policy("publishers.maker = 'maker.pub'");
    scratch.write("set/tasks/SKILL.md", manifest("tasks", "Sort them."));
    scratch.write("set/README.md", "Skills for lists.\n");
    scratch.run(scan).expect(0);

    scratch.write("set/setup", [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 64]].concat());
    scratch.run(scan).expect(1).says("verifier.executable");

    let scratch = with_policy("require = true\npublishers.maker = 'maker.pub'");
    scratch.write("set/tasks/SKILL.md", manifest("tasks", "Sort them."));
    scratch.write("set/README.md", "Skills for lists.\n");
    scratch.run(scan).expect(1).says("signature.required");
}

#[test]
fn a_table_that_cannot_work_is_refused_with_its_cause() {
    for (table, cause) in [
        ("require = true", "require needs a publisher"),
        ("publishers.maker = 'gone.pub'", "gone.pub"),
        ("publishers.maker = 'maker.key'", "only public keys and certificates"),
        ("publishers.maker = 'policy.toml'", "no PEM public key"),
        ("publishers.maker = 'cut.pub'", "damaged"),
        ("publishers.'a b' = 'maker.pub'", "no spaces"),
        ("trusted = []", "unknown field"),
    ] {
        with_policy(table).run(SCAN).expect(2).says(cause);
    }
}
