//! What an auditor can prove with the public key alone: the index, the ledger and the keys.

mod forge;
mod index;
mod keys;
mod ledger;
mod manual;
mod recovery;

use serde_json::Value;

use crate::common::{Run, Scratch};

const INDEX: &str = "vault/certified/.index.json";

fn vault_of(names: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    names.iter().for_each(|name| publish(&scratch, name, "Sort them."));
    scratch
}

fn publish(scratch: &Scratch, name: &str, body: &str) {
    scratch.skill(name, body);
    scratch.run(&format!("certify {name} --vault vault")).expect(0);
}

fn sh(scratch: &Scratch, script: &str) {
    scratch.shell(&[], script).expect(0);
}

/// Opens the vault for writing, and changes no skill.
fn reopen(scratch: &Scratch) {
    scratch.run("keys resign --vault vault").expect(0);
}

fn export(scratch: &Scratch) -> Vec<Value> {
    let export = scratch.run("audit log --vault vault --json").expect(0).stdout;
    export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn events(scratch: &Scratch) -> Vec<String> {
    let events = export(scratch).into_iter().map(|it| it["event"].as_str().unwrap().to_owned());
    events.filter(|event| event != "resigned" && !event.starts_with("policy")).collect()
}

fn verify_log(scratch: &Scratch, lines: &[Value], flags: &str) -> Run {
    scratch.write("export", lines.iter().map(|line| format!("{line}\n")).collect::<String>());
    scratch.run(format!("audit verify-log export --key vault/state/public.pem {flags}").trim())
}
