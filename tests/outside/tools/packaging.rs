//! The completions, the manual, colour and the service unit, each read by the program it is for.

use std::process::Command;

use crate::common::{Run, Scratch};

const BINARY: &str = env!("CARGO_BIN_EXE_vault-skills");

fn bash(scratch: &Scratch, script: &str) -> Run {
    Run::of(Command::new("bash").args(["-c", script, BINARY]).current_dir(scratch.path("")))
}

#[test]
#[ignore = "needs bash: make test-tools"]
fn bash_completes_a_command() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(vault-skills quarantine app); COMP_CWORD=2
        $(complete -p vault-skills | grep -o '_vault[a-z_]*') vault-skills app quarantine
        echo "${COMPREPLY[@]}""#;
    assert_eq!(bash(&Scratch::new(), script).expect(0).stdout, "approve\n");
}

#[test]
#[ignore = "needs man: make test-tools"]
fn man_shows_each_page() {
    let scratch = Scratch::new();
    bash(&scratch, r#""$0" man | man -l -"#).expect(0).says("perimeter firewall");
    let page = bash(&scratch, r#""$0" man --out man1 && man -M . vault-skills-quarantine-approve"#);
    page.expect(0).says("--reason").says("Examples:");
}

#[test]
#[ignore = "needs script: make test-tools"]
fn no_color_holds_on_a_terminal() {
    let scratch = Scratch::new();
    scratch.skill("tasks", "Sort them.");
    // The warning about the sandbox is a line of the log.
    for arguments in ["--help", "scan --wrong", "cdr tasks --no-sandbox"] {
        let is_coloured = |no_color: &str| {
            let terminal = format!(r#"script -qec "$0 {arguments}" /dev/null"#);
            bash(&scratch, &format!("TERM=xterm NO_COLOR={no_color} {terminal}"))
                .stdout
                .contains("\x1b[")
        };
        assert_eq!((is_coloured(""), is_coloured("1")), (true, false), "{arguments}");
    }
}

#[test]
#[ignore = "needs systemd-analyze: make test-tools"]
fn systemd_reads_the_unit_and_finds_it_hardened() {
    let scratch = Scratch::new();
    let unit = include_str!("../../../packaging/vault-skills.service");
    scratch.write("vault-skills.service", unit.replace("/usr/local/bin/vault-skills", BINARY));
    let verified =
        bash(&scratch, "systemd-analyze verify --man=no ./vault-skills.service").expect(0);
    assert!(!verified.stderr.contains("vault-skills.service"), "{}", verified.stderr);
    bash(&scratch, "systemd-analyze security --offline=yes --threshold=20 ./vault-skills.service")
        .expect(0);
}
