//! What the store takes, and what `prune` gives back.

use serde_json::json;

use super::*;

fn bytes_on_disk(scratch: &Scratch, folder: &str) -> u64 {
    scratch.sh(&format!("du -sB1 {folder} | cut -f1")).trim().parse().unwrap()
}

/// The bytes that each update adds to the vault, for a skill of a megabyte in which one line changes
/// in the manifest and one in a long table.
fn cost_of_an_update(updates: u64) -> u64 {
    let scratch = Scratch::new();
    scratch.write("tasks/bell.wav", sound(0, 900_000));
    let mut rows: Vec<String> =
        noise(1, 50_000).chunks(2).map(|it| format!("{}\n", it[0] % 100 + it[1] % 100)).collect();
    let mut first = 0;
    for number in 0..=updates {
        let line = usize::try_from(number * 977).unwrap() % rows.len();
        rows[line] = format!("{number}\n");
        scratch.write("tasks/table.txt", rows.concat());
        scratch.submit("tasks", &format!("Sort list {number}.")).expect(0);
        first = if number == 0 { bytes_on_disk(&scratch, "vault") } else { first };
    }
    let last = bytes_on_disk(&scratch, "vault");
    println!("{updates} updates: {first} bytes after the first version, {last} after the last");
    (last - first) / updates
}

#[test]
fn a_file_is_stored_once() {
    let cost = cost_of_an_update(5);
    assert!(cost < 26_000, "{cost}");
}

#[test]
#[ignore = "a soak"]
fn three_hundred_updates_of_a_megabyte_take_under_ten() {
    assert!(cost_of_an_update(300) * 300 < 8_000_000);
}

#[test]
fn pruning_frees_old_versions_and_nothing_in_service_or_undecided() {
    let scratch = Scratch::new();
    for number in 1..=4 {
        scratch.write("tasks/bell.wav", sound(number, 100_000));
        scratch.submit("tasks", &format!("Take {number}.")).expect(0);
    }
    scratch.on_vault("skills rollback tasks --to 1").expect(0);
    scratch.skill("both/plain", "Sort them.");
    scratch.skill("both/setup", INSTALLER);
    scratch.on_vault("certify both").expect(1);
    scratch.on_vault("skills remove plain").expect(0);
    scratch.submit("old", "Ask old-server.").expect(0);
    scratch.write("rules/house.yaml", crate::common::OLD_SERVER_RULE);
    scratch.on_vault("skills recheck --rules rules").expect(1).says("revoked    old");

    let pruned = |flags: &str| {
        scratch.on_vault(&format!("prune {flags} --json")).expect(0).json()["versions"].take()
    };
    let version = |name: &str, number: u32| json!({"name": name, "number": number});
    let before = bytes_on_disk(&scratch, "vault/state");
    assert_eq!(pruned("--older-than 1d"), json!([]));
    assert_eq!(pruned("--older-than 1d --keep 0"), json!([]));
    assert_eq!(pruned("--keep 2 --dry-run"), json!([version("tasks", 2)]));
    assert_eq!(pruned("--keep 1"), json!([version("tasks", 2), version("tasks", 3)]));
    assert_eq!(pruned("--older-than 0s"), json!([version("plain", 1), version("tasks", 4)]));
    assert!(bytes_on_disk(&scratch, "vault/state") < before - 200_000);
    // Of `tasks` and `old`, and the collection that `setup` waits in.
    assert_eq!(scratch.stored_originals().len(), 3);

    scratch.on_vault("doctor").expect(0);
    scratch.on_vault("skills history tasks").expect(0).says("files not kept");
    scratch.on_vault("skills rollback tasks --to 4").expect(2).says("pruned");
    scratch.on_vault("certify tasks").expect(1).says("version 4 was rolled back");
    scratch.on_vault("quarantine approve setup --reason ours").expect(0);
}

#[test]
fn doctor_finds_a_lost_or_cut_original_and_the_same_drop_mends_it() {
    let scratch = Scratch::new();
    scratch.submit("tasks", "Sort them. <!-- Only the original has this. -->").expect(0);
    let damages: [&dyn Fn(); 2] = [&|| scratch.damage_stored("Only the original"), &|| {
        scratch.store().execute("DELETE FROM originals", []).unwrap();
    }];
    for damage in damages {
        damage();
        scratch.on_vault("doctor").expect(1).says("tasks: its original is lost");
        scratch.on_vault("certify tasks").expect(0).says("in service already");
        scratch.on_vault("doctor").expect(0);
    }
}

#[test]
fn an_original_of_the_first_release_that_does_not_open_is_kept_and_named() {
    let scratch = Scratch::of_released_vault();
    let original = scratch.certificate("tasks")["original"].take();
    let file = format!("vault/state/originals/{}.tar.gz", original.as_str().unwrap());
    scratch.sh(&format!("truncate -s 40 {file}"));
    scratch.on_vault("doctor").expect(1).says("tasks: cannot restore");
    scratch.on_vault("skills recheck").expect(1).says("unchecked  tasks");
    assert_eq!(scratch.sh("ls vault/state/originals/*").trim(), file);
}
