//! What crosses the pipes.
//!
//! The supervisor sends a `Job` with the operator's rules. The worker confines itself and says
//! `Ready`; only then is it sent the `Snapshot`. It streams events, and ends with `Done` and a
//! clean exit.

use serde::{Deserialize, Serialize};

use crate::skill::review::Round;
use crate::skill::{
    Capability, Delivery, Digest, Escaped, File, FileLines, FileView, Finding, HostPattern, Limits,
    PackageInfo, Question, Removal, RewordPlan, RewordStep, Rewording, SafePath, Scope, Signals,
    Signature, SkillName, Snapshot,
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Job {
    pub task: Task,
    pub limits: Limits,
    pub scope: Scope,
    pub delivery: Delivery,
}

impl Job {
    /// Whether the files that are in no package must go back, to be inspected on their own.
    pub fn wants_the_rest(&self) -> bool {
        matches!(self.task, Task::Inspect { .. })
            && self.delivery == Delivery::AsIs
            && self.scope != Scope::Everything
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    /// `own` honours the skill's suppressions. Nothing that signs ever sets it.
    Inspect {
        own: bool,
    },
    /// The leads follow the snapshot. Each `Some(Order)` then gets a `Round`, and `None` ends it.
    Review,
    Rebuild {
        reword: Option<RewordPlan>,
    },
    /// The snapshot is an original as the vault packed it. The reply is one `Member`.
    Restore,
    /// The snapshot is a download, and a `Selection` comes before it. The reply is one `Member`.
    Unpack,
    /// The reply is each `Secret`, then a `View` of each file.
    Text,
    /// The same, but two snapshots come: the one before, and the one after.
    Diff {
        context: usize,
    },
    /// The reply is each `Secret`, then one `Intent`.
    Intent,
    /// The trusted `Anchor`s come before the snapshot. The reply is one `Signature`.
    Signature,
}

/// What the policy tells an inspection or a rebuild. It comes before the snapshot.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Brief {
    pub own_hosts: Vec<HostPattern>,
    /// Self-running parts that the operator lets pass, and that the rebuild must not disarm.
    pub wanted: Vec<Finding>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    Ready,
    /// The drop is a collection, and this is one of its skills.
    Member(Snapshot),
    /// The drop's files that are in no package, where those too will be loaded as they are.
    Rest(Snapshot),
    /// The drop is one skill. `pin` is the digest that its `.trust` file claims.
    Opened {
        name: SkillName,
        content_digest: Digest,
        pin: Option<Escaped>,
    },
    /// What was opened is not a skill.
    Package(PackageInfo),
    Finding(Finding),
    /// A credential, which the supervisor stars out of the report.
    Secret(Escaped),
    Capability(Capability),
    /// A host that the code sends data to, or `*` for one that cannot be worked out.
    Upload(Escaped),
    /// The name of a skill inside this one.
    NestedName(SkillName),
    Lines(FileLines),
    /// Sent once, at the end of an inspection.
    Signals(Signals),
    /// `rebuilt` is false for a file that was checked and passed on as it was.
    File {
        path: SafePath,
        file: File,
        rebuilt: bool,
    },
    Removal(Removal),
    View(FileView),
    /// As JSON.
    Intent(String),
    Signature(Signature),
    /// The supervisor replies with a `Vec<Answer>`, in the same order.
    Ask(Vec<Question>),
    Reword(RewordStep),
    Reworded(Rewording),
    Round(Round),
    /// The worker could not confine itself, or met a fault of its own.
    Failed(Escaped),
    Done,
}
