//! Results as people and programs read them: text, JSON, SARIF and HTML.

mod baseline;
pub mod case;
pub mod evaluation;
pub mod html;
mod json;
mod places;
pub mod rebuild;
mod review;
mod sarif;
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

/// Prints one line. A reader that has gone away is no error: the exit code keeps the verdict.
pub fn say(line: impl Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write the results")
        }
        _ => Ok(()),
    }
}

/// How many skills got each verdict.
#[derive(Default, serde::Serialize)]
pub struct Tally(BTreeMap<Verdict, usize>);

impl Tally {
    pub fn add(&mut self, verdict: Verdict) {
        *self.0.entry(verdict).or_default() += 1;
    }

    /// Ends the output, as JSON if there is a list, and says whether every skill succeeded.
    pub fn conclude(self, json: Option<JsonList>) -> Result<bool> {
        let ok = self.0.keys().all(|verdict| verdict.is_success());
        json.map_or_else(|| self.say_if_several("skills"), |list| list.finish(ok))?;
        Ok(ok)
    }

    /// One skill's own line says it all.
    pub fn say_if_several(&self, things: &str) -> Result<()> {
        let total: usize = self.0.values().sum();
        let counts = self.0.iter().map(|(verdict, count)| format!("{count} {}", verdict.as_str()));
        if total > 1 {
            say(format!("{total} {things}: {}", counts.collect::<Vec<_>>().join(", ")))?;
        }
        Ok(())
    }
}
