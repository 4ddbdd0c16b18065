//! `audit log`: the ledger, filtered for reading or whole as an export.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::cli::flags::{GlobalArgs, VaultArgs};
use crate::cli::period::PeriodArgs;
use crate::firewall::vault::{Entry, Event, VaultReader};
use crate::report::{say, text};
use crate::skill::Origin;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// Only these verdicts and events
    #[arg(long, visible_alias = "verdict", value_delimiter = ',', value_parser = event())]
    event: Vec<Event>,
    /// Only the skill or drop of this name
    #[arg(long)]
    name: Option<String>,
    /// Only where an original, a rebuild or a certificate has a digest that starts this way
    #[arg(long, value_name = "HEX")]
    digest: Option<String>,
    /// Only what this rule stopped
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    #[command(flatten)]
    period: PeriodArgs,
    /// Only entries with a higher number
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    after: u32,
    /// Only the last N that match
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// Print JSON Lines. With no filter, this is the export that `audit verify-log` checks
    #[arg(long)]
    json: bool,
}

fn event() -> impl TypedValueParser<Value = Event> {
    PossibleValuesParser::new(Event::known().map(Event::as_str))
        .try_map(|word| serde_json::from_value::<Event>(word.into()))
}

impl Args {
    fn admits(&self, entry: &Entry) -> bool {
        let digests = [entry.original, entry.rebuilt, entry.certificate];
        let named = |name: &String| {
            entry.name.as_ref().is_some_and(|it| it.as_str() == name)
                || entry.source.as_str() == name
        };
        (self.event.is_empty() || self.event.contains(&entry.event))
            && self.name.as_ref().is_none_or(named)
            && self.digest.as_ref().is_none_or(|start| {
                digests.iter().flatten().any(|digest| digest.to_string().starts_with(start))
            })
            && self.rule.as_ref().is_none_or(|id| entry.reasons.iter().any(|it| it.as_str() == id))
            && self.period.period().contains(entry.time)
    }
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<()> {
    let reader = global.load(&[&args.vault])?.reader()?;
    let mut lines = Vec::new();
    warn_of_steps_back(&reader)?;
    for line in reader.ledger()?.lines_after(args.after.into(), u32::MAX)? {
        if args.admits(&line.entry()?) {
            lines.push(line);
        }
    }
    let skipped = args.last.map_or(0, |last| lines.len().saturating_sub(last));
    lines[skipped..].iter().try_for_each(|line| match args.json {
        true => say(line.exported()?),
        false => say(describe(line.sequence, &line.entry()?)),
    })
}

/// An answer about a time is only as good as the ledger's clock.
pub fn warn_of_steps_back(vault: &VaultReader) -> Result<()> {
    vault.ledger()?.steps_back()?.iter().for_each(|step| tracing::warn!("{step}"));
    Ok(())
}

fn describe(sequence: i64, entry: &Entry) -> String {
    let mut parts = vec![
        format!("{sequence}  {:.0}  {:<9}", entry.time, entry.event.as_str()),
        entry.name.as_ref().map_or("-", |name| name.as_str()).to_owned(),
    ];
    parts.extend((!entry.source.is_empty()).then(|| format!("({})", entry.source)));
    parts.extend(entry.origin.as_ref().filter(|it| **it != Origin::Local).map(ToString::to_string));
    parts.extend((!entry.reasons.is_empty()).then(|| text::list(&entry.reasons)));
    parts.extend(entry.detail.as_ref().map(ToString::to_string));
    parts.extend(entry.by.operator.as_ref().map(|_| format!("by {}", entry.by)));
    parts.extend(entry.reason.as_ref().map(|reason| format!("\"{reason}\"")));
    parts.join("  ")
}
