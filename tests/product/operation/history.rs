//! What was in service when, from where, and who let it in.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::*;

const VERIFY: &str = "audit verify-log export --key vault/state/public.pem";

/// Gives the times before, between and after: `tasks` is updated, and `setup` is approved and removed.
fn with_a_past() -> (Scratch, [Timestamp; 3]) {
    let scratch = Scratch::new();
    scratch.submit("tasks", "First.").expect(0);
    scratch.submit("setup", INSTALLER).expect(1);
    let before = Timestamp::now();
    scratch.on_vault("quarantine approve setup --reason our-installer --as ann").expect(0);
    let between = Timestamp::now();
    scratch.submit("tasks", "Second.").expect(0);
    scratch.on_vault("skills remove setup --reason unused --as bob").expect(0);
    let after = Timestamp::now();
    scratch.submit("notes", "Take notes.").expect(0);
    (scratch, [before, between, after])
}

fn listed_at(scratch: &Scratch, time: impl ToString) -> Vec<Value> {
    let listed = scratch.on_vault(&format!("skills list --json --at {}", time.to_string()));
    serde_json::from_value(listed.expect(0).json()["skills"].take()).unwrap()
}

#[test]
fn it_lists_what_was_in_service_at_a_time_or_on_a_day() {
    let (scratch, [before, between, after]) = with_a_past();
    let names = |time: Timestamp| {
        Vec::from_iter(listed_at(&scratch, time).iter().map(|it| it["name"].clone()))
    };
    assert_eq!(
        [before, between, after].map(names),
        [vec!["tasks"], vec!["setup", "tasks"], vec!["tasks"]]
    );
    assert_ne!(listed_at(&scratch, before)[0]["digest"], listed_at(&scratch, after)[0]["digest"]);
    assert!(listed_at(&scratch, "2001-01-01").is_empty());

    let setup = listed_at(&scratch, between).remove(0);
    assert_eq!(setup["origin"], json!({"kind": "local"}));
    assert_eq!([&setup["let_in"]["claimed"], &setup["ended"]["claimed"]], ["ann", "bob"]);
    let day = scratch.on_vault(&format!("skills list --at {}", between.strftime("%F"))).expect(0);
    day.says("approved by").says("\"our-installer\"").says("removed by").says("\"unused\"");
}

#[test]
fn it_lists_the_past_of_a_vault_of_the_first_release() {
    let scratch = Scratch::of_released_vault();
    let removed = scratch.events("certified").into_iter().find(|it| it["name"] == "gone").unwrap();
    let listed = listed_at(&scratch, removed["time"].as_str().unwrap());
    assert_eq!([&listed[0]["name"], &listed[0]["origin"]["kind"]], ["gone", "local"]);
    assert_eq!(listed[1]["let_in"]["reason"], "too wordy");
}

#[test]
fn a_report_on_a_period_has_its_approvers_reasons_and_removals() {
    let (scratch, [before, between, after]) = with_a_past();
    let report = |since, until| {
        scratch.on_vault(&format!("report --since {since} --until {until}")).expect(0)
    };
    let page =
        report(before, after).says("our-installer").says("ann").says("unused").says("bob").stdout;
    assert!(!page.contains(">notes<"));
    let page = report(after, Timestamp::now()).says(">notes<").stdout;
    assert!(!page.contains("our-installer") && !page.contains("unused"));
    report(between, after).says("In service in this period").says("our-installer");
}

#[test]
fn an_export_of_one_period_verifies_and_no_part_of_it_does() {
    let (scratch, [before, _, after]) = with_a_past();
    let export =
        |flags: String| scratch.on_vault(&format!("audit export {flags}")).expect(0).stdout;
    let verify = |lines: &[&str]| {
        scratch.write("export", lines.join("\n"));
        scratch.run(VERIFY)
    };
    let whole = export(format!("--since {before} --until {after}"));
    let lines: Vec<&str> = whole.lines().collect();
    verify(&lines).expect(0).says("entries 3 to 6");
    for left_out in 0..lines.len() {
        verify(&[&lines[..left_out], &lines[left_out + 1..]].concat()).expect(1);
    }
    verify(&[&whole.replace("unused", "wanted")]).expect(1);
    verify(&[&export("--until 2001-01-01".into())]).expect(0).says("no entries");

    let ledger = rusqlite::Connection::open(scratch.path("vault/state/ledger.sqlite")).unwrap();
    ledger.execute("UPDATE decisions SET entry = replace(entry, 'unused', 'wanted')", []).unwrap();
    scratch.on_vault("audit export --since 1d").expect(2).says("does not verify");
}

#[test]
fn an_entry_names_the_person_and_marks_a_claim() {
    let scratch = Scratch::new();
    // A login is what the kernel says, and comes first.
    let login = fs::read_to_string("/proc/self/loginuid").unwrap_or_default();
    let own = nix::unistd::geteuid().to_string();
    let has_a_login = !["", "0", "4294967295", &own].contains(&login.trim());
    let resign = |flags: &str, sudo: &str| {
        Run::of(
            scratch.command(&format!("keys resign --vault vault{flags}")).env("SUDO_USER", sudo),
        )
        .expect(0);
        let entry = scratch.events("resigned").pop().unwrap();
        (entry["operator"].clone(), entry["claimed"].clone())
    };
    scratch.submit("tasks", "First.").expect(0);
    assert_eq!(scratch.events("certified")[0]["origin"], json!({"kind": "local"}));
    if has_a_login {
        return assert_eq!(resign(" --as bob", "ann").0, resign("", "").0);
    }
    assert_eq!(resign("", "ann"), (json!("ann"), Value::Null));
    assert_eq!(resign(" --as bob", ""), (json!("bob"), json!("bob")));
    assert_eq!(resign(" --as bob", "ann"), (json!("ann"), json!("bob")));
    scratch
        .on_vault("audit log")
        .says("by bob (claimed, as ")
        .says("by ann (claiming to be bob, as ");
}
