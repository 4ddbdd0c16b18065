//! The fuzz target for replies. The first byte chooses the task, and the rest is all that a worker
//! wrote to its pipe.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

use serde::Serialize;

use super::conversation::{Received, check};
use super::{InspectReply, RebuildReply, Stop};
use crate::sandbox::tasks::{Inspect, Rebuild};
use crate::sandbox::{MessageOf, Mode, Task, read_frame, write_frame};
use crate::skill::{
    CERTIFICATE_FILE, Delivery, Finding, Limits, Rules, SafePath, Scope, SkillName, needs_escape,
};

const INSPECTION: u8 = 0;
const REBUILD: u8 = 1;
const ALLOWANCE_BYTES: usize = 1 << 20;

pub fn run(input: &[u8]) -> bool {
    match input.split_first() {
        None => false,
        Some((&INSPECTION, pipe)) => inspection(pipe, Mode::REBUILD),
        Some((&REBUILD, pipe)) => rebuild(pipe),
        Some((_, pipe)) => {
            inspection(pipe, Mode { scope: Scope::Packages, delivery: Delivery::AsIs })
        }
    }
}

pub fn seeds(
    inspections: &[Vec<MessageOf<Inspect>>],
    rebuilds: &[Vec<MessageOf<Rebuild>>],
) -> Vec<Vec<u8>> {
    let inspections = inspections.iter().map(|messages| seed(INSPECTION, messages));
    inspections.chain(rebuilds.iter().map(|messages| seed(REBUILD, messages))).collect()
}

fn seed(task: u8, messages: &[impl Serialize]) -> Vec<u8> {
    let mut seed = vec![task];
    messages.iter().for_each(|message| write_frame(&mut seed, message).unwrap());
    seed
}

fn listen<T: Task>(
    mut pipe: &[u8],
    mut on_event: impl FnMut(T::Event) -> Result<(), Stop>,
) -> Result<T::Output, Stop> {
    let mut allowance = ALLOWANCE_BYTES;
    loop {
        let message = read_frame(&mut pipe, &mut allowance).map_err(Stop::invalid)?;
        match check::<T>(message, Rules::builtin())? {
            Received::Event(event) => on_event(event)?,
            Received::Done(output) => return Ok(output),
        }
    }
}

/// What was received before a fault is reported too, so it must be as sound as a whole reply.
fn inspection(pipe: &[u8], mode: Mode) -> bool {
    let mut reply = InspectReply::default();
    let output = listen::<Inspect>(pipe, |event| reply.add(event, mode));
    let finished = output.and_then(|output| reply.finish(output)).is_ok();
    assert!(!finished || reply.identity.is_some() || !reply.members.is_empty());
    assert!(reply.members.is_empty() || (reply.identity.is_none() && reply.findings.is_empty()));
    for entry in reply.members.iter().chain(&reply.rest).flat_map(|member| &member.entries) {
        let path = String::from_utf8_lossy(&entry.path);
        assert!(!path.starts_with('/') && !path.contains('\0'), "{path}");
        assert!(path.split('/').all(|part| part != ".."), "{path}");
    }
    if let Some(identity) = &reply.identity {
        assert_eq!(SkillName::slug(identity.name.as_str()).as_ref(), Some(&identity.name));
    }
    for text in reply.findings.iter().flat_map(checked_texts) {
        assert!(!reply.secrets.conceal(text).contains(needs_escape), "{text:?}");
    }
    for capability in &reply.capabilities {
        assert!(capability.value().bytes().all(|byte| byte.is_ascii_graphic()), "{capability:?}");
    }
    finished
}

fn rebuild(pipe: &[u8]) -> bool {
    let limits = Limits { skill_bytes: 3 << 10, skill_files: 4, ..Limits::default() };
    let mut reply = RebuildReply::default();
    let finished = listen::<Rebuild>(pipe, |event| reply.add(event, &limits)).is_ok();
    reply.findings.iter().for_each(|finding| _ = checked_texts(finding));

    let files = reply.tree.files();
    assert!(files.len() <= limits.skill_files);
    assert!(files.values().map(|file| file.bytes.len()).sum::<usize>() <= limits.skill_bytes);
    for path in files.keys() {
        assert_eq!(SafePath::new(path.as_str()).as_ref(), Ok(path));
        assert!(!path.as_str().eq_ignore_ascii_case(CERTIFICATE_FILE));
        assert_eq!(files.keys().filter(|other| other.folded() == path.folded()).count(), 1);
    }
    finished
}

fn checked_texts(finding: &Finding) -> [&str; 3] {
    assert!(Rules::builtin().get(&finding.rule).is_some());
    let texts = [&finding.file, &finding.excerpt, &finding.detail].map(|it| it.as_str());
    assert!(!texts.iter().any(|text| text.contains(needs_escape)), "{texts:?}");
    texts
}
