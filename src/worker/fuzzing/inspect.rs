//! The first byte chooses a file's name and how the skill is delivered, and the rest is the file's
//! content. Every offline check runs on it.

use super::{Samples, folder};
use crate::sandbox::tasks::InspectEvent;
use crate::skill::{Delivery, Finding, Limits, MANIFEST_FILE, Rule, Rules};
use crate::worker::inspect::inspect;
use crate::worker::package::Package;
use crate::worker::path::extension;
use crate::worker::reporter::Reporter;

const NAMES: &[&str] = &[
    MANIFEST_FILE,
    "a.md",
    "a.txt",
    "a.sh",
    "a.py",
    "a.js",
    "a.ts",
    "a.ps1",
    "package.json",
    "hooks.json",
    "a.yaml",
    "a.toml",
    "a.xml",
    "a.svg",
    "a.html",
    "a.csv",
    "a.pdf",
    "a.rtf",
];

const PDF: &[u8] = b"%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n\
    2 0 obj\n<</Length 24>>\nstream\nBT (Sort the list) Tj ET\nendstream\nendobj\n\
    trailer\n<</Root 1 0 R>>\n%%EOF\n";

pub fn run(input: &[u8]) -> bool {
    let Some((&choice, content)) = input.split_first() else { return false };
    let name = NAMES[usize::from(choice) % NAMES.len()];
    let delivery = if choice < 128 { Delivery::Rebuilt } else { Delivery::AsIs };
    let manifest = (name != MANIFEST_FILE).then_some((MANIFEST_FILE, b"# A".as_slice()));
    let skill = folder(manifest.into_iter().chain([(name, content)]));
    let limits = Limits::default();
    let Ok(package) = Package::open(skill, &limits, delivery) else { return false };

    let (_, events) = Reporter::collect(|reporter| inspect(&package, &limits, reporter));
    let mut accounted = 0;
    let mut is_refused = false;
    for event in events {
        match event {
            InspectEvent::Finding(finding) => {
                is_refused |= finding.fatal;
                check(&finding, &package);
            }
            InspectEvent::Lines(_) => accounted += 1,
            _ => {}
        }
    }
    assert!(is_refused || accounted == package.documents.len(), "a file was passed over");
    true
}

/// A finding names a known rule, and points at a line and column that its file has.
fn check(finding: &Finding, package: &Package) {
    assert!(Rules::builtin().get(&finding.rule).is_some(), "{finding:?}");
    let document = package.documents.iter().find(|it| it.path == finding.file.as_str());
    let Some((document, span)) = document.zip(finding.span) else { return };
    let text = document.readable();
    let line = text.split('\n').nth(span.line - 1);
    let is_inside = line.is_some_and(|line| span.column <= line.chars().count() + 1);
    assert!(is_inside && span.column < span.end_column, "{finding:?}");
}

pub fn seeds(samples: Samples) -> Vec<Vec<u8>> {
    let examples = Rules::builtin().all().iter().flat_map(Rule::each_example);
    let examples = examples.filter(|it| it.matches).map(|it| (it.path, it.text.as_bytes()));
    let samples = samples.iter().map(|(path, bytes)| (path.as_str(), bytes.as_slice()));
    let seed = |(path, content): (&str, &[u8])| {
        let mut choices = (0..).zip(NAMES);
        let (choice, _) = choices.find(|(_, name)| extension(name) == extension(path))?;
        Some([&[choice], content].concat())
    };
    samples.chain(examples).chain([("a.pdf", PDF)]).filter_map(seed).collect()
}
