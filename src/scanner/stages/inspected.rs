//! The first stage on the way to a signature.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::Deref;

use anyhow::{Result, ensure};

use super::{DropOrigin, Inspection, Part, Reviewed};
use crate::sandbox::Mode;
use crate::sandbox::tasks::{Brief, DigestPassages, Inspect, PassageAt};
use crate::scanner::policy::{Evidence, Ruling};
use crate::scanner::tasks::InspectReply;
use crate::scanner::{Arrival, Scanner};
use crate::skill::{Capability, Digest, Finding, Scope, SkillName, Snapshot};

/// A skill that was inspected for a rebuild, with none of its author's suppressions.
pub struct Inspected<'a>(pub(super) Inspection<'a>);

/// What an update is judged by, besides the capabilities in its certificate.
#[derive(Clone, Default)]
pub struct Traits {
    /// Each destination, source, secret and self-running part, as the finding that its gain would be.
    pub reach: Vec<Finding>,
    pub nested_names: BTreeSet<SkillName>,
}

/// What files can do, with no verdict on it.
pub struct Survey {
    pub capabilities: BTreeSet<Capability>,
    pub traits: Traits,
    pub worker_failed: bool,
}

impl Scanner {
    /// Inspects each skill of a drop in a worker of its own. `visit` is called at least once.
    pub fn inspect(
        &self,
        drop: Arrival,
        origin: DropOrigin,
        visit: impl FnMut(Inspected) -> Result<()>,
    ) -> Result<()> {
        self.inspect_noting_collection(drop, origin, |_| Ok(()), visit)
    }

    /// The same. If the drop is a collection, `on_collection` sees it before any member is visited.
    pub fn inspect_noting_collection<'a>(
        &'a self,
        drop: Arrival,
        origin: DropOrigin,
        on_collection: impl Fn(&Snapshot) -> Result<()>,
        mut visit: impl FnMut(Inspected<'a>) -> Result<()>,
    ) -> Result<()> {
        let whole = Part::whole(drop);
        let mode = Mode { scope: Scope::Units, ..Mode::REBUILD };
        self.each_package(whole, origin, mode, false, on_collection, |it| visit(Inspected(it)))
    }

    /// For a drop that is known to be one skill or plugin. `Scope::Skills` passes over a plugin
    /// around the skill.
    pub fn inspect_one(
        &self,
        drop: Arrival,
        origin: DropOrigin,
        scope: Scope,
    ) -> Result<Inspected<'_>> {
        let mut skill =
            Inspection::new(self, drop, origin, Mode { scope, ..Mode::REBUILD }, false)?;
        ensure!(skill.reply.members.is_empty(), "{} is a collection, not one skill", skill.source);
        skill.check_publisher()?;
        Ok(Inspected(skill))
    }

    pub fn survey(&self, skill: &Snapshot) -> Result<Survey> {
        let drop = Cow::Borrowed(skill);
        let task = Inspect {
            drop,
            mode: Mode::REBUILD,
            brief: Brief::default(),
            own: false,
            checked: Cow::default(),
        };
        let InspectReply { capabilities, traits, findings, .. } =
            InspectReply::of(self, &self.policy.rules(), &task)?;
        let worker_failed = findings.iter().any(|it| it.rule == *rule!("worker.failed"));
        Ok(Survey { capabilities, traits, worker_failed })
    }
}

impl<'a> Inspected<'a> {
    /// Findings can be added, and never taken away.
    pub fn add(&mut self, finding: Finding) {
        self.0.add(finding);
    }

    pub fn apply_ruling(&mut self, ruling: Ruling) {
        self.0.apply_ruling(ruling);
    }

    /// For each finding in `files`, which are this skill's or another version's, the digest of its
    /// passage. A finding that `line_of` gives no line is about its whole file.
    pub fn passages_in(
        &self,
        files: &Snapshot,
        findings: &[Evidence],
        line_of: impl Fn(&Evidence) -> Option<usize>,
    ) -> Result<Vec<Option<Digest>>> {
        let place = |it: &Evidence| PassageAt {
            file: it.file.clone(),
            line: line_of(it),
            cause: it.detail.clone(),
        };
        let task = DigestPassages {
            skill: Cow::Borrowed(files),
            mode: self.mode,
            places: findings.iter().map(place).collect(),
        };
        // If the worker fails, nothing carries over.
        Ok(self.scanner.start(&self.judge.policy().rules)?.output(&task).unwrap_or_default())
    }

    /// Holds a skill whose name an earlier one of its collection has taken.
    pub fn claim_name(&mut self, taken: &mut HashSet<SkillName>) {
        let passes = self.passes();
        let name = self.identity().filter(|_| passes).map(|identity| identity.name.clone());
        if let Some(name) = name.and_then(|name| taken.replace(name)) {
            self.add(Finding::new(rule!("package.name-in-use")).because(name));
        }
    }

    /// Whether its review or its rebuild would call a model.
    pub fn needs_model(&self) -> bool {
        (self.scanner.reword.is_some() && self.passes()) || self.needs_review()
    }

    /// Has models review it, if any are configured. Apply the operator's rulings first, since a
    /// skill that is still blocked costs no call.
    pub fn review(mut self) -> Result<Reviewed<'a>> {
        self.0.review()?;
        Ok(Reviewed(self.0))
    }
}

// There is no `DerefMut`, through which a scan's inspection could be swapped in.
impl<'a> Deref for Inspected<'a> {
    type Target = Inspection<'a>;

    fn deref(&self) -> &Inspection<'a> {
        &self.0
    }
}
