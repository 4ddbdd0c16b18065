//! The entries of one period, under a signature that says that none is missing.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::{Period, Vault};
use crate::audit::{Excerpt, Mark, chain};
use crate::skill::Digest;

impl Vault {
    /// The lines of the export. They run from the period's first entry to its last, so where the
    /// clock ran backwards, some between them may be dated outside it.
    pub fn export_period(&self, period: Period) -> Result<Vec<String>> {
        let lock = self.lock()?;
        // An edit to the table must never be signed for.
        lock.ledger.verify().context("the ledger does not verify, so no part of it is exported")?;
        let until = period.until.unwrap_or(Timestamp::MAX).min(Timestamp::now());
        ensure!(
            period.since.is_none_or(|since| since <= until),
            "the period ends before it begins"
        );
        let period = Period { until: Some(until), ..period };

        let lines = lock.ledger.lines_after(0, u32::MAX)?;
        let times = lines.iter().map(|line| Ok(line.entry()?.time)).collect::<Result<Vec<_>>>()?;
        let within = |time: &Timestamp| period.contains(*time);
        let start = times.iter().position(within);
        let start = start.unwrap_or_else(|| times.iter().take_while(|time| **time < until).count());
        let end = times.iter().rposition(within).map_or(start, |last| last + 1);
        let mark_after = |count: usize| match lines[..count].last() {
            Some(line) => {
                Mark { sequence: line.sequence, hash: Digest::of(line.text().as_bytes()) }
            }
            None => Mark::start(),
        };
        let marks = [start, end].map(mark_after);
        let payload = Excerpt::payload((period.since, until), marks, lock.ledger.keys()?)?;
        let envelope = String::from_utf8(lock.key.seal(&payload)?)?;
        let heading = format!("{{\"{}\":{envelope}}}", chain::EXCERPT);
        let entries = lines[start..end].iter().map(|line| line.text().to_owned());
        Ok([heading].into_iter().chain(entries).collect())
    }
}
