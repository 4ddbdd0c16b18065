//! One stretch of a version in service: from where it came, who let it in, and how it ended.

use anyhow::Result;
use serde_json::{Value, json};

use super::say;
use crate::firewall::vault::{Entry, Event, Spell};

pub fn print(spell: &Spell) -> Result<()> {
    let digest = spell.began.rebuilt.map(|digest| digest.short()).unwrap_or_default();
    say(format!("{}  {digest}  {}", spell.name, origin(&spell.began)))?;
    say(format!("  from  {:.0}  {}", spell.from, let_in(spell)))?;
    spell
        .until
        .zip(ending(spell))
        .iter()
        .try_for_each(|(time, how)| say(format!("  until {time:.0}  {how}")))
}

pub fn fields(spell @ Spell { name, from, until, began, ended, .. }: &Spell) -> Value {
    let step = |entry: &Entry| {
        let mut step = json!(entry.by);
        (step["event"], step["time"], step["reason"]) =
            (json!(entry.event), json!(entry.time), json!(entry.reason));
        step
    };
    json!({
        "name": name, "digest": began.rebuilt, "original": began.original, "origin": began.origin,
        "certificate": began.certificate, "from": from, "until": until,
        "let_in": step(spell.let_in_by()), "ended": ended.as_ref().map(step),
    })
}

pub(super) fn origin(entry: &Entry) -> String {
    entry.origin.as_ref().map(ToString::to_string).unwrap_or_default()
}

pub(super) fn let_in(spell: &Spell) -> String {
    deed(spell.let_in_by().event.as_str(), spell.let_in_by())
}

pub(super) fn ending(spell: &Spell) -> Option<String> {
    spell.ended.as_ref().map(|entry| match entry.event {
        Event::Certified | Event::Recovered => "replaced".into(),
        event => deed(event.as_str(), entry),
    })
}

fn deed(verb: &str, entry: &Entry) -> String {
    let by = match (&entry.by.operator, entry.receipt) {
        (Some(_), _) => format!(" by {}", entry.by),
        (None, Some(_)) => " by the daemon".into(),
        (None, None) => String::new(),
    };
    let reason = entry.reason.as_ref().map(|reason| format!(": \"{reason}\"")).unwrap_or_default();
    format!("{}{by}{reason}", verb.replace('-', " "))
}
