//! Times and periods, as people type them.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Span, Timestamp, civil, tz::TimeZone};

use crate::firewall::vault::Period;
use crate::skill::Interval;

#[derive(clap::Args)]
pub struct PeriodArgs {
    /// From this time on: 2026-12-01 (UTC), 2026-12-01T09:00:00Z, or an age such as 36h or 7d
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
}

impl PeriodArgs {
    pub fn period(&self) -> Period {
        Period { since: self.since, until: self.until }
    }
}

/// A date is that whole day, and any other time an instant.
pub fn day_or_instant(text: &str) -> Result<Period> {
    let is_a_day = text.parse::<civil::Date>().is_ok_and(|date| date.to_string() == text);
    let length =
        if is_a_day { SignedDuration::from_hours(24) } else { SignedDuration::from_nanos(1) };
    let since = time(text)?;
    Ok(Period { since: Some(since), until: Some(since.checked_add(length)?) })
}

pub fn time(text: &str) -> Result<Timestamp> {
    let instant = text.parse().ok();
    let utc = || {
        Some(
            text.parse::<civil::DateTime>()
                .ok()?
                .to_zoned_datetime(TimeZone::UTC)
                .ok()?
                .timestamp(),
        )
    };
    let age = || {
        let now = Timestamp::now().to_zoned_datetime(TimeZone::UTC);
        Some(now.checked_sub(text.parse::<Span>().ok()?.abs()).ok()?.timestamp())
    };
    instant.or_else(utc).or_else(age).context("give a date, a time or an age such as 7d")
}

pub fn not_zero(text: &str) -> Result<Interval> {
    let interval: Interval = text.parse().map_err(anyhow::Error::msg)?;
    anyhow::ensure!(!interval.duration().is_zero(), "it cannot be zero");
    Ok(interval)
}
