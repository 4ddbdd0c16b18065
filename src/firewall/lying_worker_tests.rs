//! The supervisor against stand-in workers that hang, die, flood or lie.

use std::fs;

use serde::Serialize;

use super::vault::Layout;
use super::{Firewall, Progress};
use crate::sandbox::tasks::{Identity, InspectEvent, InspectOutput, RebuildEvent, TaskKind};
use crate::sandbox::{Job, Message, PlainMessage, write_frame};
use crate::scanner::policy::{Report, Verdict};
use crate::scanner::{Arrival, Scanner};
use crate::skill::{
    Capability, CapabilityKind, Digest, Entry, File, Finding, Limits, Node, Rewording, RuleId,
    Rules, SafePath, Signals, SkillName, Snapshot,
};

type Inspecting = Message<InspectEvent, InspectOutput>;
type Rebuilding = Message<RebuildEvent, Rewording>;

fn frames(messages: &[impl Serialize]) -> Vec<u8> {
    let mut bytes = Vec::new();
    messages.iter().for_each(|message| write_frame(&mut bytes, message).unwrap());
    bytes
}

fn opened(name: &str) -> Inspecting {
    let name = SkillName::slug(name).unwrap();
    Message::Event(InspectEvent::Opened(Identity {
        name,
        content_digest: Digest::of(b""),
        pin: None,
    }))
}

fn found(finding: Finding) -> Inspecting {
    Message::Event(InspectEvent::Finding(finding))
}

fn host(name: &str) -> Inspecting {
    Message::Event(InspectEvent::Capability(Capability::new(CapabilityKind::Host, name)))
}

fn checked() -> Inspecting {
    Message::Event(InspectEvent::Checked(vec![Digest::of(b"")]))
}

fn inspected() -> Inspecting {
    Message::Done(InspectOutput::Package(Signals::default()))
}

fn collection_with(path: &str) -> Inspecting {
    let entries = vec![Entry { path: path.into(), node: Node::Special }];
    Message::Done(InspectOutput::Collection(vec![Snapshot {
        name: "a".into(),
        is_folder: true,
        entries,
    }]))
}

fn file(path: &str) -> Rebuilding {
    let file = File { bytes: b"text".to_vec(), executable: false };
    Message::Event(RebuildEvent::File { path: SafePath::new(path).unwrap(), file, rebuilt: true })
}

fn rebuilt() -> Rebuilding {
    Message::Done(Rewording::default())
}

fn made_up() -> Finding {
    Finding::new(&RuleId::try_from("made.up".to_owned()).unwrap())
}

/// What one worker says once it is ready, and the shell command that it then runs.
type Turn = (Vec<u8>, &'static str);

const EXIT: &str = "exit 0";

fn says(events: &[impl Serialize]) -> Turn {
    (frames(events), EXIT)
}

fn inspects() -> Turn {
    says(&[opened("demo"), inspected()])
}

fn rebuilds() -> Turn {
    says(&[file("SKILL.md"), rebuilt()])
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
    let job = frames(&[(Job { task: TaskKind::Inspect, limits }, Rules::builtin().added())]);
    fs::write(folder.path().join("ready"), frames(&[PlainMessage::Ready])).unwrap();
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
    let scanner = Scanner::with_scripted_workers(&script, limits);
    let firewall = Firewall::open(scanner, Layout::new(&folder.path().join("vault"))).unwrap();
    let vault = firewall.vault();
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
    firewall
        .certify(Arrival { source: "demo".into(), snapshot }, &mut Progress::default(), keep)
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
    let (report, published) = certify(vec![inspects(), rebuilds(), inspects()]);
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
        frames(&[found(Finding::new(rule!("package.traversal")))]),
        "kill -KILL $$",
    )]);
    assert_eq!(report.verdict, Verdict::Blocked);
}

#[test]
fn a_refusal_stops_the_skill_however_mild_its_rule() {
    let mild = Rules::builtin()
        .all()
        .iter()
        .find(|rule| rule.severity < crate::skill::Severity::High)
        .unwrap();
    assert_held(
        vec![says(&[opened("demo"), Message::Refused(Finding::new(&mild.id))])],
        mild.id.as_str(),
    );
}

#[test]
fn a_worker_that_floods_is_cut_off() {
    assert_held(
        vec![(u32::MAX.to_le_bytes().into(), "exec cat /dev/zero")],
        "more than any skill needs",
    );
    let chatter = frames(&[host(&"a".repeat(100))]);
    let flood = [frames(&[opened("demo")]), chatter.repeat(120_000)].concat();
    assert_held(vec![(flood, EXIT)], "more than any skill needs");
}

#[test]
fn a_worker_that_lies_about_an_inspection_is_not_believed() {
    for (turn, cause) in [
        ((b"\x02\0\0\0\xff\xff".to_vec(), EXIT), "not valid"),
        (says(&[inspected()]), "neither opened"),
        (says(&[opened("demo"), inspected(), inspected()]), "after its last message"),
        (says(&[opened("demo"), opened("other"), inspected()]), "out of turn"),
        (says(&[opened("demo"), checked(), checked(), inspected()]), "out of turn"),
        (says(&[opened("demo"), Message::Ready, inspected()]), "out of turn"),
        (says(&[host("early.example"), opened("demo"), inspected()]), "out of turn"),
        (says(&[opened("demo"), collection_with("a")]), "out of turn"),
        (rebuilds(), "not valid"),
        (says(&[found(made_up()), inspected()]), "no rule made.up"),
        (says(&[Inspecting::Refused(made_up())]), "no rule made.up"),
        (says(&[collection_with("../a")]), "no file can have"),
    ] {
        assert_held(vec![turn], cause);
    }
}

#[test]
fn a_worker_that_lies_about_a_rebuild_publishes_nothing() {
    let mut escape = frames(&[file("xx/planted"), rebuilt()]);
    let at = escape.windows(3).position(|bytes| bytes == b"xx/").unwrap();
    escape[at..at + 2].copy_from_slice(b"..");
    for (turn, cause) in [
        ((escape, EXIT), "not valid"),
        (says(&[file(".certificate.json"), rebuilt()]), "certificate of its own"),
        (says(&[Rebuilding::Event(RebuildEvent::Ask(Vec::new())), rebuilt()]), "out of turn"),
        (
            says(&[Rebuilding::Event(RebuildEvent::Finding(made_up())), rebuilt()]),
            "no rule made.up",
        ),
        (says(&[file("a"), file("A"), rebuilt()]), "collides"),
        (says(&[file("notes.md"), rebuilt()]), "not the same skill"),
    ] {
        assert_held(vec![inspects(), turn, inspects()], cause);
    }
}

#[test]
fn the_second_inspection_can_stop_a_rebuild() {
    assert_held(
        vec![inspects(), rebuilds(), says(&[opened("demo"), host("new.example"), inspected()])],
        "host new.example",
    );
    assert_held(
        vec![inspects(), rebuilds(), says(&[opened("other"), inspected()])],
        "not the same skill",
    );
}
