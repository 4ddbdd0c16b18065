//! The input is a `SKILL.md`.

use serde_json::Value;

use super::package::{self};
use super::{Samples, rebuild};
use crate::skill::{MANIFEST_FILE, SkillName};
use crate::worker::document::Document;
use crate::worker::document::{encoding, frontmatter};
use crate::worker::formats::yaml;

const HEADERS: &[&str] = &[
    "name: A b\ndescription: >\n  Use when: asked\n# remark\nallowed-tools: [Read, 'Bash(git:*)']",
    "description: \"\\u200b\\e\"\nmetadata: {openclaw: {requires: {bins: ['jq',]}}, /* a */}",
    "base: &a {model: x}\n<<: *a\nmetadata:\n  version: 1.10\n  tags: [a, b]\npaths: !!str 1",
    "description: Use: this\n  too\nlicense: |+\n  MIT\n\nProse here.\n\nhooks: ~\n? a\n: .inf",
];

pub fn run(input: &[u8]) -> bool {
    let decode = |bytes: &[u8]| encoding::decode(bytes).map(|decoded| decoded.text);
    let Some(text) = decode(input) else { return false };
    assert!(!text.contains('\0'));
    if !text.contains('\r') && !text.starts_with('\u{feff}') {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(decode(windows.as_bytes()).as_ref(), Some(&text));
        assert_eq!(decode(&wide).as_ref(), Some(&text));
    }
    let name = package::name_of(&Document::manifest(&text), "demo").unwrap();
    assert_eq!(SkillName::try_from(name.to_string()).as_ref(), Ok(&name));

    // The body is the rebuild target's to explore.
    let Some(block) = frontmatter::split(&text) else { return false };
    let top = &text.as_bytes()[..block.body_start];
    let Some(rebuilt) = rebuild::settled(MANIFEST_FILE, top) else { return false };

    // Whatever came in, a strict reader finds a name and a description in what goes out.
    let rebuilt = String::from_utf8(rebuilt).unwrap();
    let block = frontmatter::split(&rebuilt).unwrap();
    let fields = yaml::parse(block.yaml).unwrap();
    assert_eq!((block.tag, fields["name"].as_str()), ("", Some(name.as_str())));
    assert!(fields["description"].as_str().is_some_and(|text| !text.is_empty()));
    assert_eq!(Value::Object(block.fields().unwrap()), fields);
    for key in ["hooks", "mcpServers", "lspServers", "command-dispatch"] {
        assert!(fields.get(key).is_none(), "{key}");
    }
    true
}

pub fn seeds(samples: Samples) -> Vec<Vec<u8>> {
    let found = samples.iter().filter(|(path, _)| path.ends_with(MANIFEST_FILE));
    let written = HEADERS.iter().map(|yaml| format!("---\n{yaml}\n---\n").into_bytes());
    found.map(|(_, bytes)| bytes.clone()).chain(written).collect()
}
