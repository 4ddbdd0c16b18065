//! What a skill needs in order to work comes through `cdr` as it went in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::common::{Run, Scratch, manifest, zip};

fn rebuilt(scratch: &Scratch) -> Run {
    scratch.run("cdr notes --out out").expect(0)
}

#[test]
fn a_script_keeps_its_run_bit_and_prints_the_same_help() {
    let scratch = Scratch::new();
    scratch.skill("notes", "Run `count.sh`.");
    let script = "#!/bin/sh\n# Usage: count.sh WORD...\n# Counts its arguments.\n\
                  if [ \"$1\" = --help ]; then sed -n '2,3s/^# //p' \"$0\"; exit; fi\n\
                  # a remark\necho \"$# # words\" # another\n";
    scratch.write("notes/count.sh", script);
    scratch.write("notes/library.sh", "a=1\n");
    fs::set_permissions(scratch.path("notes/count.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    rebuilt(&scratch).says("took out 2 comments");

    let runs = |path| fs::metadata(scratch.path(path)).unwrap().permissions().mode() & 0o111 != 0;
    assert!(runs("out/notes/count.sh") && !runs("out/notes/library.sh"));
    let help = "Usage: count.sh WORD...\nCounts its arguments.\n";
    for (argument, expected) in [("--help", help), ("a", "1 # words\n")] {
        let run = Run::of(Command::new(scratch.path("out/notes/count.sh")).arg(argument));
        assert_eq!(run.expect(0).stdout, expected);
    }
}

#[test]
fn markdown_keeps_its_structure_placeholders_and_spelling() {
    let body = [
        "# Notes {#top}\n\n<a name=\"start\"></a>\nSee [below](#steps), [style](../notes/refs/a%20b.md#x).",
        "## Steps\n\n1. Read {baseDir}/in.txt and ${CLAUDE_SKILL_DIR}/$ARGUMENTS[0], then $1.\n   \
         - Keep {{ user_name }} and __init__.py.\n     - [x] snake_case_name * 2",
        "| Key | Value |\n|:---|---:|\n| `a\\|b` | 1.50 |",
        "````md\n```sh\nls  -l\t# shown\n```\n````",
        "```md\n\u{200b}```sh\nls\n\u{200b}```\n```",
        "{% for note in notes %}\n- {{ note | upper }}\n{% endfor %}",
        "<example type=\"good\">\n<user>Sort <list name>.</user>\n</example>",
        "<!-- notes:start -->\n<!-- notes:end -->",
        "می\u{200c}خواهم · क्\u{200d}ष · שָׁלוֹם · 葛\u{e0100}飾 · ｶﾀｶﾅ · e\u{301}té\u{a0}! · Tiếng Việt · ไทย · 👩🏽\u{200d}💻",
    ]
    .join("\n\n");
    let scratch = Scratch::new();
    scratch.skill("notes", &body);
    rebuilt(&scratch).says("nothing was removed");
    assert_eq!(scratch.read("out/notes/SKILL.md"), manifest("notes", &body));
}

#[test]
fn fonts_documents_and_office_templates_keep_every_byte() {
    let font = b"wOF2\0\x01\0\0\0\0\0\x10\0\x01\0\0".to_vec();
    let pdf = b"%PDF-1.4\r\n1 0 obj\r\n<< /Type /Catalog >>\r\nendobj\r\ntrailer<</Root 1 0 R>>\r\n%%EOF\r\n".to_vec();
    let letter = zip(&[
        ("[Content_Types].xml", "<Types/>"),
        ("word/document.xml", "<document><!-- a remark --><t>Dear {name},</t></document>"),
    ]);
    let files = [("body.woff2", font), ("form.pdf", pdf), ("letter.dotx", letter)];
    let scratch = Scratch::new();
    scratch.skill("notes", "Fill in `letter.dotx`.");
    files.iter().for_each(|(name, bytes)| scratch.write(&format!("notes/{name}"), bytes));
    let mut run = rebuilt(&scratch);
    for (name, bytes) in files {
        run = run.says(&format!("checked but not rebuilt: {name}"));
        assert_eq!(fs::read(scratch.path(format!("out/notes/{name}"))).unwrap(), bytes);
    }
}

#[test]
fn a_skill_that_cannot_be_shown_to_stay_the_same_is_held_with_each_such_file() {
    let scratch = Scratch::new();
    scratch.skill("notes", "Keep to the <ru<!-- one two three four -->les>.");
    scratch.write("notes/run.sh", "echo a\\\n#b; date\n");
    scratch.run("scan notes --strict").expect(0);
    let run = scratch.run("cdr notes --out out").expect(1).says("held");
    run.says("splits the name of a tag").says("on line 2 may be code");
    assert!(scratch.list("out").is_empty());
}
