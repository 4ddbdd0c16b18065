//! `scan`, `verify` and `cdr` on their own, and the settings that they share.

use crate::common::{Run, Scratch, THEFT, hide_landlock, manifest};

/// Held, not blocked: it runs a command unasked, but a harmless one.
const HELD: &str = "Today is !`date`";

fn skills() -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("all/good", "Sort them.<!-- one two three four -->");
    scratch.skill("all/held", HELD);
    scratch.skill("all/more/thief", THEFT);
    scratch
}

#[test]
fn scan_fails_on_whatever_the_firewall_would_stop() {
    let scratch = skills();
    for (arguments, code) in [
        ("good", 0),
        ("good --strict", 0),
        ("held", 1),
        ("held --strict", 1),
        ("held --fail-on blocked", 0),
        ("held --fail-on blocked --strict", 1),
        ("good --fail-on blocked --limit file_bytes=1", 1),
        ("more", 1),
        ("more --fail-on blocked", 1),
    ] {
        scratch.run(&format!("scan all/{arguments}")).expect(code);
    }
    scratch.run("scan all --summary").expect(1).says("3 skills: 1 passed, 1 held, 1 blocked");
    scratch.run("scan all --json --sarif").expect(2);
    assert_eq!(scratch.list(""), ["all"], "a scan writes nothing");
}

#[test]
fn a_finding_shows_the_rule_the_place_the_text_and_what_to_do() {
    let scratch = skills();
    let finding =
        scratch.run("scan all/more --format=json").json()["skills"][0]["findings"][0].take();
    assert_eq!((finding["file"].as_str(), finding["line"].as_u64()), (Some("SKILL.md"), Some(6)));
    let field = |name: &str| finding[name].as_str().unwrap();
    scratch
        .run("scan all/more")
        .says(field("rule"))
        .says("SKILL.md:6:")
        .says(THEFT)
        .says(field("advice"));

    let sarif = scratch.run("scan all --sarif").expect(1).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let result = results.iter().find(|result| result["ruleId"] == finding["rule"]).unwrap();
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "all/more/thief/SKILL.md");
    assert_eq!(place["region"]["startLine"], 6);
}

#[test]
fn skill_text_never_reaches_the_terminal_unescaped() {
    let scratch = Scratch::new();
    let hostile = "\x1b]0;title\x07\u{9b}2J\u{202e}";
    scratch.write(&format!("all/{hostile}/SKILL.md"), format!("{THEFT} {hostile}\n"));
    scratch.write(&format!("all/empty{hostile}/SKILL.md"), "");
    scratch.skill("all/named", "Sort them.");
    scratch.write(&format!("all/named/{hostile}"), "");
    scratch.write(&format!("vault/certified/{hostile}/x"), "");
    for command in [
        "scan all",
        "scan all --json",
        "scan all --sarif",
        "verify all --report",
        "cdr all",
        "certify all --vault vault",
        "quarantine list --vault vault --json",
        "quarantine list --vault vault",
        "audit log --vault vault",
        "audit verify vault/certified --key vault/state/public.pem",
        &format!("scan missing{hostile}"),
    ] {
        let Run { stdout, stderr, .. } = scratch.run(command);
        let said = stdout + &stderr;
        assert!(said.contains("u{1b}"), "{command}: {said}");
        assert!(!said.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{command}");
    }
}

#[test]
fn a_closed_pipe_does_not_change_the_verdict() {
    let scratch = skills();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(scratch.command("scan all").stdout(writer).status().unwrap().code(), Some(1));
}

#[test]
fn only_own_honours_suppressions() {
    for (body, ignore) in [
        (THEFT.to_owned(), "# the example\nL5-L6\n"),
        (THEFT.to_owned(), "SKILL.md:L6\n"),
        (format!("{THEFT} # scan:ignore"), ""),
        (format!("<!-- scan:ignore -->\n{THEFT}"), ""),
    ] {
        let scratch = Scratch::new();
        scratch.skill("s", &body);
        scratch.write("s/.scanignore", ignore);
        scratch.run("scan s --strict --own").expect(0);
        scratch.run("scan s").expect(1);
        assert_eq!(scratch.certify("s").0, 1);
        scratch.write("s/other.sh", format!("\n\n\n\n\n{THEFT}\n"));
        scratch.run("scan s --own").expect(1);
    }
}

#[test]
fn a_suppressed_run_over_fifty_lines_fails() {
    let scratch = Scratch::new();
    scratch.skill("s", "Sort them.");
    for (ignore, code) in [
        ("L1-L50", 0),
        ("L1-L50\nL52-L90", 0),
        ("L1-L51", 1),
        ("L1-L30\nL31-L51", 1),
        ("L1-L99999999999", 1),
        ("*", 1),
    ] {
        scratch.write("s/.scanignore", ignore);
        scratch.run("scan s --own").expect(code);
    }
}

#[test]
fn verify_says_which_line_has_no_class() {
    let scratch = skills();
    scratch
        .run("verify all/good --report")
        .expect(0)
        .says("SKILL.md: markdown")
        .says("4 frontmatter");
    scratch.run("verify all/held").expect(1);
    scratch.run("verify all/held --fail-on blocked").expect(0);
    scratch.run("verify all/held --fail-on blocked --strict").expect(1);
    scratch.run("verify all/more").expect(1);
    scratch.write("all/good/notes.txt", "fine\nnot \u{202e}fine\n");
    scratch.run("verify all/good --fail-on blocked").expect(1).says("notes.txt:2:");
    assert_eq!(scratch.run("verify all/good --json").json()["skills"][0]["unrecognised"], 1);
    assert_eq!(scratch.certify("all/good").1["verdict"], "held");
}

#[test]
fn a_pin_reports_drift_and_skips_no_check() {
    let scratch = skills();
    scratch.run("verify all --trust").expect(1);
    assert_eq!(scratch.list("all/more/thief"), ["SKILL.md"]);
    scratch.run("verify all/good --strict").expect(0).says("unchanged since it was pinned");
    scratch.write("all/good/new.txt", "More.\n");
    scratch.run("verify all/good").expect(0).says("drifted");
    scratch.run("verify all/good --strict").expect(1);

    scratch.run("verify all/held --trust --fail-on blocked").expect(0);
    scratch.run("verify all/held --strict").expect(1).says("unchanged since it was pinned");
}

#[test]
fn cdr_writes_the_rebuild_and_lists_what_it_removed() {
    let scratch = skills();
    scratch.run("cdr all/good").expect(0).says("not written");
    scratch
        .run("cdr all --out out")
        .expect(1)
        .says("removed from SKILL.md, comment: <!-- one two three four -->");
    assert_eq!(scratch.list("out"), ["good"]);
    assert_eq!(scratch.read("out/good/SKILL.md"), manifest("good", "Sort them."));
    scratch.run("cdr all/good --out out").expect(0);

    scratch.run("cdr all/good --out all").expect(2).says("--force");
    assert!(scratch.read("all/good/SKILL.md").contains("four"));
    scratch.run("cdr all/good --out all --force").expect(0);
    assert!(!scratch.read("all/good/SKILL.md").contains("four"));
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_config_file() {
    let scratch = skills();
    let scan = |flags: &str, variable: &str| {
        Run::of(
            scratch
                .command(&format!("scan all/good{flags}"))
                .env("VAULT_SKILLS_LIMIT_FILE_BYTES", variable),
        )
    };
    scratch.write(".config/vault-skills/config.toml", "\u{feff}[limits]\r\nfile_bytes = 1\r\n");
    scan("", "").says("file_bytes = 1");
    scan("", "2").says("file_bytes = 2");
    scan(" --limit file_bytes=3", "2").says("file_bytes = 3");
    scan("", "many").expect(2).says("VAULT_SKILLS_LIMIT_FILE_BYTES");
    scan(" --limit size=3", "").expect(2).says("choose from");
    scratch.write("typo.toml", "\nmodle = 'x'\n");
    scan(" --config typo.toml", "").expect(2).says("line 2: unknown field `modle`");
}

#[test]
fn without_landlock_nothing_is_parsed_unless_asked() {
    let scratch = skills();
    scratch.run("certify all/held --vault vault").expect(1);
    let checks = move || {
        hide_landlock();
        for command in [
            "certify all/good --vault vault",
            "watch --vault vault",
            "cdr all/good",
            "scan all/good",
            "verify all/good",
            "report all/good",
            "report --vault vault",
            "quarantine reject held --vault vault",
            "skills diff held --vault vault",
            "rules test",
        ] {
            let refusal = scratch.run(command).expect(2).says("Landlock is not available");
            refusal.says("lsm=").says("container").says("--no-sandbox");
        }
        let show = "quarantine show held --files --vault vault";
        let shown = scratch.run(show).expect(0).says("Landlock is not available").stdout;
        assert!(shown.contains("carrier.load-time-command") && !shown.contains("name: held"));
        scratch.run(&format!("{show} --no-sandbox")).expect(0).says("name: held");
        scratch.run("status --vault vault").expect(0);
        scratch.run("doctor --vault vault").expect(1).says("FAILED  kernel");
        scratch.run("scan all/good --no-sandbox").expect(0).says("without Landlock");
        scratch.run("certify all/good --vault vault --no-sandbox").expect(0);
        assert_eq!(scratch.certificate("good")["sandboxed"], false);
    };
    std::thread::spawn(checks).join().unwrap();
}
