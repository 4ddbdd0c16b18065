//! A daemon that is not root, beside commands and drops of other users. These need root.

use std::os::unix::process::CommandExt;
use std::process::Command;

use super::*;
use crate::common::daemon::Daemon;

const SERVICE: u32 = 60_001;

/// With a vault of the service's. `None` if this user cannot act as another.
fn with_a_service() -> Option<Scratch> {
    if !nix::unistd::geteuid().is_root() {
        assert!(std::env::var_os("CI").is_none(), "only root can act as another user");
        eprintln!("skipped: only root can act as another user");
        return None;
    }
    let scratch = Scratch::new();
    scratch.sh(&format!(
        "cp \"$(command -v vault-skills)\" .; chmod 755 .; install -d -o {SERVICE} vault"
    ));
    Run::of(&mut as_service(&scratch, "keys generate")).expect(0);
    Some(scratch)
}

fn as_service(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = Command::new(scratch.path("vault-skills"));
    command.args(arguments.split(' ')).args(["--vault", "vault"]).env_clear();
    command.current_dir(scratch.path("")).uid(SERVICE).gid(SERVICE);
    command
}

#[test]
fn a_command_of_another_user_changes_nothing() {
    let Some(scratch) = with_a_service() else { return };
    scratch.skill("tasks", "Sort them.");
    let files = || scratch.sh("find vault -type f -printf '%p %U %s %T@\\n' | sort");
    let before = files();
    for command in
        ["keys rotate", "certify tasks", "skills recheck", "watch", "recover", "prune --keep 0"]
    {
        scratch.on_vault(command).expect(2).says(&format!("sudo -u '#{SERVICE}'"));
    }
    scratch.on_vault("doctor").expect(1).says("belongs to");
    for command in ["status", "skills list", "audit log", "report", "keys show"] {
        scratch.on_vault(command).expect(0);
    }
    assert_eq!(files(), before);
}

#[test]
fn status_health_and_doctor_say_why_a_daemon_cannot_work() {
    let Some(scratch) = with_a_service() else { return };
    let daemon = Daemon::of(&scratch, as_service(&scratch, "watch --rescan-seconds 1"));
    let is_healthy = || Run::of(&mut as_service(&scratch, "health")).code == 0;
    for (damage, repair, cause) in [
        (
            "chown 0 vault/state/private.pem",
            format!("chown {SERVICE} vault/state/private.pem"),
            "private.pem",
        ),
        ("chmod 555 vault/certified", "chmod 755 vault/certified".into(), "vault/certified"),
        ("mv vault/state/private.pem .", "mv private.pem vault/state".into(), "is missing"),
    ] {
        daemon.until(is_healthy);
        scratch.sh(damage);
        daemon.until(|| !is_healthy());
        for command in ["health", "status", "doctor"] {
            Run::of(&mut as_service(&scratch, command)).expect(1).says(cause);
        }
        scratch.sh(&repair);
    }
    daemon.until(is_healthy);
}

#[test]
fn a_drop_of_another_user_stays_under_its_name_and_is_reported() {
    let Some(scratch) = with_a_service() else { return };
    let watch =
        || Daemon::of(&scratch, as_service(&scratch, "watch --settle-ms 50 --rescan-seconds 1"));
    scratch.skill("vault/inbound/tasks", "Sort them.");
    for _restart in 0..2 {
        let daemon = watch();
        daemon.until_logged("cannot remove it");
        assert_eq!(scratch.list("vault/inbound"), ["tasks"]);
        daemon.until(|| scratch.on_vault("status").stdout.contains("belongs to user 0"));
        scratch.on_vault("health").expect(0);
    }
    assert_eq!(scratch.ledger(), ["certified tasks"]);

    let daemon = watch();
    scratch
        .sh(&format!("chmod -R a-w vault/inbound/tasks; chown -R {SERVICE} vault/inbound/tasks"));
    daemon.until_inbound_is(&[]);
    daemon.until(|| scratch.on_vault("status").code == 0);
}
