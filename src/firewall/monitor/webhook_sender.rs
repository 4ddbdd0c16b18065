//! Follows the ledger and sends its notices in order, each at least once.
//!
//! The ledger is the queue. So a verdict never waits for the receiver, a restart loses nothing,
//! and what other processes decide is sent too.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::shown;
use super::webhook::{Notice, Webhook};
use crate::firewall::vault::{Layout, Ledger, read_record, write_record};
use crate::skill::Escaped;

/// Entries read at a time.
const BATCH: u32 = 1000;
const POLL: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

/// `state/webhook.json`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Cursor {
    /// Every entry up to this one has been sent, or needed no notice.
    sequence: i64,
    failing: Option<Failing>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Failing {
    pub since: Timestamp,
    pub cause: Escaped,
}

#[derive(Serialize)]
pub struct Backlog {
    /// Notices, counted among at most `BATCH` entries.
    pub waiting: usize,
    pub failing: Option<Failing>,
}

pub fn backlog(layout: &Layout, ledger: &Ledger) -> Result<Backlog> {
    let cursor: Cursor = read_record(&path(layout))?.context("the webhook's cursor is missing")?;
    let entries = ledger.entries_after(cursor.sequence, BATCH)?;
    let waiting = entries.iter().filter_map(|(sequence, entry)| Notice::of(*sequence, entry));
    Ok(Backlog { waiting: waiting.count(), failing: cursor.failing })
}

fn path(layout: &Layout) -> PathBuf {
    layout.state().join("webhook.json")
}

struct WebhookSender {
    webhook: Webhook,
    file: PathBuf,
    ledger: Ledger,
    cursor: Cursor,
}

/// A webhook that is new starts at the ledger's end. The caller holds the daemon's lock.
pub fn start(webhook: Webhook, layout: &Layout) -> Result<()> {
    let ledger = layout.ledger()?;
    let end = ledger.last_sequence()?;
    let stored = read_record(&path(layout)).and_then(|cursor: Option<Cursor>| {
        let sequence = cursor.map_or(end, |cursor| cursor.sequence);
        ensure!(sequence <= end, "the ledger is shorter than it was");
        Ok(sequence)
    });
    // To send a notice twice is better than to lose one.
    let sequence = stored.unwrap_or_else(|error| {
        tracing::warn!("the webhook starts from the ledger's first entry: {}", shown(&error));
        0
    });
    let cursor = Cursor { sequence, failing: None };
    write_record(&path(layout), &cursor)?;
    let mut sender = WebhookSender { webhook, file: path(layout), ledger, cursor };
    thread::Builder::new().name("webhook".into()).spawn(move || {
        loop {
            thread::sleep(sender.catch_up().map_or_else(|error| log_and_pause(&error), |()| POLL));
        }
    })?;
    Ok(())
}

fn log_and_pause(error: &anyhow::Error) -> Duration {
    tracing::error!("the webhook cannot follow the ledger: {}", shown(error));
    POLL * 30
}

impl WebhookSender {
    fn catch_up(&mut self) -> Result<()> {
        let entries = self.ledger.entries_after(self.cursor.sequence, BATCH)?;
        for (at, (sequence, entry)) in entries.iter().enumerate() {
            let notice = Notice::of(*sequence, entry);
            notice.iter().for_each(|notice| self.deliver(*sequence, notice));
            self.cursor = Cursor { sequence: *sequence, failing: None };
            if notice.is_some() || at + 1 == entries.len() {
                write_record(&self.file, &self.cursor)?;
            }
            if notice.is_some() {
                tracing::info!(sequence, "the webhook was delivered");
            }
        }
        Ok(())
    }

    /// Retries for ever, since a refusal is usually a temporary fault of the receiver.
    fn deliver(&mut self, sequence: i64, notice: &Notice) {
        let mut backoff = POLL;
        while let Err(failure) = self.webhook.send(notice) {
            let cause = failure.cause;
            let wait = backoff.max(failure.retry_after.unwrap_or_default());
            let since = self.cursor.failing.as_ref().map_or_else(Timestamp::now, |it| it.since);
            self.cursor.failing = Some(Failing { since, cause: cause.clone() });
            if let Err(error) = write_record(&self.file, &self.cursor) {
                log_and_pause(&error);
            }
            tracing::warn!(sequence, %cause, retry_seconds = wait.as_secs(), "the webhook failed");
            thread::sleep(wait);
            backoff = (backoff * 2).min(LONGEST_RETRY);
        }
    }
}
