//! Whether a skill passes `verify`: every line has a class, and its `.trust` pin has not drifted.

use serde::Serialize;

use super::Inspection;
use super::policy::{Evidence, FailOn, Report};
use crate::skill::{Digest, Escaped, FileLines, LineClass, Rules, SkillName};

#[derive(Clone, Copy)]
pub struct VerifyOptions {
    pub fail_on: FailOn,
    /// Also fails on a pin that has drifted.
    pub strict: bool,
    /// A skill that passes is about to be pinned again.
    pub pins: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pin {
    None,
    Matches,
    Drifted,
    Written,
}

#[derive(Serialize)]
pub struct Verification {
    pub source: Escaped,
    name: Option<SkillName>,
    pub verified: bool,
    pub lines: u64,
    pub unrecognised: u64,
    pub pin: Pin,
    /// Those that fail the skill.
    pub findings: Vec<Evidence>,
    pub files: Vec<FileLines>,
    #[serde(skip)]
    pub report: Report,
    #[serde(skip)]
    content_digest: Option<Digest>,
}

impl Verification {
    pub fn of(skill: &Inspection, rules: &Rules, options: VerifyOptions) -> Self {
        let report = skill.report();
        let fail_on = options.fail_on.unless_strict(options.strict);
        let fails = |it: &&Evidence| fail_on.fails_verification(it, rules);
        let findings: Vec<Evidence> = report.findings.iter().filter(fails).cloned().collect();
        let identity = skill.identity();
        let pin = match identity.and_then(|it| Some((it.pin.as_ref()?, it.content_digest))) {
            None => Pin::None,
            Some((claimed, actual)) if claimed.as_str() == actual.to_string() => Pin::Matches,
            Some(_) => Pin::Drifted,
        };
        // Pinning again is how an author accepts the drift.
        let verified =
            findings.is_empty() && !(options.strict && !options.pins && pin == Pin::Drifted);
        let counts = || skill.lines().iter().flat_map(|file| &file.lines);
        let unrecognised = counts().filter(|&(&class, _)| class == LineClass::Unrecognised);
        Self {
            source: report.source.clone(),
            name: report.name.clone(),
            verified,
            lines: counts().map(|(_, &count)| u64::from(count)).sum(),
            unrecognised: unrecognised.map(|(_, &count)| u64::from(count)).sum(),
            pin,
            findings,
            files: skill.lines().to_vec(),
            report,
            content_digest: identity.map(|identity| identity.content_digest),
        }
    }

    /// The text of a `.trust` file, if this is a skill and it has passed.
    pub fn new_pin(&self) -> Option<String> {
        let digest =
            self.content_digest.filter(|_| self.verified && self.report.package.is_none())?;
        let now = jiff::Timestamp::now().strftime("%FT%TZ");
        Some(format!(
            "VERIFY_VERSION=1\nVERIFY_HASH=sha256:{digest}\nVERIFIED_AT={now}\nVERIFIED_BY=vault-skills\n"
        ))
    }
}
