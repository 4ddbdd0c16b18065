//! A small honest skill taken through every stage, to show that this machine can do the job.

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::{Firewall, Progress};
use crate::durable;
use crate::firewall::vault::Layout;
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::{Arrival, Scanner};
use crate::skill::{Entry, Node, Snapshot};

/// One file for each of the main parsers.
const FILES: [(&str, &str); 5] = [
    (
        "SKILL.md",
        "---\nname: trial\ndescription: Sorts a list.\n---\n\nSort the list.\n\n```sh\nsort list\n```\n",
    ),
    ("list.json", "[2, 1]\n"),
    ("sort.js", "// Sorts.\nconsole.log([2, 1].sort());\n"),
    ("sort.py", "# Sorts.\nprint(sorted([2, 1]))\n"),
    ("sort.sh", "# Sorts.\nsort list\n"),
];

/// Certifies the skill with fresh workers and then with forked ones, each time into a vault of its
/// own that is made in the folder `scratch` and removed again.
pub fn try_every_stage(scanner: Scanner, scratch: &Path) -> Result<()> {
    let scanner = certify_honest_skill(scanner, scratch)?;
    scanner.expect(usize::MAX);
    certify_honest_skill(scanner, scratch).map(drop).context("with forked workers")
}

fn certify_honest_skill(scanner: Scanner, scratch: &Path) -> Result<Scanner> {
    let folder = durable::staging_folder(scratch)?;
    let firewall = Firewall::open(scanner, Layout::new(folder.path()))?;
    let skill = honest_skill();
    let drop = Arrival { source: skill.name.clone(), snapshot: Ok(skill) };
    firewall.certify(drop, &mut Progress::default(), require_certified)?;
    Ok(firewall.scanner)
}

/// If a worker fails on this, the fault is the machine's.
pub(super) fn honest_skill() -> Snapshot {
    let entries = FILES.map(|(path, text)| Entry {
        path: path.into(),
        node: Node::File { bytes: text.into(), executable: false },
    });
    Snapshot { name: "trial".into(), is_folder: true, entries: entries.into() }
}

fn require_certified(report: Report) -> Result<()> {
    if report.verdict == Verdict::Certified {
        return Ok(());
    }
    let stopping = report.findings.iter().filter(|finding| finding.stops());
    let causes: Vec<String> = stopping.map(|it| format!("{} [{}]", it.detail, it.rule)).collect();
    bail!("an honest skill was {}: {}", report.verdict.as_str(), causes.join("; "))
}
