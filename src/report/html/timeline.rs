//! Verdicts over time, as stacked bars. Places and sizes are percentages of the plot.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::row::SkillState;

const BARS: u8 = 36;
const TICKS: i64 = 5;
/// The part of its slot that a bar fills.
const FILL: f64 = 0.76;
const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// Seconds to a bar, with their name and how to write a time at that scale.
const STEPS: &[(i64, &str, &str)] = &[
    (1, "one second", "%T"),
    (5, "5 seconds", "%T"),
    (15, "15 seconds", "%T"),
    (MINUTE, "one minute", "%R"),
    (5 * MINUTE, "5 minutes", "%R"),
    (15 * MINUTE, "15 minutes", "%b %-d %R"),
    (HOUR, "one hour", "%b %-d %R"),
    (6 * HOUR, "6 hours", "%b %-d %R"),
    (DAY, "one day", "%b %-d"),
    (7 * DAY, "one week", "%b %-d"),
    (30 * DAY, "30 days", "%b %Y"),
    (365 * DAY, "one year", "%Y"),
];

/// `None` if there are no events. Any that are too old for the longest step join the first bar.
pub fn chart(events: &[(Timestamp, SkillState)]) -> Option<Value> {
    let seconds = || events.iter().map(|(time, _)| time.as_second());
    let earliest = seconds().min()?;
    let latest = seconds().max()?;
    let bars = i64::from(BARS);
    let fits = |step: i64| latest.div_euclid(step) - earliest.div_euclid(step) < bars;
    let &(step, name, format) = STEPS.iter().find(|(step, ..)| fits(*step)).or(STEPS.last())?;
    let first = latest.div_euclid(step) + 1 - bars;
    let label = |bar: i64| {
        let start = Timestamp::from_second((first + bar) * step).unwrap_or(Timestamp::MIN);
        start.strftime(format).to_string()
    };

    let mut stacks: BTreeMap<u8, BTreeMap<SkillState, u32>> = BTreeMap::new();
    for (time, standing) in events {
        let bar = u8::try_from(time.as_second().div_euclid(step) - first).unwrap_or(0);
        *stacks.entry(bar).or_default().entry(*standing).or_default() += 1;
    }
    // Even, so that the line across the middle is at a whole number.
    let top = stacks.values().map(|stack| stack.values().sum::<u32>()).max()?.next_multiple_of(2);
    let slot = 100.0 / f64::from(BARS);
    let mut blocks = Vec::new();
    for (&bar, stack) in &stacks {
        let x = (f64::from(bar) + (1.0 - FILL) / 2.0) * slot;
        let mut y = 100.0;
        for (standing, &count) in stack.iter().rev() {
            let height = 100.0 * f64::from(count) / f64::from(top);
            y -= height;
            blocks.push(json!({
                "standing": standing, "count": count, "start": label(bar.into()),
                "x": format!("{x:.2}"), "y": format!("{y:.2}"), "height": format!("{height:.2}"),
            }));
        }
    }
    let ticks: Vec<String> =
        (0..TICKS).map(|tick| label(tick * (bars - 1) / (TICKS - 1))).collect();
    let width = format!("{:.2}", slot * FILL);
    Some(json!({"step": name, "top": top, "width": width, "blocks": blocks, "ticks": ticks}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_event_is_counted_at_the_finest_scale_that_holds_them_all() {
        let at = |seconds| (Timestamp::from_second(seconds).unwrap(), SkillState::Held);
        let extremes = [(Timestamp::MIN, SkillState::Held), (Timestamp::MAX, SkillState::Blocked)];
        for (events, step) in [
            (&[at(7)][..], "one second"),
            (&[at(0), at(35), at(35)], "one second"),
            (&[at(0), at(36)], "5 seconds"),
            (&[at(-DAY), at(20 * DAY)], "one day"),
            (&extremes, "one year"),
        ] {
            let chart = chart(events).unwrap();
            let counts = chart["blocks"].as_array().unwrap().iter().map(|it| it["count"].as_u64());
            assert_eq!(counts.sum::<Option<u64>>(), Some(events.len() as u64));
            assert_eq!(chart["step"], step);
        }
        assert_eq!(chart(&[]), None);
    }
}
