//! The variables and programs, among a skill's capabilities, that deserve a second look.

use crate::skill::{Capability, CapabilityKind, Finding};
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;
use crate::worker::tables::{ProgramKind, TABLES};

/// Placing each one reads the whole skill.
const MAX_OF_A_KIND: usize = 10;

pub fn report(package: &Package, reporter: &mut Reporter) {
    for (kind, rule) in [
        (CapabilityKind::Variable, rule!("metadata.sensitive-variable")),
        (CapabilityKind::Program, rule!("metadata.dangerous-program")),
    ] {
        let of_kind = reporter.capabilities().iter().filter(|capability| capability.kind == kind);
        let notable = of_kind.map(Capability::value).filter(|name| is_notable(kind, name));
        for name in notable.take(MAX_OF_A_KIND).map(str::to_owned).collect::<Vec<_>>() {
            reporter.finding(at_first_use(Finding::new(rule).because(&name), &name, package));
        }
    }
}

fn is_notable(kind: CapabilityKind, name: &str) -> bool {
    match kind {
        CapabilityKind::Variable => {
            TABLES.keys.sensitive_variables.iter().any(|part| name.contains(part))
        }
        _ => TABLES.programs.is(name, ProgramKind::Dangerous),
    }
}

fn at_first_use(finding: Finding, name: &str, package: &Package) -> Finding {
    for document in &package.documents {
        let Some((_, text)) = document.text() else { continue };
        let stands_alone = |&at: &usize| {
            !text[..at].ends_with(char::is_alphanumeric)
                && !text[at + name.len()..].starts_with(char::is_alphanumeric)
        };
        if let Some(at) = text.match_indices(name).map(|(at, _)| at).find(stands_alone) {
            return finding.in_file(&document.path).at(text, at..at + name.len());
        }
    }
    finding
}
