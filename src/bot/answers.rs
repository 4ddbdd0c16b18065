//! The latest results, kept in memory so that a card's button can be answered at once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::card::{self, View};
use super::feishu::Click;
use super::lock;
use super::summary::ScanSummary;

const MAX_KEPT: usize = 100;

#[derive(Default)]
pub struct Answers(Mutex<VecDeque<Arc<Answer>>>);

pub struct Answer {
    pub card: String,
    pub asker: String,
    pub summary: ScanSummary,
}

impl Answers {
    pub fn keep(&self, answer: Arc<Answer>) {
        let mut kept = lock(&self.0);
        kept.push_front(answer);
        kept.truncate(MAX_KEPT);
    }

    /// Who asked is taken from our own record, and never from the button.
    pub fn click(&self, click: &Click) -> Value {
        let toast = |text: &str| json!({"toast": {"type": "warning", "content": text}});
        let found = lock(&self.0).iter().find(|answer| answer.card == click.card).cloned();
        match found {
            None => toast("This result is no longer kept. Send the skill again."),
            Some(answer) if answer.asker != click.user => {
                toast("Only the person who asked can use this button.")
            }
            Some(answer) => {
                let card = card::result(&answer.summary, View::asked(&click.value));
                json!({"card": {"type": "raw", "data": card}})
            }
        }
    }
}
