//! The entries and their checkpoints.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::OptionalExtension;
use serde::Deserialize;
use serde_json::Value;

use super::{Entry, Event, Ledger};
use crate::audit::chain::{self, StepBack};
use crate::audit::{Checkpoint, Mark};
use crate::firewall::signing::PrivateKey;
use crate::skill::Digest;

/// The last entry always has a checkpoint. These keep theirs, which narrows down a later edit.
const CHECKPOINT_EVERY: i64 = 100;

/// An entry as it is stored.
pub struct Line {
    pub sequence: i64,
    text: String,
    checkpoint: Option<Vec<u8>>,
}

impl Line {
    fn damaged(&self) -> String {
        format!("ledger entry {} is damaged", self.sequence)
    }

    pub fn entry(&self) -> Result<Entry> {
        serde_json::from_str(&self.text).with_context(|| self.damaged())
    }

    /// As it is hashed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its line in an export.
    pub fn exported(&self) -> Result<Value> {
        let line = serde_json::from_str(&self.text)
            .and_then(|members| chain::export(members, self.checkpoint.as_deref()));
        line.with_context(|| self.damaged())
    }
}

impl Ledger {
    /// Read whole, so that a slow pager never keeps the daemon from writing.
    pub fn lines_after(&self, sequence: i64, at_most: u32) -> Result<Vec<Line>> {
        let mut query = self.0.prepare(
            "SELECT sequence, entry, envelope FROM decisions LEFT JOIN checkpoints USING (sequence)
             WHERE sequence > ?1 ORDER BY sequence LIMIT ?2",
        )?;
        let lines = query.query_map((sequence, at_most), |row| {
            Ok(Line { sequence: row.get(0)?, text: row.get(1)?, checkpoint: row.get(2)? })
        })?;
        Ok(lines.collect::<Result<_, _>>()?)
    }

    pub fn entries_after(&self, sequence: i64, at_most: u32) -> Result<Vec<(i64, Entry)>> {
        let lines = self.lines_after(sequence, at_most)?;
        lines.into_iter().map(|line| Ok((line.sequence, line.entry()?))).collect()
    }

    pub fn entries(&self) -> Result<Vec<(i64, Entry)>> {
        self.entries_after(0, u32::MAX)
    }

    /// The entries after `sequence` that have a receipt for one of `arrivals`, oldest first.
    pub fn verdicts_on(&self, arrivals: &[Digest], sequence: i64) -> Result<Vec<Entry>> {
        let mut query = self.0.prepare(
            "SELECT sequence, entry FROM decisions WHERE sequence > ?1
             AND iif(json_valid(entry), entry ->> '$.receipt.arrival', NULL)
                 IN (SELECT value FROM json_each(?2))
             ORDER BY sequence",
        )?;
        let entries = query
            .query_and_then((sequence, serde_json::to_string(arrivals)?), |row| {
                Line { sequence: row.get(0)?, text: row.get(1)?, checkpoint: None }.entry()
            })?;
        entries.collect()
    }

    /// A damaged entry is passed over.
    pub fn steps_back(&self) -> Result<Vec<StepBack>> {
        let lines = self.lines_after(0, u32::MAX)?;
        let dated = lines.iter().filter_map(|line| Some((line.sequence, line.entry().ok()?.time)));
        let dated: Vec<_> = dated.collect();
        Ok(dated.windows(2).filter_map(|it| StepBack::between(it[0].1, it[1].1, it[1].0)).collect())
    }

    pub fn last_sequence(&self) -> Result<i64> {
        let query = "SELECT coalesce(max(sequence), 0) FROM decisions";
        Ok(self.0.query_row(query, [], |row| row.get(0))?)
    }

    /// How many entries there are of each event.
    pub fn counts(&self) -> Result<BTreeMap<Event, u64>> {
        let mut query =
            self.0.prepare("SELECT entry ->> 'event', count(*) FROM decisions GROUP BY 1")?;
        let mut counts = BTreeMap::new();
        for row in
            query.query_map([], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)))?
        {
            let (event, count) = row?;
            *counts.entry(Event::deserialize(Value::from(event))?).or_default() +=
                count.unsigned_abs();
        }
        Ok(counts)
    }

    /// Checks every entry against the chain and its signatures. `None` if there is no entry.
    pub fn verify(&self) -> Result<Option<chain::Verified>> {
        let mut export = Vec::new();
        for line in self.lines_after(0, u32::MAX)? {
            line.entry()?;
            writeln!(export, "{}", line.exported()?)?;
        }
        let key = self.keys()?.current().clone();
        Ok((!export.is_empty())
            .then(|| chain::verify(export.as_slice(), &key, None))
            .transpose()?)
    }

    /// Whether it has the last entry of `earlier`, and so every one before that.
    pub(in crate::firewall::vault) fn goes_on_from(&self, earlier: &Self) -> Result<bool> {
        let before_last = earlier.last_sequence()? - 1;
        let last =
            |ledger: &Self| anyhow::Ok(ledger.lines_after(before_last, 1)?.pop().map(|it| it.text));
        Ok(last(self)? == last(earlier)?)
    }

    /// The latest, as its signed envelope.
    pub fn checkpoint(&self) -> Result<Option<Vec<u8>>> {
        let query = "SELECT envelope FROM checkpoints ORDER BY sequence DESC LIMIT 1";
        Ok(self.0.query_row(query, [], |row| row.get(0)).optional()?)
    }

    /// Where the chain goes on from. It is taken from the last signature and not from the rows, so
    /// that an edit to the table is never signed for.
    pub(in crate::firewall::vault) fn head(&self) -> Result<Mark> {
        let broken = "the ledger's end is not signed by this vault; run `vault-skills restore FILE` \
                      with a backup, or else `vault-skills recover`";
        let head = match self.checkpoint()? {
            None => Mark::start(),
            Some(file) => {
                let checkpoint = Checkpoint::open(&file).context(broken)?;
                ensure!(self.keys()?.extends(&checkpoint.keys), broken);
                checkpoint.ledger
            }
        };
        ensure!(self.last_sequence()? <= head.sequence, broken);
        Ok(head)
    }

    /// The caller has begun a transaction.
    pub(in crate::firewall::vault) fn append(
        &self,
        entry: &Entry,
        key: &PrivateKey,
    ) -> Result<Mark> {
        let head = self.head()?;
        let entry = Entry { time: Timestamp::now(), ..entry.clone() };
        let members = serde_json::from_value(serde_json::to_value(entry)?)?;
        let (line, mark) = chain::link(members, head.sequence + 1, head.hash);
        self.0
            .execute("INSERT INTO decisions VALUES (?1, ?2)", (mark.sequence, line))
            .context("cannot write to the ledger")?;
        if head.sequence % CHECKPOINT_EVERY != 0 {
            self.0.execute("DELETE FROM checkpoints WHERE sequence = ?1", [head.sequence])?;
        }
        let checkpoint = key.seal(&Checkpoint::payload(mark, self.keys()?)?)?;
        self.0.execute("INSERT INTO checkpoints VALUES (?1, ?2)", (mark.sequence, checkpoint))?;
        Ok(mark)
    }
}
