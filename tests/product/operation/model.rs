//! Random operations against a simple model of what must be in service.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;
use crate::common::daemon::Daemon;

const NAMES: [&str; 2] = ["notes", "tasks"];

/// Each drop has a number, which is in its text.
#[derive(Default)]
struct Model {
    drops: u32,
    serving: BTreeMap<&'static str, u32>,
    /// Names that stay out.
    removed: BTreeSet<&'static str>,
    /// Names that are out, and whose next drop may or may not be held: it must just not be lost.
    uncertain: BTreeSet<&'static str>,
    pending: Vec<(&'static str, u32)>,
    approved: Vec<(&'static str, u32)>,
    rejected: BTreeSet<u32>,
    /// What a rollback must be able to reach: each version's drop, by name and number.
    versions: BTreeMap<(&'static str, u64), u32>,
    /// The first drop that is sure to have its original.
    versions_from: u32,
    revoked_keys: BTreeSet<String>,
    has_a_backup: bool,
}

type Operation = fn(&mut Trial);

struct Trial {
    scratch: Scratch,
    random: TestRng,
    model: Model,
}

impl Trial {
    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn name(&mut self) -> &'static str {
        NAMES[self.below(NAMES.len())]
    }

    fn case(&self, drop: u32) -> String {
        let from_file = self
            .scratch
            .sh(&format!("grep -l '\"source\": \"drop-{drop}\"' vault/quarantine/*.json"));
        from_file.trim().trim_start_matches("vault/quarantine/").trim_end_matches(".json").into()
    }

    fn in_service(&self, name: &str) -> Option<u32> {
        let body = self.scratch.body(name);
        Some(body.strip_prefix("Take list ")?.split('.').next()?.parse().unwrap())
    }

    fn serve(&mut self, name: &'static str, drop: u32) {
        self.model.serving.insert(name, drop);
        self.model.removed.remove(name);
        self.model.uncertain.remove(name);
    }

    /// A few drops, and a daemon that is killed once before another finishes them.
    fn drop_some(&mut self) {
        let mut dropped = Vec::new();
        for _ in 0..=self.below(3) {
            self.model.drops += 1;
            let (name, drop, is_risky) = (self.name(), self.model.drops, self.below(3) == 0);
            let body = format!("Take list {drop}. {}", if is_risky { INSTALLER } else { "" });
            self.scratch.deliver(&format!("drop-{drop}"), name, &body);
            dropped.push((name, drop, is_risky));
        }
        let pause = Duration::from_millis(self.below(400) as u64);
        let daemon = Daemon::start(&self.scratch, "--settle-ms 0");
        std::thread::sleep(pause);
        drop(daemon);
        let daemon = Daemon::start(&self.scratch, "--settle-ms 0");
        daemon.until_inbound_is(&[]);
        drop(daemon);

        let held = self.scratch.events("held");
        for (name, drop, is_risky) in dropped {
            let was_held = held.iter().any(|it| it["source"] == format!("drop-{drop}"));
            let is_barred = self.model.removed.contains(name)
                || self.model.uncertain.contains(name) && was_held;
            if is_risky || is_barred {
                self.model.pending.push((name, drop))
            } else {
                self.serve(name, drop)
            }
        }
    }

    fn approve(&mut self) {
        let Some((name, drop)) = self.model.pending.pop() else { return };
        let approve = format!("quarantine approve {} --reason ours", self.case(drop));
        // What has changed since it was held may need an approval of its own.
        if self.scratch.on_vault(&approve).code != 0 {
            self.scratch.on_vault(&approve).expect(0);
        }
        self.model.approved.push((name, drop));
        self.serve(name, drop);
    }

    fn reject(&mut self) {
        let cases =
            if self.below(3) == 0 { &mut self.model.pending } else { &mut self.model.approved };
        let Some((name, drop)) = cases.pop() else { return };
        self.scratch.on_vault(&format!("quarantine reject {}", self.case(drop))).expect(0);
        self.model.rejected.insert(drop);
        if self.model.serving.get(name) == Some(&drop) {
            self.model.serving.remove(name);
            // If an earlier version was removed, that counts again.
            self.model.uncertain.insert(name);
        }
    }

    fn remove(&mut self) {
        let name = self.name();
        if self.model.serving.remove(name).is_some() {
            self.scratch.on_vault(&format!("skills remove {name}")).expect(0);
            self.model.removed.insert(name);
        }
    }

    fn roll_back(&mut self) {
        let mut earlier = Vec::from_iter(self.model.versions.clone());
        earlier.retain(|((name, _), drop)| self.model.serving.get(name) != Some(drop));
        if !earlier.is_empty() {
            let ((name, number), drop) = earlier[self.below(earlier.len())];
            let is_rejected = self.model.rejected.contains(&drop);
            self.scratch
                .on_vault(&format!("skills rollback {name} --to {number}"))
                .expect(is_rejected.into());
            if !is_rejected {
                self.serve(name, drop);
            }
        }
    }

    fn change_key(&mut self) {
        if self.below(2) == 0 {
            self.scratch.on_vault("keys rotate").expect(0);
        } else {
            let id =
                self.scratch.on_vault("keys show").stdout.lines().last().unwrap()[..64].to_owned();
            self.scratch.on_vault(&format!("keys revoke {id} --reason stolen")).expect(0);
            self.model.revoked_keys.insert(id);
        }
    }

    fn back_up(&mut self) {
        self.scratch
            .sh("vault-skills backup backup --vault vault; rm -rf old; cp -a vault/state old");
        self.model.has_a_backup = true;
    }

    fn restore(&mut self) {
        if !self.model.has_a_backup {
            return self.back_up();
        }
        let (script, loses_state) = [
            ("vault-skills restore backup", false),
            ("rm -r vault/certified; vault-skills restore backup", false),
            ("rm -r vault/state; vault-skills restore backup", true),
            ("cp old/ledger.sqlite vault/state; vault-skills recover", true),
            ("rm -r vault/state; cp -a old vault/state; vault-skills recover", true),
        ][self.below(5)];
        println!("{script}");
        // A backup from before the key was lost needs the key that a verifier has.
        let again = format!("{} --vault vault", script.rsplit("; ").next().unwrap());
        self.scratch.sh(&format!("cp vault/state/public.pem latest.pem
            {script} --vault vault 2>said || {{ grep -q 'latest public key' said; VAULT_SKILLS_PUBLIC_KEY_FILE=$PWD/latest.pem {again}; }}"));
        if loses_state {
            let out = NAMES.into_iter().filter(|name| !self.model.serving.contains_key(name));
            self.model.uncertain.extend(out);
            self.model.removed.clear();
            self.model.versions.clear();
            self.model.versions_from = self.model.drops + 1;
        }
    }

    fn check(&mut self) {
        self.scratch.audit().expect(0);
        let keys = self.scratch.on_vault("keys show").stdout;
        for id in &self.model.revoked_keys {
            assert!(keys.contains(&format!("{id}  revoked")), "{keys}");
        }
        for name in NAMES {
            let drop = self.model.serving.get(name).copied();
            assert_eq!(self.in_service(name), drop, "{name}");
            if let Some(drop) = drop.filter(|&drop| drop >= self.model.versions_from) {
                let history =
                    self.scratch.on_vault(&format!("skills history {name} --json")).json();
                let mut versions = history["versions"].as_array().unwrap().iter();
                let number = &versions.find(|it| it["state"] == "in-service").unwrap()["number"];
                self.model.versions.insert((name, number.as_u64().unwrap()), drop);
            }
        }
    }
}

fn operate(seed: u8, steps: usize) {
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut trial = Trial { scratch: Scratch::new(), random, model: Model::default() };
    let operations: [(&str, Operation); 11] = [
        ("drop", Trial::drop_some),
        ("drop", Trial::drop_some),
        ("approve", Trial::approve),
        ("approve", Trial::approve),
        ("reject", Trial::reject),
        ("remove", Trial::remove),
        ("roll back", Trial::roll_back),
        ("change the key", Trial::change_key),
        ("back up", Trial::back_up),
        ("restore", Trial::restore),
        ("restore", Trial::restore),
    ];
    for step in 0..steps {
        let (name, operation) =
            operations[if step == 0 { 0 } else { trial.below(operations.len()) }];
        println!("seed {seed}, step {step}: {name}");
        operation(&mut trial);
        trial.check();
    }
    trial.scratch.sh("vault-skills audit log --json --vault vault >export
        vault-skills audit verify-log export --key vault/state/public.pem");
}

#[test]
fn the_vault_serves_what_the_model_says() {
    operate(0, 40);
}

#[test]
#[ignore = "a soak"]
fn the_vault_serves_what_the_model_says_for_long() {
    (1..=20).for_each(|seed| operate(seed, 100));
}
