//! The fuzz target for replies. The first byte chooses the task, and the rest is all that a worker
//! wrote to its pipe.

#![allow(clippy::unwrap_used, reason = "a panic is how a target reports")]

use super::{Reply, Stop, lied};
use crate::sandbox::{Event, Job, Task, read_frame, write_frame};
use crate::skill::{
    CERTIFICATE_FILE, Catalogue, Delivery, Limits, SafePath, Scope, Severity, SkillName,
    needs_escape,
};

const TASKS: [Task; 4] =
    [Task::Inspect { own: false }, Task::Rebuild { reword: None }, Task::Unpack, Task::Restore];
const ALLOWANCE_BYTES: usize = 1 << 20;

pub fn run(input: &[u8]) -> bool {
    let Some((&choice, pipe)) = input.split_first() else { return false };
    let task = TASKS[usize::from(choice) % TASKS.len()];
    let (scope, delivery) = match choice {
        ..0x80 => (Scope::Skills, Delivery::Rebuilt),
        _ => (Scope::Packages, Delivery::AsIs),
    };
    let limits = Limits { skill_bytes: 3 << 10, skill_files: 4, ..Limits::default() };

    let mut reply = Reply::default();
    let finished = listen(&mut reply, pipe, &Job { task, limits, scope, delivery }).is_ok();
    // What was heard before a fault is reported too, so it must be as sound.
    check(&reply, task, &limits);
    let refused = reply.findings.iter().any(|it| it.fatal && it.severity() >= Severity::High);
    assert!(!finished || refused || reply.identity.is_some() || !reply.members.is_empty());
    finished
}

pub fn seeds(transcripts: &[Vec<Event>]) -> Vec<Vec<u8>> {
    let seed = |events: &Vec<Event>| {
        let rebuilds = events.iter().any(|event| matches!(event, Event::File { .. }));
        let mut seed = vec![u8::from(rebuilds)];
        events.iter().chain([&Event::Done]).for_each(|it| write_frame(&mut seed, it).unwrap());
        seed
    };
    transcripts.iter().map(seed).collect()
}

fn listen(reply: &mut Reply, mut pipe: &[u8], job: &Job) -> Result<(), Stop> {
    let mut allowance = ALLOWANCE_BYTES;
    loop {
        match read_frame(&mut pipe, &mut allowance).map_err(lied)? {
            Event::Done => return reply.conclude(),
            event => reply.hear(event, job)?,
        }
    }
}

fn check(reply: &Reply, task: Task, limits: &Limits) {
    assert!(reply.members.is_empty() || (reply.identity.is_none() && reply.findings.is_empty()));
    for entry in reply.members.iter().chain(&reply.rest).flat_map(|member| &member.entries) {
        let path = String::from_utf8_lossy(&entry.path);
        assert!(!path.starts_with('/') && !path.contains('\0'), "{path}");
        assert!(path.split('/').all(|part| part != ".."), "{path}");
    }
    if let Some(identity) = &reply.identity {
        assert_eq!(SkillName::slug(identity.name.as_str()).as_ref(), Some(&identity.name));
    }
    for finding in &reply.findings {
        assert!(Catalogue::current().get(&finding.rule).is_some());
        for text in [&finding.file, &finding.excerpt, &finding.detail] {
            assert!(!text.as_str().contains(needs_escape), "{text:?}");
            assert!(!reply.secrets.conceal(text.as_str()).contains(needs_escape), "{text:?}");
        }
    }
    for capability in &reply.capabilities {
        assert!(capability.value().bytes().all(|byte| byte.is_ascii_graphic()), "{capability:?}");
    }

    let files = reply.tree.files();
    assert!(files.is_empty() || matches!(task, Task::Rebuild { .. }));
    assert!(files.len() <= limits.skill_files);
    assert!(files.values().map(|file| file.bytes.len()).sum::<usize>() <= limits.skill_bytes);
    for path in files.keys() {
        assert_eq!(SafePath::new(path.as_str()).as_ref(), Ok(path));
        assert!(!path.as_str().eq_ignore_ascii_case(CERTIFICATE_FILE));
        assert_eq!(files.keys().filter(|other| other.folded() == path.folded()).count(), 1);
    }
}
