//! Measuring the scanner on a labelled set of skills, and fitting the review's fast path to one.

pub mod cases;
pub mod layers;
pub mod metrics;
#[cfg(feature = "fast-path")]
pub mod training;

use std::collections::HashSet;

use anyhow::{Result, bail};

use self::cases::Case;
use self::metrics::CaseResult;
use super::{Scanner, on_all_cores};
use crate::skill::Origin;

/// The outcome of each case, in order.
pub fn judge_all<'a>(cases: &'a [Case], scanner: &Scanner) -> Result<Vec<CaseResult<'a>>> {
    let mut outcomes = Vec::new();
    let keep = |outcome| {
        outcomes.push(outcome);
        Ok(())
    };
    on_all_cores(cases, |case| judge(case, scanner), keep)?;
    Ok(outcomes)
}

/// Everything that `certify` does at the structural level, short of signing.
fn judge<'a>(case: &'a Case, scanner: &Scanner) -> Result<CaseResult<'a>> {
    let mut outcome = CaseResult::new(case);
    let mut names = HashSet::new();
    scanner.inspect(scanner.read(&case.path), Origin::Local.into(), |mut skill| {
        skill.claim_name(&mut names);
        let rebuilt = skill.review()?.rebuild()?;
        let report = rebuilt.report();
        // Counted as stopped, it would pass for a catch.
        if let Some(cause) = &report.waiting_for {
            bail!("{} cannot be measured: {cause}", case.name);
        }
        outcome.add(report, &scanner.policy.rules());
        Ok(())
    })?;
    Ok(outcome)
}
