//! What whoever can write to the registry might do.

use std::time::Duration;
use std::{fs, thread};

use super::*;

impl Fleet {
    /// The pull fails for this cause, and leaves every byte of the host's folder.
    #[track_caller]
    fn refuses(&self, tag: &str, cause: &str) {
        let scratch = &self.team.scratch;
        scratch.shell(&[], "rm -rf before && cp -a host before").expect(0);
        self.pull(tag, "host").expect(1).says(cause);
        scratch.shell(&[], "diff -r before host").expect(0);
    }

    fn manifest(&self, tag: &str) -> Value {
        self.oras(&format!("manifest fetch REPO:{tag}")).json()
    }
}

fn pulled_once() -> Fleet {
    let fleet = Fleet::new(OciRegistry::open());
    fleet.push("all").expect(0);
    fleet.pulled("all", "host");
    fleet
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn an_older_index_is_refused_even_of_the_same_serial() {
    let fleet = pulled_once();
    fleet.oras("tag REPO:all first");
    fleet.push("all").expect(0);
    fleet.pulled("all", "host");
    fleet.refuses("first", "older than the folder's");

    fleet.oras("tag REPO:all second");
    fleet.team.run("skills remove notes").expect(0);
    fleet.push("all").expect(0);
    fleet.pulled("all", "host");
    fleet.oras("tag REPO:second all");
    fleet.refuses("all", "its serial is 2, and was 3");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn an_old_copy_of_the_vault_cannot_push_over_the_new() {
    let fleet = pulled_once();
    fleet.team.scratch.shell(&[], "cp -a vault old").expect(0);
    fleet.update_tasks();
    fleet.push("all").expect(0);
    fleet.push("all --vault old").expect(1).says("hosts would refuse the push");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn another_vaults_push_is_refused() {
    let fleet = pulled_once();
    fleet.team.run("sync --locked --vault other").expect(0);
    fleet.push("all --vault other").expect(0);
    fleet.refuses("all", "not signed by this key");
    fleet.pull("all", "new").expect(1);
    assert!(!fleet.team.scratch.path("new").exists());
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_tampered_layer_is_refused_and_no_other_change_is_made() {
    let fleet = pulled_once();
    fleet.update_tasks();
    fleet.team.run("skills remove notes").expect(0);
    fleet.push("all").expect(0);
    let layers = fleet.manifest("all")["layers"].take();
    for layer in layers.as_array().unwrap() {
        let path = fleet.registry.blob(layer["digest"].as_str().unwrap());
        let genuine = fs::read(&path).unwrap();
        let mut flipped = genuine.clone();
        flipped[40] ^= 1;
        for forged in [flipped, genuine.repeat(2), genuine[..40].into()] {
            fs::write(&path, forged).unwrap();
            fleet.refuses("all", "not those that were pushed");
        }
        fs::write(&path, genuine).unwrap();
    }
    fleet.pulled("all", "host");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_layer_that_only_the_manifest_names_is_never_taken() {
    let fleet = pulled_once();
    let old_layers = fleet.manifest("all")["layers"].take();
    fleet.update_tasks();
    fleet.team.run("skills remove notes").expect(0);
    fleet.push("all").expect(0);
    let mut manifest = fleet.manifest("all");
    manifest["layers"] =
        [&manifest["layers"][0], &old_layers[1], &old_layers[2]].map(Value::clone).into();
    fleet.team.scratch.write("forged.json", manifest.to_string());
    fleet.oras("manifest push REPO:all forged.json");
    fleet.pulled("all", "new");
    assert_eq!(fleet.skills_on("new"), ["tasks"]);
    assert!(fleet.team.scratch.read("new/tasks/SKILL.md").contains(SECOND));
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn an_index_with_no_expiry_or_another_artifact_is_refused() {
    let fleet = pulled_once();
    fleet.oras(
        "push REPO:own vault/certified/.index.json:application/vnd.vault-skills.index.v1+json",
    );
    fleet.refuses("own", "not signed for a registry");
    fleet.oras("push REPO:other skills.toml");
    fleet.refuses("other", "no vault pushed it");
    fleet.refuses("missing", "no such repository or tag");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn an_expired_index_is_refused_by_pull_and_by_the_guard() {
    let fleet = pulled_once();
    fleet.push("all --expires 1s").expect(0);
    fleet.oras("pull REPO:all --output copy");
    thread::sleep(Duration::from_secs(1));
    fleet.refuses("all", "it expired at");
    fleet.verify("copy").expect(1).says("it expired at");
    fleet.team.run(&format!("guard {KEY} copy")).expect(1).says("it expired at");
    fleet.push("all").expect(0);
    fleet.pulled("all", "copy");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_tampered_skill_in_the_vault_is_not_pushed() {
    let fleet = Fleet::new(OciRegistry::open());
    fleet.team.scratch.write("vault/certified/tasks/SKILL.md", "Changed.");
    fleet.push("all").expect(1).says("tasks needs `skills recheck`");
    fleet.pull("all", "host").expect(1);
}
