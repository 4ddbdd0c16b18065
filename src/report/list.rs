//! What `add`, `sync` and `outdated` say.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{JsonList, colour, say, text};
use crate::firewall::CodedFinding;
use crate::list::{Outcome, State};
use crate::skill::{Severity, SkillName};

pub struct ListPrinter {
    json: Option<JsonList>,
    counts: BTreeMap<&'static str, usize>,
    not_listed: Vec<SkillName>,
    ok: bool,
}

impl ListPrinter {
    pub fn new(json: bool) -> Self {
        let json = json.then(|| JsonList::new("skills"));
        Self { json, counts: BTreeMap::new(), not_listed: Vec::new(), ok: true }
    }

    pub fn print(&mut self, outcome: Outcome) -> Result<()> {
        self.ok &= outcome.state.is_ok();
        match (&mut self.json, &outcome) {
            (Some(json), _) => json.push(&outcome),
            (None, Outcome { name, state: State::NotListed, .. }) => {
                self.not_listed.extend(name.clone());
                Ok(())
            }
            (None, Outcome { name, state, .. }) => {
                if name.is_some() {
                    *self.counts.entry(state.word()).or_default() += 1;
                }
                print(&outcome)
            }
        }
    }

    /// Says whether all is well.
    pub fn finish(self) -> Result<bool> {
        if let Some(json) = self.json {
            return json.finish(self.ok).map(|()| self.ok);
        }
        if !self.not_listed.is_empty() {
            let names =
                text::first_of(&Vec::from_iter(self.not_listed.iter().map(SkillName::as_str)));
            say(format!("in service, though not from this list: {names}"))?;
        }
        let counts =
            Vec::from_iter(self.counts.iter().map(|(word, count)| format!("{count} {word}")));
        if self.counts.values().sum::<usize>() > 1 || self.counts.contains_key("unchanged") {
            say(counts.join(", "))?;
        }
        Ok(self.ok)
    }
}

fn print(Outcome { name, source, state }: &Outcome) -> Result<()> {
    let line = |note: &str| {
        let word = colour::by_meaning(format!("{:<9}", state.word()));
        let about = match name {
            Some(name) if source.is_empty() => name.to_string(),
            Some(name) => format!("{name}  ({source})"),
            None => source.to_string(),
        };
        say(format!("{word}  {about}  {note}").trim_end())
    };
    match state {
        State::Unchanged | State::NotListed => Ok(()),
        State::Judged { report, .. } if report.verdict.is_success() => {
            line(&colour::dim(text::outcome_in_brief(report)))
        }
        State::Judged { report, to_approve, needs_force } => {
            line("")?;
            text::details(report, Severity::High, &|_| None)?;
            let name = name.as_ref().filter(|_| !to_approve.is_empty());
            name.map_or(Ok(()), |name| how_to_approve(name, to_approve, *needs_force))
        }
        State::Approved { reason, findings } => {
            line(&format!("by the list: {reason}"))?;
            findings.iter().try_for_each(|it| say(format!("  {}  {}", it.evidence.rule, place(it))))
        }
        State::Unapproved => line("an approval is no longer in the list, so it is judged afresh"),
        State::RolledBack { version } => line(&format!("to version {version}, which the lock has")),
        State::Relocked => {
            line("the lock had another version; only `sync --locked` goes back to one")
        }
        State::Revoked { cause } => line(cause.as_str()),
        State::Waiting { update, until, in_service } => {
            let meanwhile = if *in_service { "" } else { ", and no version is in service" };
            line(&format!("the update {update} is due at {until:.0}{meanwhile}; --now takes it"))
        }
        State::Outdated { locked, update, until } => {
            let locked = locked.as_ref().map_or("not locked", |it| it.as_str());
            let due = until.map(|it| format!(", due at {it:.0}")).unwrap_or_default();
            line(&format!("{locked} -> {update}{due}"))
        }
        State::Removed => line("it is no longer in the list"),
        State::Gone { cause } => {
            line(cause.as_str())?;
            say("  any version in service stays until you take it out of the list")
        }
        State::Failed { cause } => line(cause.as_str()),
        State::AlsoOffered { skills } => {
            let names = text::first_of(&Vec::from_iter(skills.iter().map(SkillName::as_str)));
            say(colour::dim(format!("{source} also has {names}")))
        }
        State::LeftOut { parts } => text::left_out(parts),
    }
}

fn how_to_approve(name: &SkillName, findings: &[CodedFinding], needs_force: bool) -> Result<()> {
    say("  to approve it, put this in the list with a reason, and run `sync`:\n")?;
    say(format!("[[approvals]]\nskill = \"{name}\"\nreason = \"\""))?;
    if needs_force {
        say("force = true")?;
    }
    say("findings = [")?;
    findings.iter().try_for_each(|it| say(format!("  # {}\n  \"{}\",", place(it), it.code)))?;
    say("]\n")
}

fn place(CodedFinding { evidence, .. }: &CodedFinding) -> String {
    let line = evidence.span.map(|span| format!(":{}", span.line)).unwrap_or_default();
    let words = if evidence.excerpt.is_empty() { &evidence.detail } else { &evidence.excerpt };
    format!("{}{line}  {words}", evidence.file).trim().into()
}
