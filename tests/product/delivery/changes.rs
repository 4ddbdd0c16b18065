//! Nothing is changed in silence.

use super::*;

#[test]
fn each_change_is_in_the_report_and_in_the_diff() {
    type Change = fn(&Scratch);
    let cases: [(Change, &str); 7] = [
        (|s| s.write("s/SKILL.md", manifest("My_Skill", "Sort.")), "SKILL.md name"),
        (|s| s.write("s/SKILL.md", "---\nname: s\n---\n\nSort.\n"), "SKILL.md header"),
        (|s| s.write("s/a.md", "Text.\r\n"), "a.md encoding"),
        (|s| s.write("s/a.py", "\u{feff}print(1)\n"), "a.py encoding"),
        (|s| fs::rename(s.path("s/SKILL.md"), s.path("s/skill.md")).unwrap(), "skill.md file_name"),
        (|s| symlink("a.md", s.path("s/b.md")).unwrap(), "b.md added"),
        (|s| s.write("s/node_modules/a/b.js", "1"), "node_modules/ file"),
    ];
    skill_with("a.md", "Text.\n").run("cdr s --diff").expect(0).says("nothing differs");
    for (change, listed) in cases {
        let scratch = skill_with("a.md", "Text.\n");
        change(&scratch);
        assert_eq!(changes(&scratch, "s"), [listed]);
        let file = listed.split(' ').next().unwrap();
        scratch.run("cdr s --diff").expect(0).says(&format!("--- a/{file}"));
    }
}

#[test]
fn a_name_from_macos_matches_its_link() {
    let (apart, joined) = ("re\u{301}sume\u{301}.md", "r\u{e9}sum\u{e9}.md");
    for written in [apart, joined] {
        let scratch = skill_with(apart, "Text.\n");
        scratch.skill("s", &format!("Read [this]({written})."));
        assert_eq!(changes(&scratch, "s").len(), usize::from(written == joined));
        assert!(is_delivered(&scratch, &format!("s/{written}")));
    }
}

#[test]
fn a_name_in_a_zip_is_not_guessed_at() {
    let scratch = Scratch::new();
    let named = |name: &[u8]| {
        let mut bytes = zip(&[("SKILL.md", &manifest("s", "Sort.")), ("ZZ.md", "Text.")]);
        let places: Vec<_> =
            (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"ZZ.md")).collect();
        places.into_iter().for_each(|at| bytes[at..at + 2].copy_from_slice(name));
        scratch.write("s.zip", bytes);
        certify(&scratch, "s.zip")
    };
    // Many tools write UTF-8 without saying so.
    named("é".as_bytes()).expect(0);
    assert!(is_delivered(&scratch, "s/é.md"));
    named(b"\xd6\xd0").expect(1).says("held").says("package.name-encoding");
}
