//! `verify`: the line verifier's account of a skill, and its `.trust` pin.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::flags::GlobalArgs;
use crate::firewall::vault::durable;
use crate::report::{JsonList, say, text};
use crate::scanner::policy::{Evidence, FailOn, Report};
use crate::scanner::{Inspection, ScanOptions};
use crate::skill::{Digest, Escaped, FileLines, LineClass, Rules, Scope, SkillName, TRUST_FILE};

#[derive(clap::Args)]
pub struct Args {
    /// A skill folder, a SKILL.md, an archive, or a folder with skills below it
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The least verdict that fails. A line with no class always does
    #[arg(long, value_name = "VERDICT", default_value = "held")]
    fail_on: FailOn,
    /// Fail on a pin that has drifted, and on a high finding even with --fail-on blocked
    #[arg(long)]
    strict: bool,
    /// List each file with its type and its lines by class
    #[arg(long)]
    report: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write a .trust pin into each skill folder that passes. It never skips a check
    #[arg(long)]
    trust: bool,
    /// This is your own work: honour its .scanignore and scan:ignore markers
    #[arg(long)]
    own: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Pin {
    None,
    Matches,
    Drifted,
    Written,
}

#[derive(Serialize)]
struct Verification {
    source: Escaped,
    name: Option<SkillName>,
    verified: bool,
    lines: u64,
    unrecognised: u64,
    pin: Pin,
    /// Those that fail the skill.
    findings: Vec<Evidence>,
    files: Vec<FileLines>,
    #[serde(skip)]
    headline: String,
    /// Where a pin would go, and what it would say.
    #[serde(skip)]
    pinnable: Option<(PathBuf, Digest)>,
}

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let scanner = global.load(&[])?.scanner()?;
    let rules = scanner.policy().rules;
    let options = ScanOptions { scope: Scope::Skills, own: args.own };
    let mut json = JsonList::new("skills");
    let mut ok = true;
    let summarise = |path: &Path, skill: Inspection| Verification::of(path, &skill, &rules, args);
    scanner.scan_paths(&args.paths, options, summarise, |mut skill| {
        ok &= skill.verified;
        if args.trust && skill.verified {
            skill.write_pin()?;
        }
        if args.json { json.push(&skill) } else { skill.print(args.report) }
    })?;
    if args.json {
        json.finish(ok)?;
    }
    Ok(ok)
}

impl Verification {
    fn of(path: &Path, skill: &Inspection, rules: &Rules, args: &Args) -> Self {
        let report: Report = skill.report();
        let fail_on = args.fail_on.unless_strict(args.strict);
        let fails = |it: &&Evidence| fail_on.fails_verification(it, rules);
        let findings: Vec<Evidence> = report.findings.iter().filter(fails).cloned().collect();
        let identity = skill.identity();
        let pin = match identity.and_then(|it| Some((it.pin.as_ref()?, it.content_digest))) {
            None => Pin::None,
            Some((claimed, actual)) if claimed.as_str() == actual.to_string() => Pin::Matches,
            Some(_) => Pin::Drifted,
        };
        // Pinning again is how an author accepts the drift.
        let verified = findings.is_empty() && !(args.strict && !args.trust && pin == Pin::Drifted);
        let counts = || skill.lines().iter().flat_map(|file| &file.lines);
        let unrecognised = counts().filter(|&(&class, _)| class == LineClass::Unrecognised);
        Self {
            headline: text::headline(if verified { "verified" } else { "failed" }, &report),
            source: report.source,
            name: report.name,
            verified,
            lines: counts().map(|(_, &count)| u64::from(count)).sum(),
            unrecognised: unrecognised.map(|(_, &count)| u64::from(count)).sum(),
            pin,
            findings,
            files: skill.lines().to_vec(),
            pinnable: identity
                .filter(|_| report.package.is_none())
                .map(|identity| (path.to_owned(), identity.content_digest)),
        }
    }

    fn write_pin(&mut self) -> Result<()> {
        let Some((folder, digest)) = &self.pinnable else { return Ok(()) };
        if !folder.is_dir() {
            tracing::warn!("no pin for {}: only a skill's folder can hold one", self.source);
            return Ok(());
        }
        let now = jiff::Timestamp::now().strftime("%FT%TZ");
        let pin = format!(
            "VERIFY_VERSION=1\nVERIFY_HASH=sha256:{digest}\nVERIFIED_AT={now}\nVERIFIED_BY=vault-skills\n"
        );
        // Replaces the name, so a `.trust` that is a link is never written through.
        durable::write_file(&folder.join(TRUST_FILE), 0o644, |file| file.write_all(pin.as_bytes()))
            .with_context(|| format!("cannot write the pin in {}", folder.display()))?;
        self.pin = Pin::Written;
        Ok(())
    }

    fn print(&self, each_file: bool) -> Result<()> {
        say(&self.headline)?;
        say(format!(
            "  files: {}, lines: {}, unrecognised: {}",
            self.files.len(),
            self.lines,
            self.unrecognised
        ))?;
        match self.pin {
            Pin::None => {}
            Pin::Matches => say("  pin: unchanged since it was pinned")?,
            Pin::Drifted => say("  pin: drifted; the skill has changed since it was pinned")?,
            Pin::Written => say("  pin: written")?,
        }
        for FileLines { file, format, lines, .. } in self.files.iter().filter(|_| each_file) {
            let classes =
                lines.iter().map(|(class, count)| format!(", {count} {}", class.as_str()));
            say(format!("  {file}: {format}{}", classes.collect::<String>()))?;
        }
        self.findings.iter().try_for_each(text::finding)
    }
}
