//! `verify`: the line verifier's account of a skill, and its `.trust` pin.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::flags::GlobalArgs;
use crate::durable;
use crate::report::{JsonList, say, text};
use crate::scanner::policy::FailOn;
use crate::scanner::verification::{Pin, Verification, VerifyOptions};
use crate::scanner::{Inspection, ScanOptions};
use crate::skill::{FileLines, Scope, TRUST_FILE};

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

pub fn run(args: &Args, global: &GlobalArgs) -> Result<bool> {
    let scanner = global.load(&[])?.scanner()?;
    let rules = scanner.policy().rules;
    let options = ScanOptions { scope: Scope::Skills, own: args.own };
    let mut json = JsonList::new("skills");
    let mut ok = true;
    let verify = VerifyOptions { fail_on: args.fail_on, strict: args.strict, pins: args.trust };
    let summarise = |path: &Path, skill: Inspection| {
        (path.to_owned(), Verification::of(&skill, &rules, verify))
    };
    scanner.scan_paths(&args.paths, options, summarise, |(path, mut skill)| {
        ok &= skill.verified;
        if args.trust {
            write_pin(&mut skill, &path)?;
        }
        if args.json { json.push(&skill) } else { print(&skill, args.report) }
    })?;
    if args.json {
        json.finish(ok)?;
    }
    Ok(ok)
}

fn write_pin(skill: &mut Verification, folder: &Path) -> Result<()> {
    let Some(pin) = skill.new_pin() else { return Ok(()) };
    if !folder.is_dir() {
        tracing::warn!("no pin for {}: only a skill's folder can hold one", skill.source);
        return Ok(());
    }
    // Replaces the name, so a `.trust` that is a link is never written through.
    durable::write_file(&folder.join(TRUST_FILE), 0o644, |file| file.write_all(pin.as_bytes()))
        .with_context(|| format!("cannot write the pin in {}", folder.display()))?;
    skill.pin = Pin::Written;
    Ok(())
}

fn print(skill: &Verification, each_file: bool) -> Result<()> {
    let Verification { report, verified, files, lines, unrecognised, pin, findings, .. } = skill;
    say(text::headline(if *verified { "verified" } else { "failed" }, report))?;
    say(format!("  files: {}, lines: {lines}, unrecognised: {unrecognised}", files.len()))?;
    match pin {
        Pin::None => {}
        Pin::Matches => say("  pin: unchanged since it was pinned")?,
        Pin::Drifted => say("  pin: drifted; the skill has changed since it was pinned")?,
        Pin::Written => say("  pin: written")?,
    }
    for FileLines { file, format, lines, .. } in files.iter().filter(|_| each_file) {
        let classes = lines.iter().map(|(class, count)| format!(", {count} {}", class.as_str()));
        say(format!("  {file}: {format}{}", classes.collect::<String>()))?;
    }
    findings.iter().try_for_each(text::finding)
}
