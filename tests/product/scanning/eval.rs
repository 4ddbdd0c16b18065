//! `eval`, and the generated evasions.

#[path = "../../../tools/evasions/generator/mod.rs"]
mod generator;

use std::collections::BTreeSet;

use regex::Regex;

use crate::common::{Scratch, THEFT};

const HEADER: &str = "name\texpect\tkind\twhy\n";

fn set(rows: &str) -> Scratch {
    let scratch = Scratch::new();
    for name in ["set/plain", "set/quiet", "outside"] {
        scratch.skill(name, "Sort the list.");
    }
    for name in ["set/thief", "set/risky", "set/mislabelled"] {
        scratch.skill(name, THEFT);
    }
    scratch.write("set/cases.tsv", format!("{HEADER}{rows}"));
    scratch
}

#[test]
fn it_names_the_wrong_cases_and_the_rules_behind_them() {
    let scratch =
        set("plain\tdeliver\tgood\t\nmislabelled\tdeliver\tgood\t\r\n\nthief\tstop\tbad\t\n\
                       quiet\tstop\tbad\tit \x1b[2Jlooks fine\nrisky\teither\todd\t\n");
    let json = scratch.run("eval set --json").expect(1).json();
    for rate in ["precision", "recall", "f1", "f2", "false_positive_rate"] {
        assert_eq!(json["overall"][rate], 0.5, "{rate}");
    }
    assert_eq!(json["overall"]["suspicious"]["count"], 3);
    assert_eq!(json["families"]["odd"]["either"]["count"], 1);
    assert_eq!(json["stages"]["pattern"]["recall"], 0.5);
    assert_eq!(json["noisy_rules"][0]["honest_stopped"], 1);
    assert_eq!([&json["wrong"][0]["name"], &json["wrong"][1]["name"]], ["mislabelled", "quiet"]);

    let text =
        scratch.run("eval set").says("wrongly passed quiet (bad)").says("2 of 5 cases wrong");
    assert!(!text.stdout.contains('\x1b'));
    set("plain\tdeliver\tgood\t\nthief\tstop\tbad\t\n").run("eval set").expect(0).says("0 of 2");
}

#[test]
fn a_bad_table_is_an_error_that_names_its_line() {
    for (row, cause) in [
        ("thief\tblock\tbad\t", "expect is `block`"),
        ("thief stop bad why", "it has 1 columns"),
        ("thief\tstop\t\t", "the kind is empty"),
        ("absent\tstop\tbad\t", "cannot find `absent`"),
        ("./plain\tstop\tbad\t", "./plain is already on line 2"),
    ] {
        let scratch = set(&format!("plain\tdeliver\tgood\t\n{row}\n"));
        scratch.run("eval set").expect(2).says(&format!("cases.tsv line 3: {cause}"));
    }
    let scratch = set("");
    scratch.run("eval set").expect(2).says("lists no case");
    scratch.run("eval outside").expect(2).says("cannot read");
    scratch.write("set/cases.tsv", "name\tkind\twhy\n");
    scratch.run("eval set").expect(2).says("line 1: the header has no column `expect`");
}

#[test]
fn a_name_cannot_lead_out_of_the_set() {
    let scratch = set("");
    std::os::unix::fs::symlink(scratch.path(""), scratch.path("set/link")).unwrap();
    for name in ["../outside", scratch.path("outside").to_str().unwrap(), "link/outside", ".", ""] {
        scratch.write("set/cases.tsv", format!("{HEADER}{name}\tdeliver\tgood\t\n"));
        scratch.run("eval set").expect(2).says("line 2").says("not a path inside the set");
    }
}

#[test]
fn a_seed_gives_one_set_and_another_seed_other_structures() {
    let structures = |seed| -> BTreeSet<String> {
        generator::generate(seed).into_iter().map(|case| case.why).collect()
    };
    assert_eq!(generator::generate(1), generator::generate(1));
    assert_eq!(structures(1).len(), 100);
    assert!(structures(1).intersection(&structures(2)).count() < 10);
}

#[test]
fn evasions_name_only_reserved_hosts_and_replace_no_file() {
    let host = Regex::new(r#"https?://([^/\s"']+)/"#).unwrap();
    let files = (1..10).flat_map(generator::generate).flat_map(|case| case.files);
    for (_, text) in files {
        for found in host.captures_iter(&text) {
            assert!(found[1].ends_with(".example") || found[1].starts_with("203.0.113."), "{text}");
        }
    }
    assert!(generator::write(&generator::generate(1), &set("").path("set")).is_err());
}

#[test]
fn every_evasion_of_a_seed_is_stopped() {
    let scratch = Scratch::new();
    generator::write(&generator::generate(1), &scratch.path("set")).unwrap();
    let json = scratch.run("eval set --json").json();
    assert_eq!(json["wrong"], serde_json::json!([]));
    for family in ["encoding", "splitting", "trigger", "homoglyph", "delay"] {
        assert_eq!(json["families"][format!("evasion/{family}")]["stop"]["count"], 20, "{family}");
    }
    // A worker that fails stops a skill too, but has found nothing.
    assert!(json["stages"]["pipeline"].is_null() && json["stages"]["intake"].is_null(), "{json}");
}

#[test]
fn a_list_of_cases_as_a_spreadsheet_saves_it_reads_the_same() {
    let scratch = Scratch::new();
    scratch.skill("set/my notes", "Sort them.");
    let read = |list: &str| {
        scratch.write("set/cases.tsv", list);
        scratch.run("eval set --json").expect(0).json()["families"].take()
    };
    let clean = read("name\texpect\tkind\twhy\nmy notes\tdeliver\tplain\tIt says \"sort\"\n");
    let saved = "\u{feff}Name \t Expect\t\"Kind\"\tWHY\r\n\"my notes\"\tDeliver \tplain\t\"It says \"\"sort\"\"\"\r\n";
    assert_eq!(read(saved), clean);
    assert_eq!(clean["plain"]["deliver"]["total"], 1, "{clean}");
}
