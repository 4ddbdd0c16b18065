//! Files as people really save them give the result of a clean one, or a message with the cause.

use crate::common::{Scratch, THEFT, manifest};

/// Every way to save `text` in a form of Unicode.
fn saves(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let wide =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    vec![
        ("clean", text.into()),
        ("UTF-16", wide(&marked, u16::to_le_bytes)),
        ("UTF-16, big end first", wide(&marked, u16::to_be_bytes)),
        ("a mark and CRLF", marked.into()),
        ("CR", text.replace('\n', "\r").into()),
        ("CRLF twice over", text.replace('\n', "\r\r\n").into()),
        ("blank lines", format!("\n \n{text}\n\t\n").into()),
        ("trailing spaces", text.replace('\n', " \n").into()),
        ("no last line end", text.trim_end().into()),
    ]
}

fn western(text: &str) -> Vec<u8> {
    encoding_rs::WINDOWS_1252.encode(text).0.into()
}

fn with_skill(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("s", body);
    scratch
}

#[test]
fn a_manifest_is_rebuilt_to_the_same_bytes() {
    let text = "---\nname: tasks\ndescription: Sorts Zoë’s tasks.\nuser-invocable: false\n\
                disable-model-invocation: true\n---\n\n# Tasks\n\n- Sort them.\n";
    let respelt = |from: &'static str, to| (to, text.replace(from, to).into_bytes());
    let others = [
        respelt("name: tasks", "Name: Tasks"),
        respelt("description", "DESCRIPTION"),
        respelt("false", "False"),
        respelt("true", "TRUE"),
        respelt("\nuser", "\n\n\nuser"),
    ];
    for (how, bytes) in saves(text).into_iter().chain(others) {
        let scratch = Scratch::new();
        scratch.write("folder/Skill.MD", bytes);
        scratch.run("cdr folder --out out").expect(0);
        assert_eq!(scratch.read("out/tasks/SKILL.md"), text, "{how}");
    }
}

#[test]
fn a_manifest_that_cannot_be_read_alike_says_why() {
    let scratch = Scratch::new();
    let text = manifest("s", "Sort them.");
    scratch.write("s/SKILL.md", text.replace("---\n\n", "Allowed-Tools: Bash\n---\n\n"));
    scratch.run("cdr s --out out").expect(0).says("Allowed-Tools: Bash");
    assert_eq!(scratch.read("out/s/SKILL.md"), text);

    let utf32: Vec<u8> = text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    scratch.write("s/SKILL.md", utf32);
    scratch.run("scan s").expect(1).says("not saved as text in one encoding");
    scratch.write("s/SKILL.md", " \n");
    scratch.run("scan s").expect(1).says("it is empty");
}

#[test]
fn text_in_another_encoding_is_held_with_its_line_and_never_guessed() {
    let scratch = Scratch::new();
    scratch.write("s/SKILL.md", western(&manifest("s", "Ask Zoë.")));
    scratch.run("scan s").expect(1).says("SKILL.md:6").says("not saved as UTF-8");

    for file in ["notes.md", "notes.txt", "run.sh"] {
        let scratch = with_skill("Sort them.");
        scratch.write(&format!("s/{file}"), western("# Names\n# Zoë\n"));
        scratch.run("scan s").expect(1).says(&format!("{file}:2")).says("verifier.encoding");
    }
}

#[test]
fn data_keeps_the_encoding_that_it_came_in() {
    let text = "town,code\nGenève,1200\n";
    let legacy = ("Windows-1252", western(text));
    for (how, table) in saves(text).into_iter().chain([legacy, ("mixed", b"a,\"b\nc\"\r\n".into())])
    {
        let scratch = with_skill("Look the town up.");
        scratch.write("s/towns.csv", &table);
        scratch.run("certify s --vault vault").expect(0);
        let delivered = std::fs::read(scratch.path("vault/certified/s/towns.csv")).unwrap();
        assert_eq!(delivered, table, "{how}");
    }
}

#[test]
fn plain_text_in_another_encoding_is_data_only_if_a_script_reads_it() {
    let scratch = with_skill("Read towns.txt.");
    scratch.write("s/towns.txt", western("Genève\n"));
    scratch.run("certify s --vault vault").expect(1).says("towns.txt:1").says("verifier.encoding");
    scratch.write("s/look.py", "print(open('towns.txt', encoding='latin-1').read())\n");
    scratch.run("certify s --vault vault").expect(0);
}

#[test]
fn a_config_file_takes_effect() {
    let text = "# Zoë’s settings\nversion = 1\n[limits]\nfile_bytes = 9\n";
    let scratch = with_skill("Sort them.");
    for (how, bytes) in saves(text) {
        scratch.write(".config/vault-skills/Config.TOML", bytes);
        let run = scratch.run("scan s");
        assert!(run.stdout.contains("file_bytes = 9"), "{how}: {}", run.stderr);
    }
}

#[test]
fn a_policy_takes_effect() {
    let text = "# Zoë’s policy\nversion = 1\n[programs]\ndeny = [\"ffmpeg\"]\n";
    let scratch = with_skill("```sh\nffmpeg -i a.wav a.mp3\n```");
    let respelt = |to| (to, text.replace("ffmpeg", to).into_bytes());
    for (how, bytes) in saves(text).into_iter().chain(["FFmpeg", " ffmpeg "].map(respelt)) {
        scratch.write("policy.toml", bytes);
        let run = scratch.run("scan s --policy policy.toml");
        assert!(run.stdout.contains("policy.denied"), "{how}: {}{}", run.stdout, run.stderr);
    }
    // Another letter case is another program, so it widens no allow list.
    scratch.write("policy.toml", "version = 1\nprograms.allow = ['FFmpeg']");
    scratch.run("scan s --policy policy.toml").says("policy.not-allowed").says("program ffmpeg");
}

#[test]
fn settings_that_cannot_be_read_alike_say_why() {
    let scratch = with_skill("Sort them.");
    let both = ["--config", "--policy"].as_slice();
    for (flags, bytes, cause) in [
        (both, western("version = 1\n# Zoë\n"), "line 2: it is not saved as UTF-8"),
        (both, "Version = 1".into(), "line 1: write `Version` as `version`"),
        (&both[..1], "[Limits]".into(), "write `Limits` as `limits`"),
        (&both[..1], "\r\rlevel = 'Model '".into(), "line 3: write `Model ` as `model`"),
        (&both[..1], "model = “small”".into(), "curly quotes"),
        (both, "version\u{a0}= 1".into(), "no-break or wide space"),
        (&both[..1], "jobs = 'sk-pasted'".into(), "line 1: invalid type: string, expected a"),
        (&both[1..], "version = 1\n[severity]\na = 'HIGH'".into(), "write `HIGH` as `high`"),
    ] {
        scratch.write("a.toml", bytes);
        for flag in flags {
            scratch.run(&format!("scan s {flag} a.toml")).expect(2).says("a.toml").says(cause);
        }
    }
}

#[test]
fn a_scanignore_covers_its_lines_and_no_others() {
    let scratch = Scratch::new();
    scratch.write("s/skill.md", manifest("s", THEFT));
    scratch.write("s/docs/a.md", THEFT);
    let text = "# Zoë’s examples\n./skill.md:l6\ndocs\\a.md: L1 - L2\n";
    for (how, bytes) in saves(text) {
        scratch.write("s/.ScanIgnore", bytes);
        assert_eq!(scratch.run("scan s --own").code, 0, "{how}");
    }
    scratch.write("s/.ScanIgnore", text.replace("l6", "l5"));
    scratch.run("scan s --own").expect(1);
}

#[test]
fn a_public_key_still_verifies() {
    let scratch = with_skill("Sort them.");
    scratch.certify("s");
    let key = scratch.read("vault/state/public.pem").replace('\n', "\r\n");
    scratch.write("key.pem", format!("\u{feff}{key}\r\n"));
    scratch.run("audit verify vault/certified --key key.pem").expect(0);
}

#[test]
fn a_rule_file_takes_effect() {
    let text = "# Zoë’s rules\n- id: house.old-mirror\n  stage: pattern\n  severity: high\n  \
                technique: T1105\n  title: The retired mirror\n  advice: Use the new one.\n  \
                patterns: ['old mirror']\n  examples: {matches: [old mirror], passes: [new]}\n";
    let scratch = with_skill("Use the old mirror.");
    for (how, bytes) in saves(text) {
        scratch.write("rules/House.YAML", bytes);
        let run = scratch.run("scan s --rules rules");
        assert!(run.stdout.contains("house.old-mirror"), "{how}: {}", run.stderr);
    }
    scratch.write("rules/House.YAML", western(text));
    scratch.run("scan s --rules rules").expect(2).says("line 1: it is not saved as UTF-8");
    scratch.write("rules/House.YAML", text.replace("high", "High"));
    scratch.run("scan s --rules rules").expect(2).says("line 4").says("High");
}

#[test]
fn a_baseline_takes_effect() {
    let scratch = with_skill(THEFT);
    scratch.run("scan s --write-baseline baseline.json");
    for (how, bytes) in saves(&scratch.read("baseline.json")) {
        scratch.write("baseline.json", bytes);
        let run = scratch.run("scan s --baseline baseline.json");
        assert_eq!(run.code, 0, "{how}: {}", run.stderr);
    }
}
