//! The report on a scan. Every skill is inspected, and the worst are opened again to be shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;

use super::page::{Page, Subject};
use super::row::Row;
use crate::report::text;
use crate::scanner::on_all_cores;
use crate::scanner::{Inspection, Judged, ScanOptions, Scanner};
use crate::skill::{Escaped, Origin, Scope};

/// The verdicts are those of a scan. The first `sources` rows also show what a rebuild would change.
pub fn page(paths: &[PathBuf], scanner: &Scanner, sources: usize) -> Result<Page> {
    let mut found = Vec::new();
    let summarise = |path: &Path, skill: Inspection| {
        (path.to_owned(), Row::of(skill.report(), last_change(path)))
    };
    scanner.scan_paths(paths, ScanOptions::of(Scope::Skills), summarise, |skill| {
        found.push(skill);
        Ok(())
    })?;
    found.sort_by_key(|(_, row)| row.rank());

    // By path, so that a collection is opened once for all of its members.
    let mut shown: BTreeMap<PathBuf, Vec<(usize, Row)>> = BTreeMap::new();
    for (index, (path, row)) in found.iter().enumerate().take(sources) {
        shown.entry(path.clone()).or_default().push((index, row.clone()));
    }
    let shown = Vec::from_iter(shown);
    let open = |(path, rows): &(PathBuf, Vec<_>)| with_sources(path, rows.clone(), scanner);
    on_all_cores(&shown, open, |rows| {
        rows.into_iter().for_each(|(index, row)| found[index].1 = row);
        Ok(())
    })?;

    let rows: Vec<Row> = found.into_iter().map(|(_, row)| row).collect();
    Ok(Page {
        subject: Subject::Scan,
        place: text::list(&paths.iter().map(|path| Escaped::path(path)).collect::<Vec<_>>()).into(),
        events: rows.iter().filter_map(|row| Some((row.time?, row.standing))).collect(),
        rows,
        tables: serde_json::json!([]),
        warnings: Vec::new(),
    })
}

fn with_sources(
    path: &Path,
    mut rows: Vec<(usize, Row)>,
    scanner: &Scanner,
) -> Result<Vec<(usize, Row)>> {
    scanner.inspect(scanner.read(path), Origin::Local.into(), |skill| {
        let skill = skill.review()?;
        let Some(original) = skill.original() else { return Ok(()) };
        // A skill that has changed since it was judged is not the one that the row is about.
        let digest = Some(original.digest());
        let same = |row: &Row| row.original == digest && row.source == *skill.source();
        for (_, row) in rows.iter_mut().filter(|(_, row)| same(row)) {
            row.place_findings(original, scanner)?;
            match skill.rebuild()? {
                Judged::Passed(cleared) => {
                    let rebuilt = cleared.tree().to_snapshot(cleared.name().as_str());
                    row.removals = cleared.report().removals.clone();
                    row.compare(original, &rebuilt, scanner)?;
                }
                Judged::Stopped(report) if row.standing.is_delivered() => row.remark(format!(
                    "The scan passes it, but its rebuild would be stopped by {}.",
                    text::list(&report.reasons())
                )),
                Judged::Stopped(_) => {}
            }
        }
        Ok(())
    })?;
    Ok(rows)
}

fn last_change(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
