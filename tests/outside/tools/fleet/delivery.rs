use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use serde_json::json;

use super::*;
use crate::common::OLD_SERVER_RULE;

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_list_reaches_several_hosts_and_so_do_an_update_a_revocation_and_a_removal() {
    let fleet = Fleet::new(OciRegistry::open());
    let Fleet { team, registry } = &fleet;
    team.scratch.skill("own/legacy", "Ask old-server for the list.");
    team.run("add ./own/legacy").expect(0);
    fleet.push("all").expect(0).says("skills: 3, of which new there: 3");
    for host in ["one", "two", "three"] {
        assert_eq!(fleet.pulled("all", host)["added"], json!(["legacy", "notes", "tasks"]));
        team.run(&format!("guard {KEY} {host}")).expect(0);
    }

    fleet.update_tasks();
    let uploads = registry.count("PUT /v2/team/skills/blobs");
    fleet.push("all").expect(0).says("of which new there: 1");
    let inode = || team.scratch.path("one/notes").metadata().unwrap().ino();
    let (downloads, untouched) = (registry.count("GET /v2/team/skills/blobs"), inode());
    let pulled = fleet.pulled("all", "one");
    assert_eq!((&pulled["replaced"], &pulled["unchanged"]), (&json!(["tasks"]), &json!(2)));
    assert!(team.scratch.read("one/tasks/SKILL.md").contains(SECOND));
    // One skill and the index, each way.
    assert_eq!(registry.count("PUT /v2/team/skills/blobs") - uploads, 2);
    assert_eq!((registry.count("GET /v2/team/skills/blobs") - downloads, inode()), (2, untouched));

    team.scratch.write("rules/house.yaml", OLD_SERVER_RULE);
    team.run("skills recheck --rules rules").expect(1).says("revoked");
    team.scratch.write("skills.toml", "[skills]\ntasks = { source = \"ann/kit\" }\n");
    team.run("sync").expect(0);
    fleet.push("all").expect(0);
    for host in ["one", "two", "three"] {
        assert_eq!(fleet.pulled("all", host)["removed"], json!(["legacy", "notes"]));
        assert_eq!(team.scratch.list(host), [".index.json", "tasks"]);
        assert_eq!(team.scratch.read(&format!("{host}/tasks/SKILL.md")), team.served("tasks"));
    }
    assert_eq!(team.scratch.events("pushed").len(), 3);
    team.run("doctor").expect(0);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn oras_lays_out_the_same_volume_and_can_copy_it() {
    let fleet = Fleet::new(OciRegistry::open());
    let scratch = &fleet.team.scratch;
    scratch.plugin("office", "office");
    fs::set_permissions(scratch.path("office/tools/order.py"), fs::Permissions::from_mode(0o755))
        .unwrap();
    fleet.team.run("add ./office").expect(0);
    fleet.push("all").expect(0);

    fleet.oras("pull REPO:all --output by-oras");
    fleet.verify("by-oras").expect(0).says("3 verified");
    fleet.oras("tag REPO:all copy");
    fleet.pulled("copy", "host");
    scratch
        .shell(&[], "diff -r by-oras host && diff -r -x .index.json host vault/certified")
        .expect(0);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_group_has_only_its_members_and_a_host_keeps_to_its_group() {
    let fleet = Fleet::new(OciRegistry::open());
    fleet.team.edit_list(|list| list + "[groups]\nplanning = [\"tasks\"]\n");
    fleet.push("planning --group other").expect(2).says("no group other");
    fleet.push("planning --group planning").expect(0);
    fleet.pulled("planning", "host");
    assert_eq!(fleet.skills_on("host"), ["tasks"]);
    fleet.push("planning").expect(1).says("it was pushed with --group planning");

    fleet.push("all").expect(0);
    fleet.oras("tag REPO:all planning");
    fleet
        .pull("planning", "host")
        .expect(1)
        .says("it has all skills, and the folder the group planning");
    assert_eq!(fleet.skills_on("host"), ["tasks"]);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn the_login_is_the_one_that_oras_has_saved() {
    let fleet = Fleet::new(OciRegistry::closed());
    let Fleet { team, registry } = &fleet;
    fleet.push("all").expect(1).says("certificate");
    team.scratch.write("ca.pem", registry.scratch.read("ca.pem"));
    fleet.push("all").expect(1).says("run `docker login`");
    let login = format!("oras login --ca-file ca.pem -u ann -p secret {}", registry.host);
    team.scratch.shell(&[], &login).expect(0);
    fleet.push("all").expect(0);
    fleet.pulled("all", "host");

    // As a Kubernetes secret is mounted.
    fs::rename(team.scratch.path(".docker/config.json"), team.scratch.path("mounted")).unwrap();
    fleet.pull("all", "host").expect(1).says("run `docker login`");
    let mut pull = team.command(&format!("pull {} {KEY} --out host", registry.reference("all")));
    Run::of(pull.env("REGISTRY_AUTH_FILE", "mounted").env("HTTPS_PROXY", "http://127.0.0.1:1"))
        .expect(0);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_pull_mends_its_own_files_and_deletes_nobody_elses() {
    let fleet = Fleet::new(OciRegistry::open());
    let scratch = &fleet.team.scratch;
    fleet.push("all").expect(0);
    scratch.skill("host/tasks", "My own.");
    fleet.pull("all", "host").expect(1).says("is in the way");
    fs::rename(scratch.path("host/tasks"), scratch.path("host/mine")).unwrap();
    fleet.pull("all", "host").expect(0).says("mine in host was not pulled");
    scratch.copy("host/tasks", "host/fork");
    fleet.team.run("certify host/mine --vault other").expect(0);
    fs::remove_dir_all(scratch.path("host/mine")).unwrap();
    scratch.copy("other/certified/tasks", "host/of-another-vault");
    fleet.pull("all", "host").expect(0);
    for kept in ["host/fork", "host/of-another-vault"] {
        fs::remove_dir_all(scratch.path(kept)).unwrap();
    }

    scratch.write("host/notes/SKILL.md", "Changed.");
    scratch.write("host/.staging-left/skill/SKILL.md", "By a pull that was killed.");
    assert_eq!(fleet.pulled("all", "host")["replaced"], json!(["notes"]));
    fleet.pull("all", "vault/certified").expect(1).says("a vault's own volume");
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn hosts_follow_a_rotation_and_need_the_new_key_after_a_revocation() {
    let fleet = Fleet::new(OciRegistry::open());
    let team = &fleet.team;
    team.scratch.write("first.pem", team.scratch.read("vault/state/public.pem"));
    let first = team.run("keys show --json").json()["keys"][0]["id"].as_str().unwrap().to_owned();
    let with_first = format!("pull {} --key first.pem --out host", fleet.registry.reference("all"));
    fleet.push("all").expect(0);
    team.run(&with_first).expect(0);
    team.run("keys rotate").expect(0);
    fleet.push("all").expect(0);
    team.run(&with_first).expect(0);

    team.run(&format!("keys revoke {first} --reason stolen")).expect(0);
    fleet.push("all").expect(0);
    team.run(&with_first).expect(1).says("the key given was revoked");
    assert_eq!(fleet.pulled("all", "host")["replaced"], json!(["notes", "tasks"]));
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn the_commands_of_the_kubernetes_example_fill_and_guard_the_volume() {
    let fleet = Fleet::new(OciRegistry::open());
    let scratch = &fleet.team.scratch;
    fleet.push("latest").expect(0);
    scratch.write("key/public.pem", scratch.read("vault/state/public.pem"));
    let example = include_str!("../../../../packaging/fleet/kubernetes.yaml");
    let example =
        example.replace("oci://registry.example", &format!("oci://{}", fleet.registry.host));
    let example = example
        .replace(" /key", " key")
        .replace(" /skills", " skills")
        .replace("my-agent", "/bin/true");
    let pod = serde_saphyr::from_str::<Value>(&example).unwrap()["spec"]["template"]["spec"].take();
    let line = |words: &Value, skipped| {
        let words = words.as_array().unwrap().iter().skip(skipped);
        Vec::from_iter(words.map(|it| it.as_str().unwrap())).join(" ")
    };
    let first_pull = line(&pod["initContainers"][0]["args"], 0);
    assert_eq!(line(&pod["containers"][0]["args"], 0), format!("{first_pull} --watch"));
    fleet.team.run(&first_pull).expect(0);
    fleet.team.run(&line(&pod["containers"][1]["command"], 1)).expect(0);
    assert_eq!(fleet.skills_on("skills"), ["notes", "tasks"]);
}

#[test]
#[ignore = "needs docker-registry and oras: make test-tools"]
fn a_layer_that_the_registry_has_lost_is_sent_again() {
    let fleet = Fleet::new(OciRegistry::open());
    fleet.push("all").expect(0);
    let layers = fleet.oras("manifest fetch REPO:all").json()["layers"].take();
    fs::remove_file(fleet.registry.blob(layers[2]["digest"].as_str().unwrap())).unwrap();
    fleet.team.run("skills remove notes").expect(0);
    fleet.push("all").expect(0);
    assert_eq!(fleet.pulled("all", "host")["added"], json!(["tasks"]));
}
