//! Each task that a worker can do, with its input, its events and its output.
//!
//! An input borrows its skill in the supervisor and owns it in the worker, hence the `Cow`s.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Mode, Task};
use crate::skill::review::{Lead, Round};
use crate::skill::{
    Act, Anchor, Capability, Digest, Escaped, ExamScore, File, FileLines, FileView, Finding,
    Heading, HostPattern, LeftOut, Outline, PackageInfo, Question, Removal, RewordPlan, Rewording,
    SafePath, Scope, Selection, Signals, Signature, SkillName, Snapshot, Standings,
};

/// Tells a worker which type of input is to come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum TaskKind {
    Inspect,
    Rebuild,
    Review,
    Exam,
    CheckSignature,
    Unpack,
    Restore,
    Preview,
    Choose,
    FindLostFiles,
    DigestPassages,
    ReadHeading,
    ShowText,
    ShowDiff,
    ShowIntent,
}

/// What the policy tells an inspection or a rebuild.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    pub own_hosts: Vec<HostPattern>,
    pub standings: Standings,
    /// Self-running parts that the operator lets pass, and that the rebuild must not disarm.
    pub wanted: Vec<Finding>,
}

/// Runs the offline checks on one package, or splits a collection into its members.
#[derive(Serialize, Deserialize)]
pub struct Inspect<'a> {
    pub drop: Cow<'a, Snapshot>,
    pub mode: Mode,
    pub brief: Brief,
    /// Honours the skill's suppressions. Only a scan sets it.
    pub own: bool,
    /// For rebuilt bytes, what the inspection of their original gave as `Checked`.
    pub checked: Cow<'a, [Digest]>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum InspectEvent {
    /// The drop's files that are in no package, where those too will be loaded as they are.
    Rest(Snapshot),
    LeftOut(LeftOut),
    /// The drop is one package. This comes before any event but those above.
    Opened(Identity),
    /// What was opened is not a skill.
    Package(PackageInfo),
    Finding(Finding),
    /// A credential, which the supervisor stars out of the report.
    Secret(Escaped),
    Capability(Capability),
    Act(Act),
    /// What the skill does, as the finding that it is for an update which gains it.
    Reach(Finding),
    /// The name of a skill inside this one.
    NestedName(SkillName),
    Lines(FileLines),
    /// The files whose text has had all its checks. It comes once, before any C parser runs.
    Checked(Vec<Digest>),
}

/// What a package says that it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub name: SkillName,
    /// Of its files, whatever they were wrapped in, leaving out its `.trust` pin.
    pub content_digest: Digest,
    /// The digest that its `.trust` file claims.
    pub pin: Option<Escaped>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum InspectOutput {
    Package(Signals),
    Collection(Vec<Snapshot>),
}

impl Task for Inspect<'_> {
    const KIND: TaskKind = TaskKind::Inspect;
    type Event = InspectEvent;
    type Output = InspectOutput;

    fn finding_in(event: &InspectEvent) -> Option<&Finding> {
        if let InspectEvent::Finding(finding) | InspectEvent::Reach(finding) = event {
            Some(finding)
        } else {
            None
        }
    }
}

/// Writes one skill anew. With a plan, a model rewords it, and the output counts the sentences.
#[derive(Serialize, Deserialize)]
pub struct Rebuild<'a> {
    pub skill: Cow<'a, Snapshot>,
    pub brief: Brief,
    pub reword: Option<RewordPlan>,
    /// The findings above a note, whose passages must be reworded.
    pub found: Vec<Finding>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum RebuildEvent {
    Finding(Finding),
    /// `rebuilt` is false for a file that was checked and passed on as it was.
    File {
        path: SafePath,
        file: File,
        rebuilt: bool,
    },
    Removal(Removal),
    /// The supervisor replies with a `Vec<Answer>`, in the same order.
    Ask(Vec<Question>),
    /// Of the passages that go to the model.
    Progress {
        done: u32,
        total: u32,
    },
}

impl Task for Rebuild<'_> {
    const KIND: TaskKind = TaskKind::Rebuild;
    type Event = RebuildEvent;
    type Output = Rewording;

    fn finding_in(event: &RebuildEvent) -> Option<&Finding> {
        if let RebuildEvent::Finding(finding) = event { Some(finding) } else { None }
    }
}

/// Writes a review's prompts and reads the replies. After this input, each `Some(Order)` from the
/// supervisor gets a `Round`, and `None` ends the task.
#[derive(Serialize, Deserialize)]
pub struct Review<'a> {
    pub package: Cow<'a, Snapshot>,
    pub mode: Mode,
    pub leads: Vec<Lead>,
    pub acts: Vec<Act>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum ReviewEvent {
    /// The supervisor replies with a `Vec<Answer>`, in the same order.
    Ask(Vec<Question>),
    Round(Round),
}

impl Task for Review<'_> {
    const KIND: TaskKind = TaskKind::Review;
    type Event = ReviewEvent;
    type Output = ();

    fn finding_in(_: &ReviewEvent) -> Option<&Finding> {
        None
    }
}

/// Tests the rebuild's model as a judge of rewrites. No skill is involved.
#[derive(Serialize, Deserialize)]
pub struct Exam {
    pub at_once: usize,
    /// Goes on after the model has failed.
    pub whole: bool,
}

impl Task for Exam {
    const KIND: TaskKind = TaskKind::Exam;
    /// The supervisor replies with a `Vec<Answer>`, in the same order.
    type Event = Vec<Question>;
    type Output = ExamScore;

    fn finding_in(_: &Vec<Question>) -> Option<&Finding> {
        None
    }
}

/// Checks a publisher's signature against the keys and certificates that the policy trusts.
#[derive(Serialize, Deserialize)]
pub struct CheckSignature<'a> {
    pub skill: Cow<'a, Snapshot>,
    pub mode: Mode,
    pub anchors: Vec<Anchor>,
}

/// Takes the wanted files out of a download.
#[derive(Serialize, Deserialize)]
pub struct Unpack<'a> {
    pub download: Cow<'a, Snapshot>,
    pub wanted: Cow<'a, Selection>,
    pub scope: Scope,
}

/// Opens an original as the vault packed it.
#[derive(Serialize, Deserialize)]
pub struct Restore {
    pub packed: Snapshot,
}

/// Says what is in a drop, and checks nothing.
#[derive(Serialize, Deserialize)]
pub struct Preview {
    pub drop: Snapshot,
}

/// Takes the wanted skills and plugins out of a source, each as a drop of its own.
#[derive(Serialize, Deserialize)]
pub struct Choose {
    pub drop: Snapshot,
    pub wanted: Vec<Wanted>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Wanted {
    /// What it calls itself.
    pub skill: SkillName,
    /// What it is to be called.
    pub name: SkillName,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Chosen {
    /// By the name that each was wanted under.
    pub units: Vec<(SkillName, Snapshot)>,
    /// Every skill and plugin of the source, but for the skills inside a plugin.
    pub offered: Vec<SkillName>,
    pub left_out: Vec<LeftOut>,
}

/// Gives the first place where a skill names each of the `wanted` files that it lacks.
#[derive(Serialize, Deserialize)]
pub struct FindLostFiles<'a> {
    pub skill: Cow<'a, Snapshot>,
    pub wanted: Vec<SafePath>,
}

#[derive(Serialize, Deserialize)]
pub struct LostFile {
    pub path: SafePath,
    pub named_in: Escaped,
}

/// Gives a digest of each passage, with all that it runs.
#[derive(Serialize, Deserialize)]
pub struct DigestPassages<'a> {
    pub skill: Cow<'a, Snapshot>,
    pub mode: Mode,
    pub places: Vec<PassageAt>,
}

#[derive(Serialize, Deserialize)]
pub struct PassageAt {
    pub file: Escaped,
    /// Absent for the whole file.
    pub line: Option<usize>,
    /// The finding's own, which may name the file that its data came from.
    pub cause: Escaped,
}

#[derive(Serialize, Deserialize)]
pub struct ReadHeading {
    pub page: Snapshot,
}

/// Gives every file's lines.
#[derive(Serialize, Deserialize)]
pub struct ShowText<'a> {
    pub skill: Cow<'a, Snapshot>,
}

/// Gives the lines that differ, with `context` others around each change.
#[derive(Serialize, Deserialize)]
pub struct ShowDiff<'a> {
    pub before: Cow<'a, Snapshot>,
    pub after: Cow<'a, Snapshot>,
    pub context: usize,
}

/// Gives what the rebuild keeps of a skill, as JSON.
#[derive(Serialize, Deserialize)]
pub struct ShowIntent<'a> {
    pub skill: Cow<'a, Snapshot>,
}

/// Text for a person, and the credentials that the supervisor must first star out of it.
#[derive(Serialize, Deserialize)]
pub struct Unredacted<T> {
    pub content: T,
    pub secrets: Vec<Escaped>,
}

/// The event type of a task that only has an output.
#[derive(Serialize, Deserialize)]
pub enum NoEvent {}

macro_rules! tasks_without_events {
    ($($input:ty: $kind:ident -> $output:ty;)*) => {$(
        impl Task for $input {
            const KIND: TaskKind = TaskKind::$kind;
            type Event = NoEvent;
            type Output = $output;

            fn finding_in(_: &NoEvent) -> Option<&Finding> {
                None
            }
        }
    )*};
}

tasks_without_events! {
    CheckSignature<'_>: CheckSignature -> Signature;
    Unpack<'_>: Unpack -> Snapshot;
    Restore: Restore -> Snapshot;
    Preview: Preview -> Outline;
    Choose: Choose -> Chosen;
    DigestPassages<'_>: DigestPassages -> Vec<Option<Digest>>;
    ReadHeading: ReadHeading -> Heading;
    FindLostFiles<'_>: FindLostFiles -> Vec<LostFile>;
    ShowText<'_>: ShowText -> Unredacted<Vec<FileView>>;
    ShowDiff<'_>: ShowDiff -> Unredacted<Vec<FileView>>;
    ShowIntent<'_>: ShowIntent -> Unredacted<String>;
}
