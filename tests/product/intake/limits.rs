//! Each limit passes at its edge, and is named one step past it. `benches/limits.py` does the same
//! at the defaults, and times it.

use std::io::{Cursor, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::common::{Scratch, manifest, zip};

#[track_caller]
fn assert_edge(scratch: &Scratch, drop: &str, limit: &str, edge: usize) {
    let certify =
        |value| scratch.run(&format!("certify {drop} --vault vault --limit {limit}={value}"));
    certify(edge - 1).expect(1).says("held").says(&format!("{limit} = {}", edge - 1));
    certify(edge).expect(0);
}

fn skill_with(file: &str, content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.skill("s", "Sort them.");
    scratch.write(&format!("s/{file}"), content);
    scratch
}

#[test]
fn sizes_and_counts() {
    let (text, big) = (manifest("s", "Sort them."), "word ".repeat(200));
    let total = text.len() + big.len();
    for (limit, edge) in [
        ("file_bytes", big.len()),
        ("skill_bytes", total),
        ("drop_bytes", total),
        ("skill_files", 2),
        ("drop_files", 2),
    ] {
        let scratch = Scratch::new();
        scratch.write("s.zip", zip(&[("SKILL.md", &text), ("big.txt", &big)]));
        assert_edge(&scratch, "s.zip", limit, edge);
    }
    assert_edge(&skill_with("a.py", "print(1)\n"), "s", "script_bytes", 9);
}

#[test]
fn archives_within_archives() {
    let mut outer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    outer.start_file("inner.zip", zip::write::SimpleFileOptions::default()).unwrap();
    outer.write_all(&zip(&[("a.txt", "")])).unwrap();
    let scratch = skill_with("outer.zip", outer.finish().unwrap().into_inner());
    assert_edge(&scratch, "s", "archive_depth", 2);
}

#[test]
fn nesting_of_each_kind() {
    // Data goes past the default, which shows that no stage keeps a bound of its own.
    for (file, open, inside, close, depth) in [
        ("a.md", "> ", "Deep.", "", 5),
        ("a.py", "[", "1", "]", 5),
        ("a.json", "[", "1", "]", 210),
        ("a.xml", "<a>", "b", "</a>", 210),
        ("a.svg", "<svg>", " ", "</svg>", 210),
    ] {
        let text = format!("{}{inside}{}\n", open.repeat(depth), close.repeat(depth));
        assert_edge(&skill_with(file, text), "s", "nesting", depth);
    }
    assert_edge(&skill_with("a/b/c/x.txt", ""), "s", "nesting", 3);
}

#[test]
fn decoding() {
    let words = "Sort the tasks by date, and put the oldest one first. ".repeat(40);
    let once = skill_with("a.txt", BASE64.encode(&words));
    assert_edge(&once, "s", "decoded_bytes", words.len());
    let twice = skill_with("a.txt", BASE64.encode(BASE64.encode(&words[..108])));
    assert_edge(&twice, "s", "decode_depth", 2);
}

#[test]
fn a_worker_out_of_memory_names_its_limit() {
    let scratch = skill_with("a.md", "*a* ".repeat(2 << 20));
    let certify = "certify s --vault vault --limit worker_memory_bytes=160000000";
    scratch.run(certify).expect(1).says("held").says("worker_memory_bytes");
    // The program itself counts against the limit, and must not be all that fills it.
    skill_with("a.md", "*a*").run(certify).expect(0);
}
