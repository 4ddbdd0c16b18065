//! `{"version": 1, "<items>": [...], "ok": true}`, streamed one item a line.

use anyhow::Result;
use serde::Serialize;

use super::say;
use crate::skill::{LeftOut, needs_escape};

pub struct JsonList {
    key: &'static str,
    started: bool,
}

impl JsonList {
    pub fn new(key: &'static str) -> Self {
        Self { key, started: false }
    }

    pub fn push(&mut self, item: &impl Serialize) -> Result<()> {
        let separator = if self.started { "," } else { " " };
        self.start()?;
        say(format!("{separator}{}", printable(&serde_json::to_string(item)?)))
    }

    /// `ok` is true exactly when the exit code is 0.
    pub fn finish(self, ok: bool) -> Result<()> {
        self.finish_with(&[], ok)
    }

    pub fn finish_with(mut self, left_out: &[LeftOut], ok: bool) -> Result<()> {
        self.start()?;
        let more = match left_out {
            [] => String::new(),
            _ => format!(",\"left_out\":{}", printable(&serde_json::to_string(left_out)?)),
        };
        say(format!("]{more},\"ok\":{ok}}}"))
    }

    fn start(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.started, true) {
            return Ok(());
        }
        say(format!("{{\"version\":1,\"{}\":[", self.key))
    }
}

/// The same JSON, with nothing in it that a terminal would obey or hide.
fn printable(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    for c in json.chars() {
        if needs_escape(c) {
            text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            text.push(c);
        }
    }
    text
}
