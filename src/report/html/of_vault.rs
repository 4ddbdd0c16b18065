//! The report on a vault. It takes no lock and writes nothing.
//!
//! Rows come from the verified volume, the open cases, and the ledger for revocations and deferrals.
//! The worst rows are then opened by a worker to show their text. An unreadable part is a warning.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Result, anyhow};

use super::history;
use super::page::{Page, Subject};
use super::row::{Row, SkillState};
use crate::audit::{Audited, Certificate, PublicKey, audit_volume};
use crate::firewall::vault::{Case, CaseState, Entry, Event, Layout, Packed, Period, VaultReader};
use crate::report::text;
use crate::scanner::on_all_cores;
use crate::scanner::{Arrival, Scanner};
use crate::skill::Escaped;

/// Where the text behind a row is kept.
enum TextSource {
    Nowhere,
    Quarantined(Box<Packed>),
    Published(Box<Certificate>, Box<Packed>),
}

pub fn page(layout: &Layout, scanner: &Scanner, sources: usize, period: Period) -> Result<Page> {
    layout.require()?;
    let mut faults = Vec::new();
    let reader = VaultReader::open(layout).map_err(|error| faults.push(error)).ok();
    let ledger = reader.as_ref().map_or(Ok(Vec::new()), |reader| reader.ledger()?.entries());
    let entries: Vec<Entry> = or_none(ledger, &mut faults).into_iter().map(|(_, it)| it).collect();
    let (cases, damaged) = or_none(layout.quarantine().cases(), &mut faults);
    faults.extend(damaged);
    let audit = PublicKey::read(&layout.public_key())
        .and_then(|key| audit_volume(&layout.certified(), &key, scanner.limits()))
        .map(|audit| audit.skills);

    let skills = or_none(audit, &mut faults).into_iter();
    let mut found: Vec<_> = skills.map(|skill| published(skill, layout, reader.as_ref())).collect();
    // A case that was approved or released is now among the published.
    let open = |case: &&Case| matches!(case.state, CaseState::Pending | CaseState::Rejected);
    found.extend(cases.iter().filter(open).map(|case| quarantined(case, layout)));
    for entry in unsettled(&entries) {
        let same = |(row, _): &&mut (Row, TextSource)| {
            row.original.is_some() && row.original == entry.original
        };
        match (entry.event, found.iter_mut().find(same)) {
            (Event::Revoked, Some((row, _))) if row.standing < SkillState::Rejected => {
                row.standing = SkillState::Revoked;
            }
            (_, Some(_)) => {}
            (_, None) => found.extend(recorded(entry).map(|row| (row, TextSource::Nowhere))),
        }
    }
    let entries: Vec<Entry> = entries.into_iter().filter(|it| period.contains(it.time)).collect();
    let mut spells = Vec::new();
    if let Some(reader) = reader.as_ref().filter(|_| period.is_bounded()) {
        spells = or_none(reader.spells(period), &mut faults);
        let about = entries.iter().chain(spells.iter().map(|spell| &spell.began));
        let originals: HashSet<_> = about.filter_map(|entry| entry.original).collect();
        found.retain(|(row, _)| row.original.is_none_or(|it| originals.contains(&it)));
    }
    let steps_back = reader.iter().flat_map(|it| it.ledger()?.steps_back()).flatten();
    faults.extend(steps_back.map(|step| anyhow!("{step}")));
    found.sort_by_key(|(row, _)| row.rank());

    let (shown, others) = found.split_at(sources.min(found.len()));
    let mut rows = Vec::new();
    let open = |(row, kept): &(Row, TextSource)| {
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
        place: format!("{}{}", Escaped::path(layout.root()), history::describe(period)).into(),
        tables: history::tables(period, &spells, &entries),
        rows,
        events: entries.iter().filter_map(|it| Some((it.time, standing(it.event)?))).collect(),
        warnings: faults.iter().map(|error| format!("{error:#}").into()).collect(),
    })
}

fn or_none<T: Default>(part: Result<T>, faults: &mut Vec<anyhow::Error>) -> T {
    part.map_err(|error| faults.push(error)).unwrap_or_default()
}

fn standing(event: Event) -> Option<SkillState> {
    Some(match event {
        Event::Certified => SkillState::Certified,
        Event::Deferred => SkillState::Deferred,
        Event::Held => SkillState::Held,
        Event::Blocked => SkillState::Blocked,
        Event::Revoked => SkillState::Revoked,
        Event::Tampered => SkillState::Tampered,
        _ => return None,
    })
}

/// The revocations and deferrals that nothing later has settled. Only the ledger has these.
fn unsettled(entries: &[Entry]) -> Vec<&Entry> {
    let mut revoked = BTreeMap::new();
    let mut deferred = BTreeMap::new();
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

fn published(
    Audited { name, outcome }: Audited,
    layout: &Layout,
    reader: Option<&VaultReader>,
) -> (Row, TextSource) {
    let certificate = match outcome {
        Ok(certificate) => certificate,
        Err(problems) => {
            let mut row = Row::new(SkillState::Tampered, name.as_str(), None);
            row.remark(format!("It does not verify: {}.", text::list(&problems)));
            return (row, TextSource::Nowhere);
        }
    };
    let provenance = &certificate.provenance;
    let mut row = Row::new(SkillState::Certified, name.as_str(), Some(certificate.issued));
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
    // Without its label an original is still shown, since only its source and folder name are lost.
    let original = reader.and_then(|reader| reader.original_of(&certificate).ok());
    let original = original.unwrap_or_else(|| layout.original_of(&certificate, None));
    (row, TextSource::Published(Box::new(certificate), Box::new(original)))
}

fn quarantined(case: &Case, layout: &Layout) -> (Row, TextSource) {
    let mut row = Row::of(case.report.clone(), Some(case.time));
    if case.state == CaseState::Rejected {
        row.standing = SkillState::Rejected;
    }
    case.report.origin.iter().for_each(|origin| row.fact("Origin", origin.address()));
    row.fact("Quarantine id", &case.id);
    match layout.packed(case) {
        Ok(packed) => (row, TextSource::Quarantined(Box::new(packed))),
        Err(error) => {
            row.remark(format!("{error:#}"));
            (row, TextSource::Nowhere)
        }
    }
}

fn open_source(row: &mut Row, kept: &TextSource, layout: &Layout, scanner: &Scanner) -> Result<()> {
    match kept {
        TextSource::Nowhere => Ok(()),
        TextSource::Quarantined(packed) => {
            row.place_findings(&packed.restore(scanner)?.snapshot, scanner)
        }
        TextSource::Published(certificate, original) => {
            let original = original.restore(scanner)?.snapshot;
            let rebuilt = layout.published_files(certificate, scanner.limits())?;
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
