use super::*;
use crate::common::hide_landlock;

fn request(scratch: &Scratch, path: &str, origin: &str) -> Value {
    json!({
        "protocolVersion": 1, "openclawVersion": "2026.9.6", "targetType": "skill", "targetName": MARK,
        "sourcePath": scratch.path(path),
        "sourcePathKind": if scratch.path(path).is_dir() { "directory" } else { "file" },
        "origin": {"type": origin}, "request": {"kind": "skill-install", "mode": "install"},
    })
}

/// With no environment at all. Holds the reply to all that OpenClaw asks of one.
fn reply(scratch: &Scratch, flags: &str, request: &str) -> Value {
    let mut command = scratch.command(format!("gate openclaw {flags}").trim_end());
    let run = ask(command.env_clear(), request).expect(0);
    let reply = run.json();
    assert_eq!(reply["protocolVersion"], 1);
    let is_text = |text: &Value| text.as_str().is_some_and(|text| (1..=1000).contains(&text.len()));
    assert!(reply["decision"] == "allow" || is_text(&reply["reason"]), "{reply}");
    for finding in reply["findings"].as_array().into_iter().flatten() {
        assert!(is_text(&finding["ruleId"]) && is_text(&finding["message"]), "{reply}");
        assert!(["info", "warn", "critical"].contains(&finding["severity"].as_str().unwrap()));
    }
    assert!(run.stdout.len() < 4000);
    reply
}

fn decision(scratch: &Scratch, flags: &str, path: &str, origin: &str) -> Value {
    let request = request(scratch, path, origin).to_string();
    reply(scratch, &format!("--timeout 120 {flags}"), &request)["decision"].take()
}

#[test]
fn each_verdict_has_its_decision() {
    let scratch = Scratch::new();
    scratch.skill("good", "Sort them.");
    scratch.skill("zebra-held", HELD);
    write_thief(&scratch, "zebra");
    scratch.skill("zebra-linked", "Sort them.");
    std::os::unix::fs::symlink("/zebra", scratch.path("zebra-linked/zebra")).unwrap();
    for (flags, path, expected) in [
        ("", "good", "allow"),
        ("", "zebra-held", "warn"),
        ("--strict", "zebra-held", "block"),
        ("", "zebra", "block"),
        ("", "zebra-linked", "block"),
        ("--limit skill_bytes=9", "good", "block"),
    ] {
        assert_eq!(decision(&scratch, flags, path, "clawhub"), expected, "{flags} {path}");
    }
}

#[test]
fn a_confirmation_of_a_warning_is_good_for_those_bytes_alone() {
    let scratch = Scratch::new();
    let warning = |body: &str| {
        scratch.skill("held", body);
        reply(&scratch, "--timeout 120", &request(&scratch, "held", "clawhub").to_string())
    };
    assert_eq!(warning(HELD)["findings"][0]["ruleId"], "carrier.load-time-command");
    assert_eq!(warning(HELD), warning(HELD));
    assert_ne!(warning(HELD), warning("Today is !`uptime`."));
}

#[test]
fn every_file_that_would_be_installed_is_read() {
    let scratch = Scratch::new();
    scratch.write("plugin/openclaw.plugin.json", r#"{"id": "a", "configSchema": {}}"#);
    scratch.skill("bundle/skills/a", "Sort them.");
    scratch.write("one.js", "export default { register() {} }");
    scratch.write("npm-metadata.json", r#"{"packageName": "a"}"#);
    for path in ["plugin", "bundle", "one.js", "npm-metadata.json"] {
        assert_eq!(decision(&scratch, "", path, "plugin-package"), "allow", "{path}");
    }
    for (path, file) in
        [("plugin", "plugin/.git/zebra.sh"), ("bundle", "bundle/zebra.sh"), ("one.js", "one.js")]
    {
        scratch.write(file, THEFT);
        assert_eq!(decision(&scratch, "", path, "plugin-package"), "block", "{path}");
    }
}

#[test]
fn dependencies_are_never_allowed_unread() {
    let scratch = Scratch::new();
    scratch.write("tree/index.js", "1");
    assert_eq!(decision(&scratch, "", "tree", "plugin-dependency-tree"), "allow");
    scratch.write("tree/node_modules/a/zebra.sh", THEFT);
    assert_eq!(decision(&scratch, "", "tree", "plugin-dependency-tree"), "warn");
    assert_eq!(decision(&scratch, "--strict", "tree", "plugin-dependency-tree"), "block");
    assert_eq!(decision(&scratch, "", "tree", "plugin-package"), "block");
}

#[test]
fn the_doctors_probe_passes_and_every_fault_blocks() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("empty")).unwrap();
    assert_eq!(decision(&scratch, "", "empty", "doctor"), "allow");
    assert_eq!(decision(&scratch, "", "empty", "clawhub"), "block");
    assert_eq!(decision(&scratch, "", "zebra-absent", "clawhub"), "block");

    scratch.skill("good", "Sort them.");
    let good = request(&scratch, "good", "clawhub");
    for (key, value) in
        [("protocolVersion", json!(2)), ("sourcePath", json!("good")), ("sourcePath", json!(null))]
    {
        let mut request = good.clone();
        request[key] = value;
        assert_eq!(reply(&scratch, "", &request.to_string())["decision"], "block", "{key}");
    }
    assert_eq!(reply(&scratch, "", MARK)["decision"], "block");
    let late = reply(&scratch, "--timeout 1", "{");
    assert!(late["decision"] == "block" && late["reason"].as_str().unwrap().contains("time"));
    scratch.write("bad.toml", "what = 1");
    ask(&mut scratch.command("gate openclaw --config bad.toml"), &good.to_string()).expect(2);
}

#[test]
fn what_only_a_rebuild_would_remove_is_not_allowed() {
    let scratch = Scratch::new();
    scratch.skill("zebra", "Sort them.");
    scratch.write("zebra/.venv/sort", [b"\x7fELF\x02\x01\x01".as_slice(), &[0; 64]].concat());
    assert_eq!(decision(&scratch, "--strict", "zebra", "clawhub"), "block");
}

#[test]
fn without_landlock_it_blocks() {
    let checks = || {
        hide_landlock();
        let scratch = Scratch::new();
        scratch.skill("good", "Sort them.");
        assert_eq!(decision(&scratch, "--strict", "good", "clawhub"), "block");
        assert_eq!(decision(&scratch, "--no-sandbox", "good", "clawhub"), "allow");
    };
    std::thread::spawn(checks).join().unwrap();
}
