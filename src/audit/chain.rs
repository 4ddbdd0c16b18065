//! The ledger's hash chain, and the check of an export with the public key alone.
//!
//! An entry is one line of compact JSON that holds the hash of the line before. An export adds a
//! `checkpoint` member to some lines, which the hash leaves out. An export of one period has
//! none: its first line is a signed `Excerpt`, which says where in the chain it begins and ends.

use std::fmt;
use std::io::{self, BufRead};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Checkpoint, Excerpt, Index, Mark, Problem, PublicKey};
use crate::skill::Digest;

const CHECKPOINT: &str = "checkpoint";
pub const EXCERPT: &str = "excerpt";
/// 0.1.0 dated an entry before it had the lock, so its entries can be out of order by seconds.
const SLIGHT_STEP: SignedDuration = SignedDuration::from_mins(1);
const UNNOTICED_STEP: SignedDuration = SignedDuration::from_secs(1);

/// The line that makes `entry` number `sequence`, after the line that hashes to `previous`.
pub fn link(mut entry: Map<String, Value>, sequence: i64, previous: Digest) -> (String, Mark) {
    entry.insert("sequence".into(), sequence.into());
    entry.insert("previous".into(), previous.to_string().into());
    let line = Value::Object(entry).to_string();
    let hash = Digest::of(line.as_bytes());
    (line, Mark { sequence, hash })
}

/// An entry as it is exported.
pub fn export(
    mut entry: Map<String, Value>,
    checkpoint: Option<&[u8]>,
) -> serde_json::Result<Value> {
    if let Some(checkpoint) = checkpoint {
        entry.insert(CHECKPOINT.into(), serde_json::from_slice(checkpoint)?);
    }
    Ok(entry.into())
}

/// The checkpoint in an index, in a checkpoint's own file, or on the last line of an export.
pub fn checkpoint_in(file: &[u8]) -> Result<Checkpoint, Problem> {
    let last = file.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let line: Value = serde_json::from_slice(last).map_err(Problem::unreadable)?;
    match line.get(CHECKPOINT) {
        Some(checkpoint) => Checkpoint::open(checkpoint.to_string().as_bytes()),
        None => Index::open(last).map(|it| it.checkpoint).or_else(|_| Checkpoint::open(last)),
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Break {
    #[error("line {0} is not an entry as `audit log --json` writes it")]
    Malformed(i64),
    #[error("line {line} holds entry {found}: an entry was dropped, added or moved")]
    OutOfPlace { line: i64, found: i64 },
    #[error("entry {0} does not follow from the one before: one of the two was edited")]
    Unlinked(i64),
    #[error("entries {from} to {to} are not those that the checkpoint signed: one was edited")]
    Rewritten { from: i64, to: i64 },
    #[error("the checkpoint at entry {0} fails: {1}")]
    BadCheckpoint(i64, Problem),
    #[error("no checkpoint covers its end, from entry {0}: it was cut, filtered or added to")]
    Unsigned(i64),
    #[error("it ends at entry {end}, and the earlier checkpoint saw {seen}: its tail was cut")]
    Cut { end: i64, seen: i64 },
    #[error("up to entry {0} it is not the ledger that the earlier checkpoint saw")]
    Forked(i64),
    #[error("its first line, which names its period, fails: {0}")]
    BadExcerpt(Problem),
    #[error("it does not end at entry {0} as its first line says: it was edited, cut or added to")]
    NotTheExcerpt(i64),
    #[error("the earlier checkpoint saw entry {0}, which is outside this period")]
    Outside(i64),
}

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    Broken(#[from] Break),
}

/// An export whose entries are those that the vault signed.
pub struct Verified {
    pub checkpoint: Checkpoint,
    /// Absent for a whole ledger.
    pub excerpt: Option<Excerpt>,
    pub steps_back: Vec<StepBack>,
}

/// An entry that is dated before the one that it follows.
#[derive(Serialize)]
pub struct StepBack {
    pub sequence: i64,
    pub time: Timestamp,
    pub previous: Timestamp,
}

impl StepBack {
    pub fn between(previous: Timestamp, time: Timestamp, sequence: i64) -> Option<Self> {
        (previous.duration_since(time) > UNNOTICED_STEP).then_some(Self {
            sequence,
            time,
            previous,
        })
    }

    pub fn is_slight(&self) -> bool {
        self.previous.duration_since(self.time) <= SLIGHT_STEP
    }
}

impl fmt::Display for StepBack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { sequence, time, previous } = self;
        write!(f, "time runs backwards at entry {sequence}, from {previous:.0} to {time:.0}")
    }
}

/// Checks an export of the whole ledger, or of one period.
pub fn verify(
    export: impl BufRead,
    anchor: &PublicKey,
    earlier: Option<&Checkpoint>,
) -> Result<Verified, VerifyError> {
    let mut lines = export.split(b'\n').peekable();
    let heading = lines.peek().and_then(|line| excerpt_in(line.as_ref().ok()?));
    let excerpt = heading.transpose().map_err(Break::BadExcerpt)?;
    let at = excerpt.as_ref().map_or(Mark::start(), |it| it.after);
    let mut walk = Walk { at, signed: None, earlier, time: None, steps_back: Vec::new() };
    walk.compare_with_earlier()?;
    for line in lines.skip(excerpt.iter().len()) {
        walk.step(line?.trim_ascii_end())?;
    }
    if let Some(Excerpt { checkpoint, .. }) = &excerpt {
        if checkpoint.ledger != walk.at {
            return Err(Break::NotTheExcerpt(checkpoint.ledger.sequence).into());
        }
        if let Some(seen) = earlier
            .map(|it| it.ledger.sequence)
            .filter(|&it| it < at.sequence || it > walk.at.sequence)
        {
            return Err(Break::Outside(seen).into());
        }
        walk.signed = Some(checkpoint.clone());
    }
    let steps_back = std::mem::take(&mut walk.steps_back);
    Ok(Verified { checkpoint: walk.finish(anchor)?, excerpt, steps_back })
}

/// `None` if the line is not a heading.
fn excerpt_in(line: &[u8]) -> Option<Result<Excerpt, Problem>> {
    let envelope = line.trim_ascii_end().strip_prefix(format!("{{\"{EXCERPT}\":").as_bytes())?;
    Some(Excerpt::open(envelope.strip_suffix(b"}")?))
}

struct Walk<'a> {
    at: Mark,
    /// The latest checkpoint so far.
    signed: Option<Checkpoint>,
    earlier: Option<&'a Checkpoint>,
    time: Option<Timestamp>,
    steps_back: Vec<StepBack>,
}

impl Walk<'_> {
    fn first_unsigned(&self) -> i64 {
        self.signed.as_ref().map_or(0, |it| it.ledger.sequence) + 1
    }

    fn step(&mut self, text: &[u8]) -> Result<(), Break> {
        let line = self.at.sequence + 1;
        let mut entry: Map<String, Value> =
            serde_json::from_slice(text).map_err(|_| Break::Malformed(line))?;
        let written = |entry: &Map<String, Value>| serde_json::to_vec(entry).unwrap_or_default();
        // A repeated member would show one reader what another never hashed.
        if written(&entry) != text {
            return Err(Break::Malformed(line));
        }
        let checkpoint = entry.shift_remove(CHECKPOINT);
        let found = entry.get("sequence").and_then(Value::as_i64).ok_or(Break::Malformed(line))?;
        if found != line {
            return Err(Break::OutOfPlace { line, found });
        }
        let previous = entry.get("previous").ok_or(Break::Malformed(line))?;
        if *previous != self.at.hash.to_string() {
            return Err(Break::Unlinked(line));
        }
        self.at = Mark { sequence: line, hash: Digest::of(&written(&entry)) };
        let time = entry.get("time").and_then(|time| time.as_str()?.parse().ok());
        let times = std::mem::replace(&mut self.time, time).zip(time);
        self.steps_back
            .extend(times.and_then(|(before, time)| StepBack::between(before, time, line)));

        if let Some(checkpoint) = checkpoint {
            let checkpoint = Checkpoint::open(checkpoint.to_string().as_bytes())
                .map_err(|problem| Break::BadCheckpoint(line, problem))?;
            if checkpoint.ledger != self.at {
                return Err(Break::Rewritten { from: self.first_unsigned(), to: line });
            }
            if self.signed.as_ref().is_some_and(|last| !checkpoint.keys.extends(&last.keys)) {
                return Err(Break::BadCheckpoint(line, Problem::BadSignature));
            }
            self.signed = Some(checkpoint);
        }
        self.compare_with_earlier()
    }

    fn compare_with_earlier(&self) -> Result<(), Break> {
        match self.earlier {
            Some(seen) if seen.ledger.sequence == self.at.sequence && seen.ledger != self.at => {
                Err(Break::Forked(self.at.sequence))
            }
            _ => Ok(()),
        }
    }

    /// The last checkpoint vouches for everything, so only its key need be believed.
    fn finish(self, anchor: &PublicKey) -> Result<Checkpoint, Break> {
        let end = self.at.sequence;
        let unsigned = self.first_unsigned();
        if let Some(seen) = self.earlier.map(|it| it.ledger.sequence).filter(|&seen| seen > end) {
            return Err(Break::Cut { end, seen });
        }
        let last =
            self.signed.filter(|it| it.ledger == self.at).ok_or(Break::Unsigned(unsigned))?;
        last.keys.accept(anchor).map_err(|problem| Break::BadCheckpoint(end, problem))?;
        match self.earlier {
            Some(seen) if !last.keys.extends(&seen.keys) => {
                Err(Break::Forked(seen.ledger.sequence))
            }
            _ => Ok(last),
        }
    }
}
