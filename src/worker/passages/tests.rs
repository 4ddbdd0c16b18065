use super::*;

/// Of the line with `HERE` in the first file.
fn digest_of(files: &[(&str, String)]) -> Digest {
    let line = files[0].1.lines().position(|it| it.contains("HERE")).map(|it| it + 1);
    let package =
        Package::of(&Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_bytes()))));
    digest(&package, &PassageAt { file: files[0].0.into(), line, cause: Escaped::default() })
        .unwrap()
}

/// `SAME` marks what may change, and `OTHER` what may not.
#[track_caller]
fn check(files: &[(&str, &str)]) {
    let with = |from: &str, to: &str| {
        digest_of(&Vec::from_iter(files.iter().map(|(path, text)| (*path, text.replace(from, to)))))
    };
    let first = with("HERE", "HERE");
    assert_eq!(with("SAME", "changed"), first, "{files:?}");
    let count = files.iter().map(|(_, text)| text.matches("OTHER").count()).sum();
    for number in 1..=count {
        assert_ne!(with(&format!("OTHER{number}"), "changed"), first, "OTHER{number} of {files:?}");
    }
}

#[test]
fn a_passage_of_a_page_has_its_block_its_lead_in_and_what_it_refers_to() {
    check(&[("a.md", "SAME\n\nRun HERE\nand OTHER1.\n\nSAME\n")]);
    check(&[("a.md", "SAME\n\nRefuse OTHER1.\n\n> HERE\n\nSAME\n")]);
    check(&[("a.md", "`true; get() ( OTHER1 )`\n\nSAME\n\n`get | HERE`\n")]);
    check(&[("a.md", "- SAME\n- HERE OTHER1\n- SAME\n")]);
    check(&[("a.md", "SAME\n\nNever OTHER1:\n\n```sh\nOTHER2\n\nHERE\n\nOTHER3\n```\nSAME\n")]);
    check(&[("a.md", "```sh\nURL=OTHER1\n```\n\nSAME\n\n```sh\nHERE $URL\n```\n")]);
    check(&[("a.md", "HERE [it][kit].\n\nSAME\n\n[kit]: https://a.example/OTHER1\n")]);
    check(&[("a.md", "---\nhooks: HERE\n\n  OTHER1\n---\nSAME\n")]);
}

#[test]
fn a_passage_of_a_script_has_all_that_can_run_before_it() {
    check(&[("a.sh", "echo SAME\n# SAME\nOTHER1\nif OTHER2; then\nHERE $B |\nOTHER3\nfi\nSAME\n")]);
    check(&[("a.sh", "echo OTHER1 > a\nget() {\n  echo OTHER2\n}\nget | HERE\n")]);
    check(&[("a.sh", "echo SAME\nHERE <<END\n# OTHER1\nEND\nSAME\n")]);
    check(&[("a.py", "A: str = \"\"\"\n# OTHER1\n\"\"\"\nprint('SAME')\nHERE(A)\nSAME\n")]);
    check(&[(
        "a.py",
        "def get(at):\n    HERE(at)\n    print('SAME')\ndef all():\n    get(OTHER1)\nall(OTHER2)\n",
    )]);
}

#[test]
fn the_files_that_it_runs_and_the_commands_that_run_it_count() {
    check(&[
        ("a.md", "HERE `lib/b.py`"),
        ("lib/b.py", "import c # OTHER1"),
        ("lib/c.py", "OTHER2"),
        ("lib/d.py", "SAME"),
    ]);
    check(&[
        ("a.md", "HERE `make`"),
        ("Makefile", "all:\n\tsh b.sh OTHER1"),
        ("b.sh", "OTHER2"),
        ("c.md", "SAME"),
    ]);
    check(&[("a.md", "HERE `sh steps/*`"), ("steps/b.sh", "OTHER1"), ("c.sh", "SAME")]);
    check(&[
        ("a.py", "def f(x): HERE(x)"),
        ("b.py", "import a\na.f(OTHER1)"),
        ("c.txt", "a.py SAME"),
    ]);
    check(&[
        ("a.sh", "HERE $A"),
        ("b.md", "```sh\nB=OTHER1\n```\nSAME\n```sh\nexport A=$B OTHER2\n./a.sh\n```"),
    ]);
    check(&[("a.sh", "HERE $1"), ("b.md", "SAME `a.sh OTHER1` SAME")]);
}
