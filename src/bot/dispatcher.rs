//! What becomes of a message: a notice at once, or a "Scanning" card and a place in the queue.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::answers::{Answer, Answers};
use super::card::{self, View};
use super::feishu::{Api, Fault, Message};
use super::lock;
use super::request::{Request, Target};
use super::service::Service;
use super::summary::ScanSummary;

/// Scans that wait or run.
const MAX_SCANS: usize = 16;
const MAX_SCANS_OF_A_USER: usize = 3;
const KEY_BYTES: std::ops::RangeInclusive<usize> = 8..=1024;

const HELP: &str = "Send the https URL of a GitHub repository or of a folder in one, or paste a \
                    SKILL.md from its first --- line on.\n\
                    In a private chat, /key registers a model key of your own, and /forget removes it.";
const ONLY_GITHUB: &str = "Send one https URL on github.com, with no user name or port.";
const ONLY_IN_PRIVATE: &str = "Keys are managed in a private chat, so nothing was changed. If you \
                               sent a key here, revoke it: the whole group has seen it.";
const BUSY: &str = "Too many scans are waiting. Send it again when one has finished.";

pub struct Dispatcher {
    api: Arc<Api>,
    service: Service,
    answers: Arc<Answers>,
    queue: mpsc::Sender<Job>,
    /// The user of each scan that waits or runs, which is what bounds the queue.
    askers: Mutex<Vec<String>>,
}

pub struct Job {
    user: String,
    card: String,
    target: Target,
}

impl Dispatcher {
    pub fn new(
        api: Arc<Api>,
        service: Service,
        answers: Arc<Answers>,
    ) -> (Self, mpsc::Receiver<Job>) {
        let (queue, jobs) = mpsc::channel();
        (Self { api, service, answers, queue, askers: Mutex::default() }, jobs)
    }

    /// Closes the cards that an earlier run left unfinished.
    pub fn close_interrupted(&self) {
        let summary = unfinished("The bot was restarted. Send it again.");
        let cards = logged("cannot read the store", self.service.store.unfinished());
        cards.iter().flatten().for_each(|card| self.show(card, &summary));
    }

    pub fn receive(&self, message: Message) {
        // With a store that cannot be written, a second answer is better than none.
        if logged("cannot note a message", self.service.store.is_new(&message.id)) != Some(false) {
            logged("cannot answer a message", self.answer(&message));
        }
    }

    pub fn serve(&self, Job { user, card, target }: Job) {
        let scan = AssertUnwindSafe(|| self.service.scan(&user, target));
        let summary = catch_unwind(scan).unwrap_or_else(|_| unfinished("The bot has a fault."));
        let worst = summary.counts.keys().max().map(|grade| grade.as_str());
        let fault = summary.fault.as_ref().map(|fault| fault.as_str());
        tracing::info!(user, card, worst, fault, "scanned");
        let answer = Arc::new(Answer { card, asker: user, summary });
        self.answers.keep(Arc::clone(&answer));
        self.release(&answer.asker);
        self.show(&answer.card, &answer.summary);
    }

    fn answer(&self, message: &Message) -> Result<()> {
        let user = message.user.as_str();
        let notice = match Request::of(&message.text) {
            Request::Scan(target) if self.has_room_for(user) => return self.admit(message, target),
            Request::Scan(_) => Ok(card::notice("Busy", BUSY)),
            Request::Key(_) | Request::Forget if !message.is_private => {
                Ok(card::notice("Not in a group", ONLY_IN_PRIVATE))
            }
            Request::Key(words) => self.register(user, &words),
            Request::Forget => (self.service.store.forget_keys(user))
                .map(|()| card::notice("Keys forgotten", "The bot holds no key of yours.")),
            Request::BadLink => Ok(card::notice("Not scanned", ONLY_GITHUB)),
            Request::Help => (self.service.allowance(user))
                .map(|left| card::notice("What I can scan", &format!("{HELP}\n{left}"))),
        };
        let notice = logged("cannot use the store", notice)
            .unwrap_or_else(|| card::notice("Nothing was changed", "The bot has a fault."));
        self.api.send(&message.chat, &message.id, &notice).map(drop)
    }

    fn has_room_for(&self, user: &str) -> bool {
        let askers = lock(&self.askers);
        askers.len() < MAX_SCANS
            && askers.iter().filter(|asker| *asker == user).count() < MAX_SCANS_OF_A_USER
    }

    fn admit(&self, message: &Message, target: Target) -> Result<()> {
        let card = self.api.send(&message.chat, &message.id, &card::scanning())?;
        logged("cannot note a card", self.service.store.begin(&card));
        lock(&self.askers).push(message.user.clone());
        let job = Job { user: message.user.clone(), card, target };
        self.queue.send(job).map_err(|_| anyhow!("nothing is left to scan it"))
    }

    fn release(&self, user: &str) {
        let mut askers = lock(&self.askers);
        if let Some(index) = askers.iter().position(|asker| asker == user) {
            askers.swap_remove(index);
        }
    }

    /// No word of the message is repeated, since any of them may be the key.
    fn register(&self, user: &str, words: &[&str]) -> Result<Value> {
        let Service { providers, store, .. } = &self.service;
        if providers.names().is_empty() {
            return Ok(card::notice("No key was stored", "This bot has no use for a key."));
        }
        let is_key =
            |key: &str| KEY_BYTES.contains(&key.len()) && key.bytes().all(|b| b.is_ascii_graphic());
        let given = match *words {
            [endpoint, key] if is_key(key) => providers.find(endpoint).zip(Some(key)),
            _ => None,
        };
        given.map(|(endpoint, key)| store.set_key(user, endpoint, key)).transpose()?;
        let held = store.keys(user)?;
        let mut text = String::from(
            "Send /key ENDPOINT KEY, with one of these or its host. The key is sent nowhere else. \
             The bot's operator can read it. /forget removes it.",
        );
        for name in providers.names() {
            let state = if held.contains_key(name) { "has your key" } else { "no key" };
            text += &format!("\n{name} ({state})");
        }
        Ok(card::notice(if given.is_some() { "Key stored" } else { "No key was stored" }, &text))
    }

    fn show(&self, id: &str, summary: &ScanSummary) {
        for view in [View::Summary, View::Bare] {
            match self.api.patch(id, &card::result(summary, view)) {
                Ok(()) => break,
                Err(Fault::Permanent(error)) => tracing::warn!("a card was refused: {error:#}"),
                Err(Fault::Transient(error)) => {
                    return tracing::warn!("a card stays blue until the next start: {error:#}");
                }
            }
        }
        logged("cannot note a card", self.service.store.finish(id));
    }
}

fn unfinished(why: &str) -> ScanSummary {
    ScanSummary { fault: Some(why.into()), ..ScanSummary::default() }
}

fn logged<T>(what: &str, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| tracing::warn!("{what}: {error:#}")).ok()
}
