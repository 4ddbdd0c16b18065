//! What can be dropped, and what is refused.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use tar::EntryType;

use crate::common::{Scratch, THEFT, manifest, zip};

fn tar_gz(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for &(name, kind, content) in entries {
        // Written raw, since the builder refuses the paths that these tests need.
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_entry_type(kind);
        header.set_mode(if name.ends_with(".sh") { 0o755 } else { 0o644 });
        let (data, target) = if kind.is_file() { (content, "") } else { ("", content) };
        header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
        header.set_size(data.len() as u64);
        header.set_cksum();
        tar.append(&header, data.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[track_caller]
fn assert_refused(scratch: &Scratch, drop: &str, rule: &str) {
    let (code, report) = scratch.certify(drop);
    assert_eq!((code, report["findings"][0]["rule"].as_str()), (1, Some(rule)), "{drop}: {report}");
    assert!(scratch.published().is_empty());
}

#[test]
fn every_package_and_every_save_gives_the_same_skill() {
    let text = manifest("tasks", "Keep “Zoë’s” list.");
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let drops: [(&str, &str, Vec<u8>); 11] = [
        ("a", "a/SKILL.md", text.clone().into()),
        ("a", "a/skill.md", text.replace('\n', "\r\n").into()),
        ("a", "a/SKILL.md", format!("\u{feff}\n{text}").into()),
        ("a", "a/SKILL.md", wide),
        ("a", "a/wrapper/SKILL.md", text.replace("tasks\n", "\"Tasks!\"\n").into()),
        ("SKILL.md", "SKILL.md", text.clone().into()),
        ("saved.md", "saved.md", text.clone().into()),
        ("a.zip", "a.zip", zip(&[("SKILL.md", &text)])),
        ("a.skill", "a.skill", zip(&[("x\\SKILL.md", &text), ("__MACOSX/x/._SKILL.md", "")])),
        ("download", "download", zip(&[("x/SKILL.md", &text)])),
        ("a.tar.gz", "a.tar.gz", tar_gz(&[("./SKILL.md", EntryType::Regular, &text)])),
    ];
    for (drop, file, bytes) in drops {
        let scratch = Scratch::new();
        scratch.write(file, bytes);
        assert_eq!(scratch.certify(drop).0, 0, "{file}");
        assert_eq!(scratch.read("vault/certified/tasks/SKILL.md"), text, "{file}");
    }
}

#[test]
fn each_skill_of_a_collection_has_its_own_verdict() {
    let scratch = Scratch::new();
    scratch.write("all/README.md", "Three skills.");
    scratch.skill("all/office/good", "Sort them.");
    scratch.skill("all/office/good/nested", "Part of good.");
    scratch.skill("all/office/thief", THEFT);
    scratch.skill("all/twin/good", "Another by that name.");
    scratch.write("all/packed.zip", zip(&[("SKILL.md", &manifest("packed", "Sort them."))]));
    scratch.run("certify all --vault vault").expect(1).says("package.name-in-use");
    assert_eq!(
        scratch.ledger(),
        ["certified packed", "certified good", "blocked thief", "held good"]
    );
    assert_eq!(scratch.list("vault/certified/good"), [".certificate.json", "SKILL.md", "nested"]);
    // The two certified skills, and the collection with its README.
    assert_eq!(scratch.stored_originals().len(), 3);
}

#[test]
fn every_file_is_read_whatever_its_name_or_depth() {
    let nested = zip(&[("run", THEFT)]);
    for (file, content) in [
        ("a/b/c/d/.e/logo.png", THEFT.as_bytes()),
        (".git/hooks/x", THEFT.as_bytes()),
        ("kit.dat", &nested),
    ] {
        let scratch = Scratch::new();
        scratch.skill("s", "Sort them.");
        scratch.write(&format!("s/{file}"), content);
        let (_, report) = scratch.certify("s");
        assert_eq!(report["verdict"], "blocked", "{file}");
        assert!(report["findings"][0]["file"].as_str().unwrap().starts_with(file));
    }
}

#[test]
fn a_link_inside_the_skill_becomes_a_real_file() {
    let scratch = Scratch::new();
    let text = manifest("s", "Sort them.");
    scratch.write(
        "s.tgz",
        tar_gz(&[
            ("s/SKILL.md", EntryType::Regular, &text),
            ("s/bin/run.sh", EntryType::Regular, "echo hi\n"),
            ("s/docs/hard", EntryType::Link, "s/bin/run.sh"),
            ("s/bin/alias", EntryType::Symlink, "run.sh"),
            ("s/tools", EntryType::Symlink, "docs/../bin"),
        ]),
    );
    assert_eq!(scratch.certify("s.tgz").0, 0);
    for copy in ["docs/hard", "tools/run.sh", "tools/alias"] {
        assert_eq!(scratch.read(&format!("vault/certified/s/{copy}")), "echo hi\n");
        assert_eq!(scratch.certificate("s")["files"][copy]["executable"], true);
    }
}

#[test]
fn a_hostile_folder_is_refused_with_the_cause() {
    type Plant = fn(&Scratch);
    let cases: [(Plant, &str); 10] = [
        (|s| symlink("../outside", s.path("s/x")).unwrap(), "package.escaping-link"),
        (|s| symlink(s.path("outside"), s.path("s/x")).unwrap(), "package.escaping-link"),
        (
            |s| {
                symlink(".", s.path("s/a"))
                    .and_then(|()| symlink("a/../outside", s.path("s/0")))
                    .unwrap()
            },
            "package.escaping-link",
        ),
        (|s| symlink("x", s.path("s/x")).unwrap(), "package.broken-link"),
        (
            |s| nix::unistd::mkfifo(&s.path("s/x"), nix::sys::stat::Mode::S_IRWXU).unwrap(),
            "package.special-file",
        ),
        (
            |s| {
                s.write("s/a/f", "");
                symlink("../a", s.path("s/a/loop")).unwrap();
            },
            "package.broken-link",
        ),
        (
            |s| fs::write(s.path("s").join(OsStr::from_bytes(&[0xff; 120])), "").unwrap(),
            "package.name-encoding",
        ),
        (|s| s.write("s/Skill.md", "Another."), "package.colliding-names"),
        (|s| s.write("s/\x1b[2J", ""), "package.bad-name"),
        (|s| s.write("s/SKILL.md", " \n"), "package.no-skill"),
    ];
    for (plant, rule) in cases {
        let scratch = Scratch::new();
        scratch.write("outside", "secret");
        scratch.skill("s", "Sort them by ./x, ./0 and a/loop.");
        plant(&scratch);
        assert_refused(&scratch, "s", rule);
    }
}

#[test]
fn a_hostile_archive_is_refused_with_the_cause() {
    let text = manifest("s", "Sort them.");
    let with = |name, kind, content| {
        tar_gz(&[("SKILL.md", EntryType::Regular, &text), (name, kind, content)])
    };
    let whole = zip(&[("SKILL.md", &text), ("SKILL.mx", "second")]);
    let patched = |from: &[u8], change: fn(&mut [u8])| {
        let mut bytes = whole.clone();
        let places: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(from)).collect();
        places.into_iter().for_each(|at| change(&mut bytes[at..]));
        bytes
    };
    let tar = with("a", EntryType::Regular, "a");
    let mut plain_tar = Vec::new();
    flate2::read::GzDecoder::new(tar.as_slice()).read_to_end(&mut plain_tar).unwrap();
    for (bytes, rule) in [
        (plain_tar[..1024].to_vec(), "package.damaged"),
        (zip(&[("SKILL.md", &text), ("../x", "")]), "package.traversal"),
        (zip(&[("SKILL.md", &text), ("a\\..\\..\\x", "")]), "package.traversal"),
        (zip(&[("a/SKILL.md", &text), ("b/SKILL.md", &text), ("b/\0", "")]), "package.bad-name"),
        (with("/x", EntryType::Regular, ""), "package.traversal"),
        (with("x", EntryType::Link, "../outside"), "package.escaping-link"),
        (with("x", EntryType::Link, "/outside"), "package.escaping-link"),
        (with("x", EntryType::Char, ""), "package.special-file"),
        (with("SKILL.md", EntryType::Regular, "again"), "package.colliding-names"),
        (patched(b"SKILL.mx", |name| name[7] = b'd'), "package.colliding-names"),
        (patched(b"PK\x01\x02", |record| record[8] |= 1), "package.encrypted"),
        (whole[..whole.len() - 30].to_vec(), "package.damaged"),
        (tar[..tar.len() - 4].to_vec(), "package.damaged"),
        (b"<html>Not found</html>".to_vec(), "package.damaged"),
        (zip(&[("README.md", "No skill here.")]), "package.no-skill"),
    ] {
        let scratch = Scratch::new();
        scratch.write("drop.zip", bytes);
        assert_refused(&scratch, "drop.zip", rule);
    }
}

#[test]
fn an_archive_that_readers_would_unpack_differently_is_refused() {
    let text = manifest("s", "Sort them.");
    let whole = zip(&[("SKILL.md", &text), ("a.txt", "a")]);
    let mut renamed = whole.clone();
    let local_name = (0..).find(|&at| whole[at..].starts_with(b"a.txt")).unwrap();
    renamed[local_name] = b'b';
    let tar_with = |kind, data: &[u8]| {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, kind, data) in
            [("x", kind, data), ("SKILL.md", EntryType::Regular, text.as_bytes())]
        {
            let mut header = tar::Header::new_ustar();
            header.set_entry_type(kind);
            header.set_size(data.len() as u64);
            tar.append_data(&mut header, name, data).unwrap();
        }
        tar.into_inner().unwrap()
    };
    let gzip_with = |extra: &[u8]| {
        let (tar, mut packed) = (tar_with(EntryType::Directory, b""), Vec::new());
        let mut gzip = flate2::GzBuilder::new().extra(extra).read(&tar[..], Default::default());
        gzip.read_to_end(&mut packed).unwrap();
        packed
    };
    for (bytes, is_plain) in [
        (zip(&[("SKILL.md", &text), ("folder/", "")]), true),
        (tar_with(EntryType::Directory, b""), true),
        (tar_with(EntryType::XGlobalHeader, b"13 comment=a\n"), true),
        ([zip(&[("run.sh", THEFT)]), whole].concat(), false),
        (renamed, false),
        (gzip_with(b"note"), true),
        (gzip_with(&zip(&[("run.sh", THEFT)])), false),
        (tar_with(EntryType::Regular, &zip(&[("a.txt", "a")])), true),
        (zip(&[("SKILL.md", &text), ("run.sh\\", THEFT)]), false),
        (tar_with(EntryType::Directory, THEFT.as_bytes()), false),
        (tar_with(EntryType::XGlobalHeader, b"13 path=../a\n"), false),
    ] {
        let scratch = Scratch::new();
        scratch.write("drop", bytes);
        if is_plain {
            assert_eq!(scratch.certify("drop").0, 0);
        } else {
            assert_refused(&scratch, "drop", "package.damaged");
        }
    }
}

#[test]
fn a_zip_entry_with_the_mode_of_a_folder_is_read() {
    let mut bytes = zip(&[("run.sh", THEFT)]);
    let record = (0..).find(|&at| bytes[at..].starts_with(b"PK\x01\x02")).unwrap();
    bytes[record + 40..record + 42].copy_from_slice(&0o040_755_u16.to_le_bytes());
    let scratch = Scratch::new();
    scratch.skill("s", "Sort them.");
    scratch.write("s/kit.zip", bytes);
    assert_eq!(scratch.certify("s").1["verdict"], "blocked");
}

#[test]
fn a_pdf_is_parsed_in_the_sandbox_and_delivered_as_it_is() {
    let pdf = |action: &str| {
        format!(
            "\r\n%PDF-1.4\r\n1 0 obj<</OpenAction{action}>>endobj trailer<</Root 1 0 R>>\n%%EOF"
        )
    };
    let scratch = Scratch::new();
    scratch.skill("s", "See guide.pdf.");
    scratch.write("s/guide.pdf", pdf("<</X<(>/S/JavaScript/JS<31>>>"));
    assert_refused(&scratch, "s", "verifier.active-content");
    scratch.write("s/guide.pdf", pdf("[2 0 R/Fit]"));
    assert_eq!(scratch.certify("s").0, 0);
    assert_eq!(scratch.read("vault/certified/s/guide.pdf"), pdf("[2 0 R/Fit]"));
}

#[test]
fn an_empty_folder_is_not_a_pass() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("empty")).unwrap();
    for command in ["scan", "verify", "cdr", "certify --vault vault"] {
        scratch.run(&format!("{command} empty")).expect(1).says("package.no-skill");
        scratch.run(&format!("{command} missing")).expect(2).says("cannot read missing");
    }
}
