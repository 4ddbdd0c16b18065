//! What has been spent on each day, in UTC, by every process that shares the folder.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};

use super::budget::Budget;
use super::database::Database;
use crate::skill::Usage;

const FILE: &str = "spending-v1.sqlite";
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS days (
        day TEXT PRIMARY KEY,
        calls INTEGER NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        cost REAL NOT NULL
    ) STRICT;";

pub struct Spending(Database);

impl Spending {
    pub fn new(folder: Option<&Path>) -> Self {
        Self(Database::new(folder, FILE, SCHEMA))
    }

    pub fn today() -> Date {
        TimeZone::UTC.to_datetime(Timestamp::now()).date()
    }

    /// Makes no file.
    pub fn on(&self, day: Date) -> Result<Usage> {
        if self.0.exists() {
            self.0.with(|connection| read(connection, day))
        } else {
            Ok(Usage::default())
        }
    }

    /// Counts a call before it is made, so that neither another process nor a crash hides it.
    /// Returns the part of the budget that forbids it, if any.
    pub fn reserve(&self, day: Date, budget: Budget, estimate: Usage) -> Result<Option<String>> {
        let mut spent = None;
        self.change(day, |so_far| {
            spent = budget.spent_by(so_far);
            spent.is_none().then(|| so_far + estimate)
        })?;
        Ok(spent)
    }

    pub fn settle(&self, day: Date, estimate: Usage, actual: Usage) -> Result<()> {
        self.change(day, |so_far| Some(so_far - estimate + actual))
    }

    fn change(&self, day: Date, new: impl FnOnce(Usage) -> Option<Usage>) -> Result<()> {
        self.0.with(|connection| {
            let change = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if let Some(usage) = new(read(&change, day)?) {
                let [calls, input, output] =
                    [usage.calls, usage.input_tokens, usage.output_tokens].map(u64::cast_signed);
                change.execute(
                    "INSERT OR REPLACE INTO days VALUES (?1, ?2, ?3, ?4, ?5)",
                    params![day.to_string(), calls, input, output, usage.cost],
                )?;
            }
            change.commit()
        })
    }
}

fn read(connection: &Connection, day: Date) -> rusqlite::Result<Usage> {
    let select = "SELECT calls, input_tokens, output_tokens, cost FROM days WHERE day = ?1";
    let usage = connection.query_row(select, [day.to_string()], |row| {
        let count = |column: usize| row.get(column).map(i64::cast_unsigned);
        let calls = count(0)?;
        let input_tokens = count(1)?;
        let output_tokens = count(2)?;
        Ok(Usage { calls, cached: 0, input_tokens, output_tokens, cost: row.get(3)? })
    });
    Ok(usage.optional()?.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_call_in_flight_counts_for_every_process_and_only_for_its_day() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other] = [(); 2].map(|()| Spending::new(Some(folder.path())));
        let tokens = |input_tokens| Usage { calls: 1, input_tokens, ..Usage::default() };
        let day = date(2025, 1, 31);
        let budget = Budget { tokens: Some(100), cost: None };
        let spent = Some("tokens = 100".to_owned());

        assert_eq!(one.reserve(day, budget, tokens(100)).unwrap(), None);
        assert_eq!(other.reserve(day, budget, tokens(1)).unwrap(), spent);
        one.settle(day, tokens(100), tokens(99)).unwrap();
        assert_eq!(other.reserve(day, budget, tokens(1)).unwrap(), None);
        assert_eq!(other.reserve(day, budget, tokens(1)).unwrap(), spent);
        assert_eq!(other.reserve(date(2025, 2, 1), budget, tokens(1)).unwrap(), None);
    }
}
