//! A length of time, as people type it: `30s`, `48h`, `7d`.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Interval(SignedDuration);

impl Interval {
    pub const fn hours(count: i64) -> Self {
        Self(SignedDuration::from_hours(count))
    }

    pub fn duration(self) -> Duration {
        self.0.unsigned_abs()
    }

    pub fn after(self, start: Timestamp) -> Timestamp {
        start.checked_add(self.0).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for Interval {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let span = if text.trim() == "0" { Ok(Span::new()) } else { text.trim().parse::<Span>() };
        let length = span.and_then(|it| it.to_duration(SpanRelativeTo::days_are_24_hours()));
        let length = length.ok().filter(|it| !it.is_negative());
        length.map(Self).ok_or_else(|| format!("{text:?} is no length of time; write 48h or 7d"))
    }
}

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Interval> for String {
    fn from(interval: Interval) -> Self {
        interval.to_string()
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type_and_what_it_writes() {
        for (text, hours) in [("48h", 48), ("2 days", 48), ("1w", 168), ("0", 0), (" 0h ", 0)] {
            let interval: Interval = text.parse().unwrap();
            assert_eq!(interval, Interval::hours(hours), "{text}");
            assert_eq!(interval.to_string().parse(), Ok(interval));
        }
        for text in ["48", "-1h", "1 month", "soon", ""] {
            assert!(text.parse::<Interval>().is_err(), "{text}");
        }
    }
}
