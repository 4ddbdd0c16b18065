//! From a drop to its documents.
//!
//! The first byte says what the rest is: a dropped file, or a listing to be made into a folder, a
//! tar or a zip. Listings get past the checksums that stop most changes to an archive.

use std::collections::HashSet;
use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::package::{self, Contents, Package};
use super::{Samples, skills};
use crate::skill::{
    Delivery, Entry, Finding, Limits, MANIFEST_FILE, Node, Rules, SafePath, Scope, Severity,
    SkillName, Snapshot,
};
use crate::worker::document::{Content, Document, Role};

/// In a listing, between entries. Each is a letter for its kind, a path, a line end and content.
const SEPARATOR: u8 = 0x1e;
const FORMS: u8 = 4;
const SCOPES: [Scope; 3] = [Scope::Units, Scope::Packages, Scope::Everything];

const LISTINGS: &[&str] = &[
    "fa/SKILL.md\n# A\x1exa/bin/run\necho\x1ela/tools\nbin\x1eha/copy\na/bin/run\x1efb/skill.md\n# B",
    "fSKILL.md\n# A\x1efa.py\n\x1efa.pyc\n\x1el.venv/python\n/bin/python\x1eld/up\n../a.py",
    "f.claude-plugin/plugin.json\n{\"name\":\"a\",\"hooks\":\"./h.json\"}\x1efh.json\n{}",
    "f.claude-plugin/marketplace.json\n{\"name\":\"a\",\"plugins\":[{\"source\":\"./b\"}]}",
    "fopenclaw.plugin.json\n{\"id\":\"a\"}\x1efpackage.json\n{\"main\":\"i.js\"}\x1efi.js\n1",
    "fREADME.md\n# A\x1efpyproject.toml\n[project]\nname = 'a'\x1efopencode.json\n{\"mcp\":{}}",
];

pub fn run(input: &[u8]) -> bool {
    let Some((&choice, rest)) = input.split_first() else { return false };
    // Small enough for a short input to cross.
    let limits = Limits {
        file_bytes: 8 << 10,
        skill_bytes: 16 << 10,
        skill_files: 12,
        drop_bytes: 32 << 10,
        drop_files: 24,
        ..Limits::default()
    };
    let drop = match choice % FORMS {
        0 => file(rest.to_vec()),
        1 => folder(rest),
        2 => file(tar(rest)),
        _ => file(zip(rest)),
    };
    let scope = SCOPES[usize::from(choice / FORMS) % SCOPES.len()];
    open(drop, &limits, scope, 0)
}

pub fn seeds(samples: Samples) -> Vec<Vec<u8>> {
    let listed = skills(samples).map(|skill| {
        let line = |it: &Entry| [b"f", &*it.path, b"\n", it.node.content()].concat();
        skill.entries.iter().map(line).collect::<Vec<_>>().join(&SEPARATOR)
    });
    let mut seeds = Vec::new();
    for listing in listed.chain(LISTINGS.iter().map(|listing| listing.as_bytes().to_vec())) {
        seeds.extend((FORMS + 1..2 * FORMS).map(|choice| [&[choice], &*listing].concat()));
        let nested = [b"\x01fSKILL.md\n# A\x1efkit.zip\n", &*zip(b"fa.txt\na")].concat();
        seeds.extend([[&[FORMS], &*zip(&listing)].concat(), nested]);
    }
    let packed = samples.iter().filter(|(path, _)| Snapshot::is_archive_name(path));
    seeds.extend(packed.map(|(_, bytes)| [&[0], &**bytes].concat()));
    seeds.sort();
    seeds.dedup();
    seeds
}

fn open(drop: Snapshot, limits: &Limits, scope: Scope, depth: usize) -> bool {
    let delivery = if scope == Scope::Units { Delivery::Rebuilt } else { Delivery::AsIs };
    let opened = match package::split(drop, limits, scope).map(|(contents, _)| contents) {
        Ok(Contents::Collection(members)) => {
            let paths = members.iter().flat_map(|member| &member.entries).map(|it| &it.path);
            paths.for_each(|path| assert!(can_lie_in_a_folder(path), "{}", path.escape_ascii()));
            let members = members.into_iter().filter(|_| depth < limits.archive_depth);
            return members
                .map(|it| usize::from(open(it, limits, scope, depth + 1)))
                .sum::<usize>()
                > 0;
        }
        Ok(contents) => Package::open_mended(contents, limits, delivery),
        Err(refusal) => Err(refusal),
    };
    opened.map(|package| check(&package, limits)).map_err(check_refusal).is_ok()
}

fn check_refusal(refusal: Finding) {
    assert!(Rules::builtin().get(&refusal.rule).is_some(), "{refusal:?}");
    assert!(crate::skill::Rules::builtin().severity_of(&refusal) >= Severity::High, "{refusal:?}");
}

fn check(Package { name, documents, declared, .. }: &Package, limits: &Limits) {
    assert_eq!(SkillName::try_from(name.to_string()).as_ref(), Ok(name));
    assert!(declared.is_some() || documents.iter().any(|it| it.path == MANIFEST_FILE));
    assert!(documents.len() <= limits.skill_files);

    let mut taken = HashSet::new();
    let mut total = 0;
    for Document { path, content, role, .. } in documents {
        // Decoding may lengthen text, but adds no character.
        let size = match content {
            Content::Text { text, .. } => text.chars().count(),
            Content::Binary { bytes, .. } => bytes.len(),
        };
        total += size;
        assert!(size <= limits.file_bytes && total <= limits.skill_bytes, "{path}");
        assert!(!path.starts_with('/') && path.split('/').all(|part| part != ".."), "{path}");
        if matches!(role, Role::Manifest | Role::Resource) {
            assert!(taken.insert(SafePath::new(path).unwrap().folded()), "{path} is there twice");
        }
    }
}

fn can_lie_in_a_folder(path: &[u8]) -> bool {
    !path.contains(&0)
        && path.split(|&byte| byte == b'/').all(|part| !matches!(part, b"" | b"." | b".."))
}

fn listed(listing: &[u8]) -> impl Iterator<Item = (u8, &[u8], &[u8])> {
    listing.split(|&byte| byte == SEPARATOR).filter_map(|entry| {
        let (&kind, rest) = entry.split_first()?;
        let end = rest.iter().position(|&byte| byte == b'\n')?;
        Some((kind, &rest[..end], &rest[end + 1..]))
    })
}

fn file(bytes: Vec<u8>) -> Snapshot {
    let entry = Entry { path: "drop.md".into(), node: Node::File { bytes, executable: false } };
    Snapshot { name: "drop.md".into(), is_folder: false, entries: vec![entry] }
}

fn folder(listing: &[u8]) -> Snapshot {
    let possible = listed(listing).filter(|(_, path, _)| can_lie_in_a_folder(path));
    let entries = possible.map(|(kind, path, content)| Entry {
        path: path.into(),
        node: match kind {
            b'l' => Node::Link { target: content.into() },
            b's' => Node::Special,
            _ => Node::File { bytes: content.into(), executable: kind == b'x' },
        },
    });
    Snapshot { name: "drop".into(), is_folder: true, entries: entries.collect() }
}

fn tar(listing: &[u8]) -> Vec<u8> {
    let fill =
        |field: &mut [u8], text: &[u8]| field.iter_mut().zip(text).for_each(|(a, b)| *a = *b);
    let mut tar = tar::Builder::new(Vec::new());
    for (kind, path, content) in listed(listing) {
        // Written raw, since the builder refuses the paths that matter.
        let mut header = tar::Header::new_gnu();
        let (kind, data, target): (_, &[u8], &[u8]) = match kind {
            b'f' | b'x' => (b'0', content, b""),
            b'h' => (b'1', b"", content),
            b'l' => (b'2', b"", content),
            b'p' => (b'x', content, b""),
            other => (other, content, b""),
        };
        fill(&mut header.as_old_mut().name, path);
        fill(&mut header.as_old_mut().linkname, target);
        header.as_old_mut().linkflag = [kind];
        header.set_size(data.len() as u64);
        header.set_cksum();
        tar.append(&header, data).unwrap();
    }
    tar.into_inner().unwrap()
}

fn zip(listing: &[u8]) -> Vec<u8> {
    let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (kind, path, content) in listed(listing) {
        let path = String::from_utf8_lossy(path).into_owned();
        // The writer refuses a name that it has had.
        if kind == b'l' {
            _ = zip.add_symlink(path, String::from_utf8_lossy(content).into_owned(), options);
        } else if zip.start_file(path, options).is_ok() {
            zip.write_all(content).unwrap();
        }
    }
    zip.finish().map(Cursor::into_inner).unwrap_or_default()
}
