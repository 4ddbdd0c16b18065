//! The report on a vault. It takes no lock and writes nothing.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};

use super::page::{Page, Subject};
use super::row::{Row, Standing};
use crate::audit::{Audited, Certificate, PublicKey, audit_volume};
use crate::firewall::vault::{Case, CaseState, Entry, Event, Layout, Packed};
use crate::report::text;
use crate::scanner::on_all_cores;
use crate::scanner::{Arrival, Scanner};
use crate::skill::{Escaped, Snapshot};

/// Where the text behind a row is kept.
enum Kept {
    Nowhere,
    Quarantined(Box<Packed>),
    Published(Box<Certificate>),
}

pub fn page(layout: &Layout, scanner: &Scanner, sources: usize) -> Result<Page> {
    layout.require()?;
    let mut faults = Vec::new();
    let ledger = layout.ledger().and_then(|ledger| ledger.entries());
    let entries: Vec<Entry> = or_none(ledger, &mut faults).into_iter().map(|(_, it)| it).collect();
    let (cases, damaged) = or_none(layout.quarantine().cases(), &mut faults);
    faults.extend(damaged);
    let audit = PublicKey::read(&layout.public_key())
        .and_then(|key| audit_volume(&layout.certified(), &key, scanner.limits()))
        .map(|audit| audit.skills);

    let mut found: Vec<_> = or_none(audit, &mut faults).into_iter().map(published).collect();
    // A case that was approved or released is now among the published.
    let open = |case: &&Case| matches!(case.state, CaseState::Pending | CaseState::Rejected);
    found.extend(cases.iter().filter(open).map(|case| quarantined(case, layout)));
    for entry in last_words(&entries) {
        let same =
            |(row, _): &&mut (Row, Kept)| row.original.is_some() && row.original == entry.original;
        match (entry.event, found.iter_mut().find(same)) {
            (Event::Revoked, Some((row, _))) if !row.standing.is_delivered() => {
                row.standing = Standing::Revoked;
            }
            (_, Some(_)) => {}
            (_, None) => found.extend(recorded(entry).map(|row| (row, Kept::Nowhere))),
        }
    }
    found.sort_by_key(|(row, _)| row.rank());

    let (shown, others) = found.split_at(sources.min(found.len()));
    let mut rows = Vec::new();
    let open = |(row, kept): &(Row, Kept)| {
        let mut row = row.clone();
        if let Err(error) = open_source(&mut row, kept, layout, scanner) {
            row.remark(format!("Its text cannot be shown: {error:#}"));
        }
        Ok(row)
    };
    on_all_cores(shown, open, |row| {
        rows.push(row);
        Ok(())
    })?;
    rows.extend(others.iter().map(|(row, _)| row.clone()));
    Ok(Page {
        subject: Subject::Vault,
        place: Escaped::path(layout.root()),
        rows,
        events: entries.iter().filter_map(|it| Some((it.time, standing(it.event)?))).collect(),
        warnings: faults.iter().map(|error| format!("{error:#}").into()).collect(),
    })
}

fn or_none<T: Default>(part: Result<T>, faults: &mut Vec<anyhow::Error>) -> T {
    part.map_err(|error| faults.push(error)).unwrap_or_default()
}

fn standing(event: Event) -> Option<Standing> {
    Some(match event {
        Event::Certified => Standing::Certified,
        Event::Deferred => Standing::Deferred,
        Event::Held => Standing::Held,
        Event::Blocked => Standing::Blocked,
        Event::Revoked => Standing::Revoked,
        Event::Tampered => Standing::Tampered,
        _ => return None,
    })
}

/// The revocations and deferrals that nothing later has settled. Only the ledger has these.
fn last_words(entries: &[Entry]) -> Vec<&Entry> {
    let (mut revoked, mut deferred) = (BTreeMap::new(), BTreeMap::new());
    for entry in entries {
        match entry.event {
            Event::Revoked => _ = revoked.insert(&entry.name, entry),
            Event::Deferred => _ = deferred.insert(&entry.name, entry),
            Event::Certified | Event::RolledBack => {
                revoked.remove(&entry.name);
                deferred.remove(&entry.name);
            }
            Event::Held | Event::Blocked => _ = deferred.remove(&entry.name),
            _ => {}
        }
    }
    revoked.into_values().chain(deferred.into_values()).collect()
}

fn recorded(entry: &Entry) -> Option<Row> {
    let label = entry.name.as_ref().map_or(entry.source.as_str(), |name| name.as_str());
    let mut row = Row::new(standing(entry.event)?, label, Some(entry.time));
    (row.source, row.original) = (entry.source.clone(), entry.original);
    if !entry.reasons.is_empty() {
        row.fact("Rules", text::list(&entry.reasons));
    }
    entry.reason.iter().chain(&entry.detail).for_each(|text| row.remark(text));
    Some(row)
}

fn published(Audited { name, outcome }: Audited) -> (Row, Kept) {
    let certificate = match outcome {
        Ok(certificate) => certificate,
        Err(problems) => {
            let mut row = Row::new(Standing::Tampered, name.as_str(), None);
            row.remark(format!("It does not verify: {}.", text::list(&problems)));
            return (row, Kept::Nowhere);
        }
    };
    let provenance = &certificate.provenance;
    let mut row = Row::new(Standing::Certified, name.as_str(), Some(certificate.issued));
    row.source = provenance.origin.address().into();
    row.original = Some(provenance.original);
    row.capabilities = provenance.capabilities.iter().cloned().collect();
    row.decision = provenance.approval.as_ref().map(|_| "approved");
    row.fact("Rebuild", &provenance.rebuild.level);
    let removed = provenance.rebuild.removed.iter().map(|(carrier, &n)| carrier.counted(n));
    let unchanged = certificate.files.iter().filter(|(_, it)| !it.rebuilt);
    let approved = provenance.approval.iter().flat_map(|it| &it.rules);
    for (name, items) in [
        ("Removed", removed.collect::<Vec<_>>()),
        ("Not rebuilt", unchanged.map(|(path, _)| path.as_str().into()).collect()),
        ("Approved despite", approved.map(ToString::to_string).collect()),
        ("Excepted from", provenance.excepted.iter().map(ToString::to_string).collect()),
    ] {
        if !items.is_empty() {
            row.fact(name, text::list(&items));
        }
    }
    provenance.review.iter().for_each(|review| row.fact("Model review", review.outcome.as_str()));
    row.fact("Published", certificate.digest);
    (row, Kept::Published(Box::new(certificate)))
}

fn quarantined(case: &Case, layout: &Layout) -> (Row, Kept) {
    let mut row = Row::of(case.report.clone(), Some(case.time));
    row.decision = (case.state == CaseState::Rejected).then_some("rejected");
    case.report.origin.iter().for_each(|origin| row.fact("Origin", origin.address()));
    row.fact("Quarantine id", &case.id);
    match layout.packed(case) {
        Ok(packed) => (row, Kept::Quarantined(Box::new(packed))),
        Err(error) => {
            row.remark(format!("{error:#}"));
            (row, Kept::Nowhere)
        }
    }
}

fn open_source(row: &mut Row, kept: &Kept, layout: &Layout, scanner: &Scanner) -> Result<()> {
    match kept {
        Kept::Nowhere => Ok(()),
        Kept::Quarantined(packed) => {
            row.place_findings(&packed.restore(scanner)?.snapshot, scanner)
        }
        Kept::Published(certificate) => {
            let original = layout.original_of(certificate)?.restore(scanner)?.snapshot;
            let folder = layout.certified().join(certificate.name.as_str());
            let rebuilt = Snapshot::read(&folder, &scanner.limits().for_published())
                .map_err(|refusal| anyhow!(refusal.detail))?
                .without_certificate();
            anyhow::ensure!(rebuilt.digest() == certificate.digest, "it has just been replaced");
            row.compare(&original, &rebuilt, scanner)?;

            // A certificate holds no findings, since the agent can read it.
            let drop = Arrival { source: row.label.clone(), snapshot: Ok(original.clone()) };
            scanner.inspect(drop, certificate.provenance.origin.clone().into(), |skill| {
                row.findings = skill.report().findings;
                Ok(())
            })?;
            row.place_findings(&original, scanner)
        }
    }
}
