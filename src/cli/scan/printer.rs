//! The results of a scan, in the form that was asked for.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::report::listing::{self, Listing};
use crate::report::{JsonList, PlacedReport, Sarif, Tally, say, text};
use crate::scanner::policy::Report;
use crate::skill::Rules;

#[derive(clap::Args)]
#[group(id = "printing")]
pub struct Args {
    /// How to print the results
    #[arg(long, group = "output", default_value = "default")]
    format: Format,
    /// Short for --format json
    #[arg(long, group = "output")]
    json: bool,
    /// Short for --format sarif
    #[arg(long, group = "output", requires = "paths")]
    sarif: bool,
    /// Short for --format summary
    #[arg(long, group = "output")]
    summary: bool,
    /// Print all of every skill: its lesser findings, its acts, its capabilities and its triage score
    #[arg(long, short, group = "output")]
    pub verbose: bool,
    /// Also write SARIF to this file
    #[arg(long, value_name = "FILE", requires = "paths")]
    sarif_file: Option<PathBuf>,
}

impl Args {
    pub fn format(&self) -> Format {
        let short = [
            (self.json, Format::Json),
            (self.sarif, Format::Sarif),
            (self.summary, Format::Summary),
        ];
        short.into_iter().find(|&(given, _)| given).map_or(self.format, |it| it.1)
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Default,
    Summary,
    Json,
    Sarif,
}

pub struct Printer<'a> {
    format: Format,
    verbose: bool,
    listing: Listing,
    sarif_file: Option<&'a PathBuf>,
    json: JsonList,
    sarif: Sarif,
    tally: Tally,
    only_skills: bool,
}

impl<'a> Printer<'a> {
    pub fn new(args: &'a Args, rules: Arc<Rules>) -> Self {
        Self {
            format: args.format(),
            verbose: args.verbose,
            listing: Listing::default(),
            sarif_file: args.sarif_file.as_ref(),
            json: JsonList::new("skills"),
            sarif: Sarif::new(rules),
            tally: Tally::default(),
            only_skills: true,
        }
    }

    /// `known` says of each finding whether the baseline has it.
    pub fn add(
        &mut self,
        PlacedReport { report, places }: PlacedReport,
        known: Option<&[bool]>,
    ) -> Result<()> {
        self.tally.add(report.verdict);
        self.only_skills &= report.package.is_none();
        if self.format == Format::Sarif || self.sarif_file.is_some() {
            for (index, (finding, place)) in report.findings.iter().zip(places).enumerate() {
                self.sarif.add(finding, place, known.map(|known| known[index]));
            }
        }
        match (self.format, known) {
            (Format::Sarif, _) => Ok(()),
            (Format::Json, None) => self.json.push(&report),
            (Format::Json, Some(known)) => {
                let mut report = serde_json::to_value(report)?;
                for (index, &known) in known.iter().enumerate() {
                    report["findings"][index]["in_baseline"] = known.into();
                }
                self.json.push(&report)
            }
            _ => self.for_people(report, known.unwrap_or_default()),
        }
    }

    fn for_people(&mut self, mut report: Report, known: &[bool]) -> Result<()> {
        let mut is_known = known.iter();
        report.findings.retain(|_| is_known.next() != Some(&true));
        let in_baseline = match known.iter().filter(|&&known| known).count() {
            0 => String::new(),
            count => format!("findings in the baseline, not shown: {count}"),
        };
        if self.format == Format::Summary {
            text::summary(&report)?;
        } else if self.verbose {
            text::in_full(&report)?;
        } else {
            let line =
                format!("{}  {in_baseline}", text::headline(report.verdict.as_str(), &report));
            if report.waiting_for.is_none() && !report.findings.iter().any(|it| it.stops()) {
                return self.listing.add_passed(line.trim_end());
            }
            self.listing.add_stopped(line.trim_end().into(), vec![report]);
            return Ok(());
        }
        if in_baseline.is_empty() { Ok(()) } else { say(format!("  {in_baseline}")) }
    }

    pub fn finish(self, ok: bool) -> Result<()> {
        let sarif = self.sarif.finish()?;
        if let Some(file) = self.sarif_file {
            fs::write(file, &sarif).with_context(|| format!("cannot write {}", file.display()))?;
        }
        match self.format {
            Format::Default | Format::Summary => {
                let has_stopped = self.listing.finish()?;
                self.tally.say_if_several(if self.only_skills { "skills" } else { "packages" })?;
                let next = || {
                    listing::next(
                        "vault-skills scan --verbose PATH",
                        "for all that was found in one",
                    )
                };
                has_stopped.then(next).transpose().map(drop)
            }
            Format::Json => self.json.finish(ok),
            Format::Sarif => say(sarif),
        }
    }
}
