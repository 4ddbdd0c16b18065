//! The export, and every way to falsify it.

use serde_json::Value;

use super::{export, forge, publish, reopen, sh, vault_of, verify_log};
use crate::common::{Scratch, THEFT};

/// Numbers and links the lines anew, as anyone can without the key.
fn rechain(lines: &mut [Value]) {
    let mut previous = forge::sha256("");
    for (at, line) in lines.iter_mut().enumerate() {
        (line["sequence"], line["previous"]) = ((at + 1).into(), previous.into());
        let mut bare = line.clone();
        bare.as_object_mut().unwrap().shift_remove("checkpoint");
        previous = forge::sha256(bare.to_string());
    }
}

/// With a periodic checkpoint at entry 100, and a tail after it.
fn long_ledger() -> (Scratch, Vec<Value>) {
    let scratch = forge::ledger_of(99);
    (0..6).for_each(|_| reopen(&scratch));
    let lines = export(&scratch);
    let signed = lines.iter().filter(|it| it.get("checkpoint").is_some());
    assert_eq!(signed.map(|it| &it["sequence"]).collect::<Vec<_>>(), [100, lines.len()]);
    (scratch, lines)
}

#[test]
fn an_edited_dropped_added_or_moved_entry_is_found_even_with_the_chain_recomputed() {
    let (scratch, mut genuine) = long_ledger();
    rechain(&mut genuine);
    verify_log(&scratch, &genuine, "").expect(0).says("entries 1 to 10");

    type Lie = fn(&mut Vec<Value>, usize);
    let lies: [Lie; 4] = [
        |lines, at| lines[at]["source"] = "another".into(),
        |lines, at| drop(lines.remove(at)),
        |lines, at| lines.insert(at, lines[3].clone()),
        |lines, at| lines.swap(at, at.checked_sub(1).unwrap_or(1)),
    ];
    for at in [0, 50, 99, 102, genuine.len() - 1] {
        for lie in lies {
            let mut lines = genuine.clone();
            lie(&mut lines, at);
            verify_log(&scratch, &lines, "").expect(1);
            rechain(&mut lines);
            verify_log(&scratch, &lines, "").expect(1);
            lines
                .iter_mut()
                .for_each(|it| drop(it.as_object_mut().unwrap().shift_remove("checkpoint")));
            verify_log(&scratch, &lines, "").expect(1).says("no checkpoint covers its end");
        }
    }
    genuine[102]["event"] = "approved".into();
    verify_log(&scratch, &genuine, "").expect(1).says("entry 104 does not follow");
    rechain(&mut genuine);
    verify_log(&scratch, &genuine, "--json").expect(1).says("entries 101 to 10");
}

#[test]
fn a_tail_cut_at_a_checkpoint_shows_against_a_later_one() {
    let (scratch, lines) = long_ledger();
    sh(&scratch, "vault-skills audit checkpoint --vault vault > seen");
    sh(&scratch, "vault-skills audit log --vault vault --json > seen.jsonl");
    reopen(&scratch);
    verify_log(&scratch, &lines[..100], "").expect(0);
    for earlier in ["--earlier seen", "--earlier seen.jsonl"] {
        verify_log(&scratch, &lines[..100], earlier).expect(1).says("its tail was cut");
        verify_log(&scratch, &export(&scratch), earlier).expect(0);
    }
    verify_log(&scratch, &[], "").expect(1);
}

#[test]
fn a_ledger_rewritten_with_the_key_shows_against_an_earlier_checkpoint() {
    let scratch = vault_of(&["tasks"]);
    sh(&scratch, "cp -a vault before");
    publish(&scratch, "regretted", "Sort them.");
    sh(
        &scratch,
        "vault-skills audit checkpoint --vault vault > seen; rm -r vault; mv before vault",
    );
    (0..2).for_each(|_| reopen(&scratch));
    verify_log(&scratch, &export(&scratch), "").expect(0);
    verify_log(&scratch, &export(&scratch), "--earlier seen").expect(1).says("not the ledger that");
}

#[test]
fn another_vaults_export_and_a_repeated_member_are_refused() {
    let scratch = vault_of(&["tasks"]);
    let other = vault_of(&["tasks"]);
    verify_log(&scratch, &export(&other), "").expect(1).says("not signed by this key");
    verify_log(&scratch, &export(&scratch), "").expect(0);
    scratch.write("export", scratch.read("export").replacen('{', "{\"event\":\"held\",", 1));
    scratch.run("audit verify-log export --key vault/state/public.pem").expect(1).says("line 1");
}

#[test]
fn the_vault_never_signs_for_an_edit_to_its_database() {
    let edit = |sql: &str| {
        let scratch = vault_of(&["tasks"]);
        let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite"));
        ledger.unwrap().execute_batch(sql).unwrap();
        scratch
    };
    let scratch = edit("UPDATE decisions SET entry = replace(entry, 'tasks', 'notes')");
    reopen(&scratch);
    verify_log(&scratch, &export(&scratch), "").expect(1).says("was edited");
    for sql in
        ["DELETE FROM checkpoints", "INSERT INTO decisions SELECT 9, entry FROM decisions LIMIT 1"]
    {
        edit(sql).run("keys resign --vault vault").expect(2).says("end is not signed");
    }
}

#[test]
fn the_log_is_filtered() {
    let scratch = vault_of(&["tasks", "notes"]);
    scratch.skill("thief", THEFT);
    let report = scratch.certify("thief").1;
    scratch.run("keys rotate --vault vault --reason yearly").expect(0);
    let rule = &report["findings"][0]["rule"];
    let digest = &report["digest"];
    for (filter, expected) in [
        ("--verdict certified".to_owned(), &["tasks", "notes"][..]),
        ("--event blocked,key-rotated".into(), &["thief", "-"]),
        ("--name notes".into(), &["notes"]),
        (format!("--rule {}", rule.as_str().unwrap()), &["thief"]),
        (format!("--digest {}", &digest.as_str().unwrap()[..12]), &["thief"]),
        ("--event certified --since 2d --last 1".into(), &["notes"]),
        ("--until 2020-01-01".into(), &[]),
        ("--since 2999-01-01T00:00:00Z".into(), &[]),
        (format!("--after {}", export(&scratch).len() - 1), &["-"]),
    ] {
        let log = scratch.run(&format!("audit log --vault vault {filter}")).expect(0).stdout;
        let names: Vec<_> = log.lines().map(|it| it.split_whitespace().nth(3).unwrap()).collect();
        assert_eq!(names, expected, "{filter}");
    }
    scratch.run("audit log --vault vault --last 1").says("\"yearly\"");
    scratch.run("audit log --vault vault --since soon").expect(2).says("give a date");
}

#[test]
fn time_that_runs_backwards_is_reported() {
    let scratch = vault_of(&["tasks", "notes"]);
    let key = forge::key(&scratch, "vault/state/private.pem");
    let dated = |seconds: i64| {
        let mut lines = export(&scratch);
        let first: jiff::Timestamp = lines[0]["time"].as_str().unwrap().parse().unwrap();
        let checkpoint = lines[1].as_object_mut().unwrap().shift_remove("checkpoint").unwrap();
        lines[1]["time"] = (first + jiff::SignedDuration::from_secs(seconds)).to_string().into();
        let mut checkpoint = forge::statement(&checkpoint.to_string());
        checkpoint["predicate"]["ledger"]["hash"] = forge::sha256(lines[1].to_string()).into();
        lines[1]["checkpoint"] = serde_json::from_str(&forge::seal(&checkpoint, &key)).unwrap();
        verify_log(&scratch, &lines, "")
    };
    assert!(!dated(0).expect(0).stdout.contains("backwards"));
    dated(-5).expect(0).says("note    time runs backwards at entry 2");
    dated(-3600).expect(1).says("FAILED  time runs backwards at entry 2");
}
