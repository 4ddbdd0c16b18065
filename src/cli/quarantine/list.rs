//! `quarantine list`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use strum::VariantNames;

use crate::cli::flags::{GlobalArgs, VaultArgs};
use crate::cli::{period, print_error};
use crate::firewall::vault::{Case, CaseState};
use crate::report::{JsonList, say, text};
use crate::scanner::policy::{OriginPattern, Pattern, Verdict};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    vault: VaultArgs,
    /// Decided cases too
    #[arg(long, conflicts_with = "state")]
    all: bool,
    /// Only cases in these states
    #[arg(long, value_delimiter = ',', default_value = "pending")]
    #[arg(value_parser = one_of::<CaseState>(CaseState::VARIANTS))]
    state: Vec<CaseState>,
    /// Only this verdict
    #[arg(long, value_parser = one_of::<Verdict>(&["held", "blocked"]))]
    verdict: Option<Verdict>,
    /// Only what this rule stopped, or any rule of this category
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only skills and drops with this text in their name
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    /// Only from this origin: local, clawhub.ai/OWNER, github.com/OWNER/REPO
    #[arg(long, value_parser = |text: &str| OriginPattern::try_from(text.to_owned()))]
    origin: Option<OriginPattern>,
    /// Stopped from this time on: 2026-12-01 (UTC), 2026-12-01T09:00:00Z, or an age such as 7d
    #[arg(long, value_name = "TIME", value_parser = period::time)]
    since: Option<Timestamp>,
    /// Stopped before this time
    #[arg(long, value_name = "TIME", value_parser = period::time)]
    until: Option<Timestamp>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value::<T>(word.into()))
}

impl Args {
    fn admits(&self, Case { state, time, report, .. }: &Case) -> bool {
        let stopped_by = |wanted: &String| {
            let mut rules =
                report.findings.iter().filter(|it| it.stops()).map(|it| it.rule.as_str());
            rules.any(|rule| rule == wanted || rule.split('.').next() == Some(wanted))
        };
        let named =
            |text: &String| report.label().contains(text) || report.source.as_str().contains(text);
        let from = |pattern: &OriginPattern| {
            report.origin.as_ref().is_some_and(|origin| pattern.matches(&origin.address()))
        };
        (self.all || self.state.contains(state))
            && self.verdict.is_none_or(|verdict| verdict == report.verdict)
            && self.rule.as_ref().is_none_or(stopped_by)
            && self.name.as_ref().is_none_or(named)
            && self.origin.as_ref().is_none_or(from)
            && self.since.is_none_or(|since| *time >= since)
            && self.until.is_none_or(|until| *time < until)
    }
}

/// One damaged report does not hide the others.
pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let (mut cases, errors) =
        global.load(&[&args.vault])?.existing_layout()?.quarantine().cases()?;
    errors.iter().for_each(print_error);
    let total = cases.len();
    cases.retain(|case| args.admits(case));
    if args.json {
        let mut list = JsonList::new("cases");
        cases.iter().try_for_each(|case| list.push(case))?;
        list.finish(errors.is_empty())?;
    } else if total == 0 {
        say("The quarantine is empty.")?;
    } else if cases.is_empty() {
        say(format!("No such case. The quarantine has {total} in all; --all shows decided ones."))?;
    } else {
        cases.iter().try_for_each(|case| say(row(case)))?;
    }
    Ok(errors.is_empty())
}

pub(super) fn row(case @ Case { id, time, report, .. }: &Case) -> String {
    let standing = if case.is_undecided() { report.verdict.as_str() } else { case.state.as_str() };
    format!("{id}  {time:.0}  {standing:<7}  {}  {}", report.label(), text::list(&report.reasons()))
}
