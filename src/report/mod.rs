//! Results as people and programs read them: text, JSON, SARIF and HTML.

pub mod agents;
mod baseline;
pub mod case;
pub mod colour;
pub mod evaluation;
pub mod html;
mod json;
pub mod list;
pub mod listing;
mod places;
pub mod rebuild;
mod review;
mod sarif;
pub mod service;
mod snippet;
pub mod text;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

pub use self::baseline::Baseline;
pub use self::json::JsonList;
pub use self::places::{Placed, PlacedReport, Places};
pub use self::sarif::Sarif;
use crate::scanner::policy::Verdict;
use crate::skill::LeftOut;

/// A count and its noun, such as "1 rule" or "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Prints one line. A reader that has gone away is no error: the exit code keeps the verdict.
pub fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the results")
        }
        _ => Ok(()),
    }
}

/// How many skills got each verdict, and what got none.
#[derive(Default, serde::Serialize)]
#[serde(transparent)]
pub struct Tally {
    counts: BTreeMap<Verdict, usize>,
    #[serde(skip)]
    left_out: Vec<LeftOut>,
}

impl Tally {
    pub fn add(&mut self, verdict: Verdict) {
        *self.counts.entry(verdict).or_default() += 1;
    }

    pub fn leave_out(&mut self, parts: &[LeftOut]) {
        self.left_out.extend_from_slice(parts);
    }

    /// Ends the output, as JSON if there is a list, and says whether every skill succeeded.
    pub fn conclude(self, json: Option<JsonList>) -> Result<bool> {
        let ok = self.counts.keys().all(|verdict| verdict.is_success());
        match json {
            Some(list) => list.finish_with(&self.left_out, ok)?,
            None => self.say_if_several("skills").and_then(|()| text::left_out(&self.left_out))?,
        }
        Ok(ok)
    }

    /// One skill's own line says it all.
    pub fn say_if_several(&self, things: &str) -> Result<()> {
        let total: usize = self.counts.values().sum();
        let counts =
            self.counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.as_str()));
        if total > 1 || !self.left_out.is_empty() {
            let things = if total == 1 { things.trim_end_matches('s') } else { things };
            say(format!("{total} {things}: {}", counts.collect::<Vec<_>>().join(", ")))?;
        }
        Ok(())
    }
}
