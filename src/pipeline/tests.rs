//! The supervisor against stand-in workers that hang, die, flood or lie.

use std::fs;

use serde::Serialize;

use super::*;
use crate::policy::{Report, Verdict};
use crate::sandbox::{Event, write_frame};
use crate::skill::{Capability, CapabilityKind, Digest, Entry, File, Node, SafePath, SkillName};
use crate::vault::{Layout, Vault};

fn frames(messages: &[impl Serialize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    messages.iter().for_each(|message| write_frame(&mut bytes, message).unwrap());
    bytes
}

fn opened(name: &str) -> Event {
    Event::Opened {
        name: SkillName::slug(name).unwrap(),
        content_digest: Digest::of(b""),
        pin: None,
    }
}

fn file(path: &str) -> Event {
    let file = File { bytes: b"text".to_vec(), executable: false };
    Event::File { path: SafePath::new(path).unwrap(), file, rebuilt: true }
}

/// What one worker says once it is ready, and the shell command that it then runs.
type Turn = (Vec<u8>, &'static str);

const EXIT: &str = "exit 0";

fn says(events: &[Event]) -> Turn {
    (frames(events), EXIT)
}

fn inspects() -> Turn {
    says(&[opened("demo"), Event::Done])
}

fn rebuilds() -> Turn {
    says(&[opened("demo"), file("SKILL.md"), Event::Done])
}

/// Certifies one skill with a worker for each turn. Returns its report and what was published.
fn certify(turns: Vec<Turn>) -> (Report, usize) {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits {
        worker_seconds: 3,
        drop_bytes: 1 << 20,
        skill_bytes: 1 << 20,
        ..Limits::default()
    };
    let job = frames(&[(
        Job {
            task: Task::Inspect { own: false },
            limits,
            scope: Scope::Skills,
            delivery: Delivery::Rebuilt,
        },
        crate::skill::Catalogue::added(),
    )]);
    fs::write(folder.path().join("ready"), frames(&[Event::Ready])).unwrap();
    for (number, (said, then)) in turns.into_iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.said")), said).unwrap();
        fs::write(folder.path().join(format!("{number}.turn")), then).unwrap();
    }
    // Each start takes the next turn, and waits for the first byte of the skill before it speaks.
    let script = format!(
        "cd '{}'; set -- *.turn; then=$(cat $1); rm $1; cat ready; head -c {} >/dev/null; cat ${{1%.*}}.said; eval \"$then\"",
        folder.path().display(),
        job.len() + 1,
    );
    let pipeline = Pipeline {
        launcher: Launcher::script(&script),
        sandboxed: false,
        limits,
        scope: Scope::Skills,
        delivery: Delivery::Rebuilt,
        policy: PolicySource::default(),
        models: Models::default(),
        reword: None,
        panel: None,
    };
    let vault = Vault::open(Layout::new(&folder.path().join("vault"))).unwrap();
    let entry = Entry {
        path: b"SKILL.md".into(),
        node: Node::File { bytes: b"text".into(), executable: false },
    };
    let snapshot = Ok(Snapshot { name: "demo".into(), is_folder: true, entries: vec![entry] });

    let mut reports = Vec::new();
    let keep = |report| {
        reports.push(report);
        Ok(())
    };
    pipeline
        .certify(
            Arrival { source: "demo".into(), snapshot },
            &vault,
            &mut Progress::default(),
            keep,
        )
        .unwrap();
    assert_eq!(vault.layout().ledger().unwrap().entries().unwrap().len(), 1);
    (reports.remove(0), vault.lock().unwrap().folders().unwrap().len())
}

#[track_caller]
fn assert_held(turns: Vec<Turn>, cause: &str) {
    let (report, published) = certify(turns);
    assert_eq!((report.verdict, published), (Verdict::Held, 0), "{report:?}");
    assert!(format!("{:?}", report.findings).contains(cause), "{:?}", report.findings);
}

#[test]
fn stand_ins_that_behave_get_a_skill_certified() {
    let (report, published) = certify(vec![inspects(), rebuilds(), inspects(), inspects()]);
    assert_eq!((report.verdict, published), (Verdict::Certified, 1));
}

#[test]
fn a_worker_that_hangs_is_ended() {
    assert_held(vec![(frames(&[opened("demo")]), "exec sleep 600")], "worker_seconds = 3");
}

#[test]
fn a_worker_that_lingers_after_a_good_reply_has_failed() {
    assert_held(vec![(inspects().0, "exec sleep 600 >&-")], "worker_seconds = 3");
}

#[test]
fn a_worker_that_dies_has_failed_even_after_a_good_reply() {
    assert_held(vec![(frames(&[opened("demo")]), "kill -KILL $$")], "died");
    assert_held(vec![(inspects().0, "exit 3")], "died");
    assert_held(vec![says(&[opened("demo")])], "ended early");
}

#[test]
fn a_worker_that_the_filter_kills_says_so_and_one_that_aborts_says_why() {
    let (report, _) = certify(vec![(frames(&[opened("demo")]), "kill -SYS $$")]);
    let said = format!("{:?}", report.findings);
    assert!(report.verdict == Verdict::Held && said.contains("seccomp filter"), "{said}");
    assert!(!said.contains("memory") && !said.contains("hostile"), "{said}");
    let aborts = (frames(&[opened("demo")]), "echo no room >&2; kill -SYS $$");
    assert_held(vec![aborts], "died (no room); it may have met the limit worker_memory_bytes");
}

#[test]
fn a_finding_stands_though_its_worker_dies() {
    let (report, _) = certify(vec![(
        frames(&[Event::Finding(Finding::new("package.traversal"))]),
        "kill -KILL $$",
    )]);
    assert_eq!(report.verdict, Verdict::Blocked);
}

#[test]
fn a_worker_that_floods_is_cut_off() {
    assert_held(
        vec![(u32::MAX.to_le_bytes().into(), "exec cat /dev/zero")],
        "more than any skill needs",
    );
    let chatter =
        frames(&[Event::Capability(Capability::new(CapabilityKind::Host, &"a".repeat(100)))]);
    let flood = [frames(&[opened("demo")]), chatter.repeat(120_000)].concat();
    assert_held(vec![(flood, EXIT)], "more than any skill needs");
}

#[test]
fn a_worker_that_lies_about_an_inspection_is_not_believed() {
    let climbing = Snapshot {
        name: "a".into(),
        is_folder: true,
        entries: vec![Entry { path: b"../a".into(), node: Node::Special }],
    };
    for (turn, cause) in [
        ((b"\x02\0\0\0\xff\xff".to_vec(), EXIT), "not valid"),
        (says(&[Event::Done]), "neither opened"),
        (says(&[opened("demo"), Event::Done, Event::Done]), "after its last message"),
        (says(&[opened("demo"), opened("other"), Event::Done]), "out of turn"),
        (says(&[opened("demo"), Event::Ask(Vec::new()), Event::Done]), "out of turn"),
        (says(&[opened("demo"), file("SKILL.md"), Event::Done]), "out of turn"),
        (says(&[Event::Finding(Finding::new("made.up")), Event::Done]), "no rule made.up"),
        (says(&[Event::Member(climbing), Event::Done]), "no file can have"),
    ] {
        assert_held(vec![turn], cause);
    }
}

#[test]
fn a_worker_that_lies_about_a_rebuild_publishes_nothing() {
    let mut escape = frames(&[opened("demo"), file("xx/planted"), Event::Done]);
    let at = escape.windows(3).position(|bytes| bytes == b"xx/").unwrap();
    escape[at..at + 2].copy_from_slice(b"..");
    for (turn, cause) in [
        ((escape, EXIT), "not valid"),
        (says(&[opened("demo"), file(".certificate.json"), Event::Done]), "certificate of its own"),
        (says(&[opened("demo"), file("a"), file("A"), Event::Done]), "collides"),
        (says(&[opened("demo"), file("notes.md"), Event::Done]), "not the same skill"),
    ] {
        assert_held(vec![inspects(), turn, inspects()], cause);
    }
}

#[test]
fn the_second_inspection_can_stop_a_rebuild() {
    let host = Event::Capability(Capability::new(CapabilityKind::Host, "new.example"));
    assert_held(
        vec![inspects(), rebuilds(), says(&[opened("demo"), host, Event::Done])],
        "host new.example",
    );
    assert_held(
        vec![inspects(), rebuilds(), says(&[opened("other"), Event::Done])],
        "not the same skill",
    );
}

#[test]
fn a_skill_that_fails_its_scan_after_publication_is_withdrawn() {
    let fails = says(&[opened("demo"), Event::Finding(Finding::limit("nesting", 1)), Event::Done]);
    assert_held(vec![inspects(), rebuilds(), inspects(), fails], "limit.exceeded");
}
