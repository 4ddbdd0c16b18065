//! The two tables for an auditor: what was in service, and what people decided.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::firewall::vault::{Entry, Event, Period, Spell};
use crate::report::{service, text};

const MAX_ROWS: usize = 5000;

pub fn tables(period: Period, spells: &[Spell], entries: &[Entry]) -> Value {
    let spell = |spell: &Spell| {
        let ended = spell.until.zip(service::ending(spell));
        json!([
            spell.name,
            service::origin(&spell.began),
            minute(spell.from),
            service::let_in(spell),
            ended.map_or(String::new(), |(time, how)| format!("{}, {how}", minute(time))),
        ])
    };
    let decision = |entry: &Entry| {
        let rules = Some(text::list(&entry.reasons)).filter(|rules| !rules.is_empty());
        let words = [&entry.reason, &entry.detail].map(|it| it.as_ref().map(ToString::to_string));
        json!([
            entry.name.as_ref().map_or(entry.source.as_str(), |name| name.as_str()),
            entry.event.as_str(),
            minute(entry.time),
            entry.by.to_string(),
            words.into_iter().chain([rules]).flatten().collect::<Vec<_>>().join("; "),
        ])
    };
    let decisions = entries.iter().rev().filter(|entry| is_a_decision(entry));
    let in_service = period.is_bounded().then(|| {
        let columns = ["Skill", "Origin", "From", "Let in", "Until"];
        table("In service in this period", columns, spells.iter().map(spell).collect())
    });
    let columns = ["Skill", "Event", "Time", "By", "Reason"];
    let decided = table(
        "Approvals, removals and other decisions",
        columns,
        decisions.map(decision).collect(),
    );
    in_service.into_iter().chain([decided]).collect()
}

pub fn describe(Period { since, until }: Period) -> String {
    let end =
        |word, time: Option<Timestamp>| time.map(|time| format!(" {word} {} UTC", minute(time)));
    end("from", since).into_iter().chain(end("until", until)).collect()
}

fn is_a_decision(entry: &Entry) -> bool {
    let is_by_a_person = entry.by.operator.is_some() && entry.verdict.is_none();
    is_by_a_person || matches!(entry.event, Event::Removed | Event::Revoked | Event::KeyRevoked)
}

fn table(title: &str, columns: [&str; 5], mut rows: Vec<Value>) -> Value {
    let more = rows.len().saturating_sub(MAX_ROWS);
    rows.truncate(MAX_ROWS);
    json!({"title": title, "columns": columns, "rows": rows, "more": more})
}

fn minute(time: Timestamp) -> String {
    time.strftime("%F %R").to_string()
}
