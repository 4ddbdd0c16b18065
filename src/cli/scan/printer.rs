//! The results of a scan, in the form that was asked for.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::report::{JsonList, PlacedReport, Sarif, Tally, say, text};
use crate::scanner::policy::Report;
use crate::skill::{Rules, Severity};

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
    #[arg(long, group = "output")]
    sarif: bool,
    /// Short for --format summary
    #[arg(long, group = "output")]
    summary: bool,
    /// Also write SARIF to this file
    #[arg(long, value_name = "FILE")]
    sarif_file: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Default,
    Summary,
    Json,
    Sarif,
}

pub struct Printer<'a> {
    format: Format,
    sarif_file: Option<&'a PathBuf>,
    json: JsonList,
    sarif: Sarif,
    tally: Tally,
    only_skills: bool,
}

impl<'a> Printer<'a> {
    pub fn new(args: &'a Args, rules: Arc<Rules>) -> Self {
        let short = [
            (args.json, Format::Json),
            (args.sarif, Format::Sarif),
            (args.summary, Format::Summary),
        ];
        Self {
            format: short.into_iter().find(|&(given, _)| given).map_or(args.format, |it| it.1),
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

    fn for_people(&self, mut report: Report, known: &[bool]) -> Result<()> {
        let mut is_known = known.iter();
        report.findings.retain(|_| is_known.next() != Some(&true));
        if self.format == Format::Summary {
            text::summary(&report)?;
        } else {
            text::report(&report, Severity::Note)?;
            text::passed_acts(&report.acts)?;
            text::capabilities(&report.capabilities)?;
            text::triage(&report.triage)?;
        }
        match known.iter().filter(|&&known| known).count() {
            0 => Ok(()),
            count => say(format!("  findings in the baseline, not shown: {count}")),
        }
    }

    pub fn finish(self, ok: bool) -> Result<()> {
        let sarif = self.sarif.finish()?;
        if let Some(file) = self.sarif_file {
            fs::write(file, &sarif).with_context(|| format!("cannot write {}", file.display()))?;
        }
        match self.format {
            Format::Default | Format::Summary => {
                self.tally.say_if_several(if self.only_skills { "skills" } else { "packages" })
            }
            Format::Json => self.json.finish(ok),
            Format::Sarif => say(sarif),
        }
    }
}
