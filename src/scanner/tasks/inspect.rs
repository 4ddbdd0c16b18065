//! What a worker says while it inspects a drop.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::Stop;
use super::unpack::with_safe_paths;
use crate::sandbox::Mode;
use crate::sandbox::tasks::{Identity, Inspect, InspectEvent, InspectOutput};
use crate::scanner::policy::Secrets;
use crate::scanner::{Scanner, Traits};
use crate::skill::{
    Act, Capability, Digest, FileLines, Finding, LeftOut, MAX_ACTS, PackageInfo, Party, Rules,
    Scope, Signals, Snapshot,
};

/// All that a worker said before it finished or failed. A failure is one of the findings.
#[derive(Clone, Default)]
pub struct InspectReply {
    pub identity: Option<Identity>,
    pub package: Option<PackageInfo>,
    /// Those of a collection, which then has no identity and no findings.
    pub members: Vec<Snapshot>,
    pub rest: Option<Snapshot>,
    pub left_out: Vec<LeftOut>,
    pub findings: Vec<Finding>,
    pub secrets: Secrets,
    pub acts: BTreeSet<Act>,
    pub capabilities: BTreeSet<Capability>,
    pub traits: Traits,
    pub lines: Vec<FileLines>,
    pub checked: Option<Vec<Digest>>,
    pub signals: Signals,
}

impl InspectReply {
    pub fn of(scanner: &Scanner, rules: &Arc<Rules>, task: &Inspect) -> Result<Self> {
        let mut reply = Self::default();
        let output = scanner.start(rules)?.run(task, |event, _| reply.add(event, task.mode));
        if let Err(stop) = output.and_then(|output| reply.finish(output)) {
            reply.findings.push(stop.into_finding());
        }
        Ok(reply)
    }

    pub(super) fn add(&mut self, event: InspectEvent, mode: Mode) -> Result<(), Stop> {
        let opened = self.identity.is_some();
        match event {
            InspectEvent::Finding(finding) => self.findings.push(finding),
            InspectEvent::Rest(rest) if mode.wants_the_rest() && self.rest.is_none() => {
                self.rest = Some(with_safe_paths(rest)?);
            }
            InspectEvent::LeftOut(part) if !opened => self.left_out.push(part),
            InspectEvent::Opened(identity) if !opened => self.identity = Some(identity),
            InspectEvent::Package(info) if opened && mode.scope != Scope::Skills => {
                self.package = Some(info);
            }
            InspectEvent::Capability(claimed) if opened => {
                self.capabilities.insert(Capability::new(claimed.kind, claimed.value()));
            }
            InspectEvent::Act(act) if opened && self.acts.len() < MAX_ACTS => {
                let party = act.party.map(|it| Party::new(it.address.as_str(), it.standing));
                self.acts.insert(Act { party, ..act });
            }
            InspectEvent::Secret(secret) if opened => self.secrets.add(&secret),
            InspectEvent::Reach(gain) if opened => self.traits.reach.push(gain),
            InspectEvent::NestedName(name) if opened => _ = self.traits.nested_names.insert(name),
            InspectEvent::Lines(lines) if opened => self.lines.push(lines),
            InspectEvent::Checked(files) if opened && self.checked.is_none() => {
                self.checked = Some(files);
            }
            _ => return Err(Stop::out_of_turn()),
        }
        Ok(())
    }

    pub(super) fn finish(&mut self, output: InspectOutput) -> Result<(), Stop> {
        let opened = self.identity.is_some();
        match output {
            InspectOutput::Package(signals) if opened => self.signals = signals.bounded(),
            InspectOutput::Collection(_) if opened || !self.findings.is_empty() => {
                return Err(Stop::out_of_turn());
            }
            InspectOutput::Collection(members) if !members.is_empty() => {
                self.members =
                    members.into_iter().map(with_safe_paths).collect::<Result<_, _>>()?;
            }
            _ => return Err(Stop::invalid("it neither opened the skill nor refused it")),
        }
        Ok(())
    }
}
