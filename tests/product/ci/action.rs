//! Runs `action.yml` as the runner does: expressions filled in, then its step under bash.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

const ACTION: &str = env!("CARGO_MANIFEST_DIR");
const BINARY: (&str, &str) = ("binary", env!("CARGO_BIN_EXE_vault-skills"));

/// In the workspace `work/`. Returns the run, and what the step wrote to `GITHUB_OUTPUT`.
fn run(scratch: &Scratch, inputs: &[(&str, &str)]) -> (Run, String) {
    let action: Value = serde_saphyr::from_str(include_str!("../../../action.yml")).unwrap();
    let fill = |text: &Value| {
        let declared = action["inputs"].as_object().unwrap().iter();
        declared.fold(text.as_str().unwrap().to_owned(), |text, (name, input)| {
            let given = inputs.iter().find(|(given, _)| given == name).map(|(_, value)| *value);
            text.replace(
                &format!("${{{{ inputs.{name} }}}}"),
                given.or(input["default"].as_str()).unwrap(),
            )
        })
    };
    let [step] = action["runs"]["steps"].as_array().unwrap().as_slice() else { panic!("one step") };
    assert_eq!(
        action["outputs"]["sarif-file"]["value"],
        format!("${{{{ steps.{}.outputs.sarif-file }}}}", step["id"].as_str().unwrap())
    );
    scratch.write("temp/step.sh", fill(&step["run"]));
    scratch.write("temp/output", "");
    let run = Run::of(
        Command::new("bash")
            .args(["--noprofile", "--norc", "-eo", "pipefail"])
            .arg(scratch.path("temp/step.sh"))
            .current_dir(scratch.path("work"))
            .env_clear()
            .env(
                "PATH",
                format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap()),
            )
            .env("HOME", scratch.path(""))
            .env("GITHUB_ACTION_PATH", ACTION)
            .env("GITHUB_OUTPUT", scratch.path("temp/output"))
            .env("RUNNER_TEMP", scratch.path("temp"))
            .envs(step["env"].as_object().unwrap().iter().map(|(name, value)| (name, fill(value)))),
    );
    (run, scratch.read("temp/output"))
}

#[test]
fn it_fails_on_new_findings_and_leaves_sarif_either_way() {
    let scratch = Scratch::new();
    scratch.skill("work/my skills/held", "Today is !`date`.");
    scratch.skill("work/-thief", &format!("{THEFT} ##[warning]forged"));
    let (failed, output) = run(&scratch, &[BINARY]);
    let log = failed.expect(1).stdout;
    let sarif = scratch.read(output.trim_end().strip_prefix("sarif-file=").unwrap());
    assert!(sarif.contains("\"-thief/SKILL.md\""));
    // The runner obeys nothing between the first line and the last.
    let token = log.lines().next().unwrap().strip_prefix("::stop-commands::").unwrap();
    assert!(
        token.len() == 32 && log.ends_with(&format!("\n::{token}::\n")) && log.contains("forged")
    );

    let held = ("path", "my skills");
    let lenient = ("fail-on", "blocked");
    run(&scratch, &[BINARY, held]).0.expect(1);
    run(&scratch, &[BINARY, held, lenient]).0.expect(0);
    run(&scratch, &[BINARY, held, lenient, ("strict", "true")]).0.expect(1);
    run(&scratch, &[BINARY, ("path", "my skills\n-thief\n")]).0.expect(1);
    Run::of(
        scratch.command("scan . --write-baseline known.json").current_dir(scratch.path("work")),
    )
    .expect(0);
    let (passed, output) =
        run(&scratch, &[BINARY, ("baseline", "known.json"), ("sarif-file", "a.sarif")]);
    passed.expect(0);
    assert_eq!(output, "sarif-file=a.sarif\n");
}

#[test]
fn no_input_is_run_or_taken_for_a_flag() {
    let scratch = Scratch::new();
    scratch.skill("work/thief", THEFT);
    for name in ["path", "fail-on", "strict", "own", "baseline", "sarif-file", "binary"] {
        for value in ["$(touch ran)", "\"; touch ran; \"", "a\nother=1", "--help"] {
            let (run, output) = run(&scratch, &[(name, value), BINARY]);
            assert!(run.code != 0 && !output.contains("other="), "{name}: {value}");
            assert!(!scratch.path("work/ran").exists(), "{name}: {value}");
        }
    }
}

/// A stand-in for cargo, since the real one would compile the crate again.
#[test]
fn with_no_binary_it_builds_its_own_source_away_from_the_workspace() {
    let scratch = Scratch::new();
    scratch.skill("work/good", "Sort them.");
    let cargo = format!(
        "#!/bin/sh\necho \"$PWD $*\"\nmkdir -p \"$8/bin\"\nln -s '{}' \"$8/bin\"\n",
        BINARY.1
    );
    scratch.write("bin/cargo", cargo);
    std::fs::set_permissions(scratch.path("bin/cargo"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    run(&scratch, &[])
        .0
        .expect(0)
        .says(&format!("{ACTION} install --locked --features fast-path --path . --root"))
        .says("passed ");
}
