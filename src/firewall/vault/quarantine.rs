//! Stopped skills. Each is a case: `<id>.json` is the report, and `<id>.tar.gz` the original.
//!
//! The id comes from the original's digest, so the same bytes always open the same case.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::packed::Wrapping;
use super::{Entry, Event, Layout, Packed, Vault, origin_of, pack};
use crate::durable;
use crate::scanner::RecordedOrigin;
use crate::scanner::policy::{REJECTED, Report, Verdict, WaiverKind};
use crate::skill::{Digest, Escaped, Snapshot};

const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Case {
    pub version: u32,
    pub id: Escaped,
    pub time: Timestamp,
    pub state: CaseState,
    /// When it stopped being pending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decided: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    drop: Option<Wrapping>,
    /// An agent loads it where it lies, so an approval lets it be loaded and publishes nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_place: bool,
    #[serde(flatten)]
    pub report: Report,
}

/// As much of a case as it takes to count it. The rest of its report is skipped, and not kept.
#[derive(Deserialize)]
pub struct CaseSummary {
    version: u32,
    id: Escaped,
    pub time: Timestamp,
    pub state: CaseState,
    pub verdict: Verdict,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CaseState {
    Pending,
    /// Certified under an approval.
    Approved,
    Rejected,
    /// Certified without one, since what stopped it no longer does.
    Released,
}

impl CaseState {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Case {
    pub fn is_undecided(&self) -> bool {
        self.state == CaseState::Pending
    }

    /// A short code for all that an approval of this case would be about.
    pub fn shown(&self) -> Result<String> {
        let Report { digest, name, origin, findings, .. } = &self.report;
        Ok(Digest::of(&serde_json::to_vec(&(digest, name, origin, findings))?).short())
    }

    /// For the ledger: the operator did this to the case.
    pub fn entry(&self, event: Event, reason: &str) -> Entry {
        let entry = Entry::about(event, &self.report).by_operator(reason);
        Entry { quarantine: Some(self.id.clone()), ..entry }
    }
}

pub struct Quarantine(pub(super) PathBuf);

impl Quarantine {
    /// The same bytes get the same id, so repeating this after a crash adds no second case.
    pub(super) fn admit(&self, report: &Report, original: Option<&Snapshot>) -> Result<Escaped> {
        self.admit_as(report, original, false)
    }

    fn admit_as(
        &self,
        report: &Report,
        original: Option<&Snapshot>,
        in_place: bool,
    ) -> Result<Escaped> {
        let time = Timestamp::now();
        let rejected = report.findings.iter().any(|it| it.rule == *REJECTED);
        let case = Case {
            version: VERSION,
            id: id_of(report),
            time,
            state: if rejected { CaseState::Rejected } else { CaseState::Pending },
            decided: rejected.then_some(time),
            drop: original.map(Wrapping::of),
            in_place,
            report: report.clone(),
        };
        if let Some(original) = original {
            pack::pack(original, &self.file(&case.id, "tar.gz"))?;
        }
        // The report comes last: a case exists only once its original is safe.
        self.write(&case)?;
        Ok(case.id)
    }

    /// The caller holds the vault lock.
    pub(super) fn set_state(&self, case: Case, state: CaseState) -> Result<()> {
        let decided = (state != CaseState::Pending).then(Timestamp::now);
        self.write(&Case { state, decided, ..case })
    }

    fn write(&self, case: &Case) -> Result<()> {
        let path = self.file(&case.id, "json");
        let json = serde_json::to_vec_pretty(case)?;
        durable::write_file(&path, 0o600, |file| file.write_all(&json))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn get(&self, id: &Escaped) -> Result<Case> {
        let path = self.file(id, "json");
        read(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// The case of the bytes that this report is about.
    pub fn case_of(&self, report: &Report) -> Result<Case> {
        self.get(&id_of(report))
    }

    /// Every case, oldest first, and an error for each report that cannot be read.
    pub fn cases(&self) -> Result<(Vec<Case>, Vec<anyhow::Error>)> {
        let (mut cases, errors) = self.each(read)?;
        cases.sort_by_key(|case| case.time);
        Ok((cases, errors))
    }

    /// The same in brief, and in no order.
    pub fn summaries(&self) -> Result<(Vec<CaseSummary>, Vec<anyhow::Error>)> {
        self.each(|path| read_as(path, |it: &CaseSummary| (it.version, &it.id)))
    }

    fn each<T>(&self, read: impl Fn(&Path) -> Result<T>) -> Result<(Vec<T>, Vec<anyhow::Error>)> {
        let mut cases = Vec::new();
        let mut errors = Vec::new();
        let listing = fs::read_dir(&self.0);
        for entry in
            listing.with_context(|| format!("cannot read the quarantine {}", self.0.display()))?
        {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                match read(&path) {
                    Ok(case) => cases.push(case),
                    Err(error) => {
                        errors.push(error.context(format!("cannot read {}", path.display())))
                    }
                }
            }
        }
        Ok((cases, errors))
    }

    /// The one case with this skill name, or with an id that starts this way.
    pub fn find(&self, wanted: &str) -> Result<Case> {
        let (mut cases, _) = self.cases()?;
        let fits =
            |case: &Case| case.id.as_str().starts_with(wanted) || case.report.label() == wanted;
        cases.retain(|case| !wanted.is_empty() && fits(case));
        // A skill may call itself by another's id, and a decided case must not hide a new one.
        let tests: [&dyn Fn(&Case) -> bool; 2] =
            [&|it| it.id.as_str() == wanted, &Case::is_undecided];
        for is_meant in tests {
            if cases.iter().any(is_meant) {
                cases.retain(is_meant);
            }
        }
        if cases.len() > 1 {
            let ids: Vec<&str> = cases.iter().map(|case| case.id.as_str()).collect();
            bail!("{wanted} fits several cases; give one of {}", ids.join(", "));
        }
        cases.pop().with_context(|| format!("nothing in quarantine is called {wanted}"))
    }

    /// Absent for a drop that could not be copied.
    pub fn original(&self, case: &Case) -> Option<PathBuf> {
        case.report.digest.map(|_| self.file(&case.id, "tar.gz"))
    }

    pub(super) fn file(&self, id: &Escaped, extension: &str) -> PathBuf {
        self.0.join(format!("{id}.{extension}"))
    }
}

impl Layout {
    pub fn packed(&self, case: &Case) -> Result<Packed> {
        let Case { report, drop, .. } = case;
        let (Some(path), Some(digest)) = (self.quarantine().original(case), report.digest) else {
            bail!("{} could not be copied; mend it where it lies, or drop it again", report.source);
        };
        let origin = match &report.origin {
            Some(origin) => RecordedOrigin::Known(origin.clone()),
            None => origin_of(self, report.collection.unwrap_or(digest))?,
        };
        Ok(Packed {
            stored_in: None,
            archive: path,
            digest,
            source: report.source.clone(),
            origin,
            collection: report.collection,
            skill: report.name.clone(),
            wrapping: drop.clone(),
        })
    }
}

impl Vault {
    /// Opens a case on files that a scan has stopped where an agent would load them, unless they have one.
    pub fn hold_in_place(&self, report: &Report, original: Option<&Snapshot>) -> Result<()> {
        let lock = self.lock()?;
        let quarantine = self.layout().quarantine();
        if quarantine.get(&id_of(report)).is_ok_and(|case| !case.is_closed()) {
            return Ok(());
        }
        let id =
            quarantine.admit_as(report, original, true).context("cannot write to quarantine")?;
        lock.record(Entry {
            quarantine: Some(id),
            ..Entry::on(report, None).detail(Entry::IN_PLACE)
        })
    }

    /// Closes the case of bytes that have now been certified, if they have one.
    pub fn release_case(&self, certified: &Report) -> Result<()> {
        let quarantine = self.layout().quarantine();
        let id = id_of(certified);
        if !quarantine.file(&id, "json").exists() {
            return Ok(());
        }
        let mut waivers = certified.findings.iter().filter_map(|it| it.waived.as_ref());
        let approved = waivers.any(|waiver| waiver.by == WaiverKind::Approval);
        let state = if approved { CaseState::Approved } else { CaseState::Released };
        let _lock = self.lock()?;
        // A damaged report is no reason to fail a skill that is in service. `list` names it.
        match quarantine.get(&id) {
            Ok(case)
                if case.is_undecided()
                    && !case.in_place
                    && case.report.digest == certified.digest =>
            {
                quarantine.set_state(case, state)
            }
            _ => Ok(()),
        }
    }
}

fn id_of(report: &Report) -> Escaped {
    report.digest.unwrap_or_else(|| Digest::of(report.source.as_str().as_bytes())).short().into()
}

fn read(path: &Path) -> Result<Case> {
    read_as(path, |case: &Case| (case.version, &case.id))
}

fn read_as<T: DeserializeOwned>(path: &Path, heading: fn(&T) -> (u32, &Escaped)) -> Result<T> {
    let case = serde_json::from_slice(&fs::read(path)?)?;
    let (version, id) = heading(&case);
    ensure!(version <= VERSION, "its format {version} is from a newer release");
    // The id becomes a file name.
    ensure!(path.file_stem().is_some_and(|stem| stem == id.as_str()), "it has another's id");
    Ok(case)
}
