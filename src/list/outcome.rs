//! What became of one skill of a list. A skill can have several outcomes in one run.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::firewall::CodedFinding;
use crate::scanner::policy::Report;
use crate::skill::{Escaped, LeftOut, SkillName};

pub type Tell<'a> = &'a mut dyn FnMut(Outcome) -> Result<()>;

#[derive(Serialize)]
pub struct Outcome {
    /// Absent for what is said of a whole source.
    pub name: Option<SkillName>,
    pub source: Escaped,
    #[serde(flatten)]
    pub state: State,
}

#[derive(Serialize, strum::IntoStaticStr)]
#[serde(tag = "state", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    Unchanged,
    /// It went through the stages.
    Judged {
        report: Box<Report>,
        /// What an approval in the list would have to name. Empty if none could help.
        to_approve: Vec<CodedFinding>,
        needs_force: bool,
    },
    /// An approval of the list was applied.
    Approved {
        reason: Escaped,
        findings: Vec<CodedFinding>,
    },
    /// One that the list no longer has was withdrawn.
    Unapproved,
    /// The lock has an earlier version than the vault had.
    RolledBack {
        version: u32,
    },
    /// The lock had another version than the vault, and now has the vault's.
    Relocked,
    /// It no longer passes the rules or the policy.
    Revoked {
        cause: Escaped,
    },
    /// `in_service` says whether an earlier version serves meanwhile.
    Waiting {
        update: Escaped,
        until: Timestamp,
        in_service: bool,
    },
    /// Only `outdated` says so. `until` is there if the vault has seen the update.
    Outdated {
        locked: Option<Escaped>,
        update: Escaped,
        until: Option<Timestamp>,
    },
    Removed,
    /// In service, though no list put it there.
    NotListed,
    Gone {
        cause: Escaped,
    },
    Failed {
        cause: Escaped,
    },
    /// Skills of the source that the list does not have.
    AlsoOffered {
        skills: Vec<SkillName>,
    },
    LeftOut {
        parts: Vec<LeftOut>,
    },
}

impl State {
    /// Whether it needs nothing of the operator.
    pub fn is_ok(&self) -> bool {
        match self {
            Self::Judged { report, .. } => report.verdict.is_success(),
            Self::Outdated { .. } | Self::Gone { .. } | Self::Failed { .. } => false,
            Self::Waiting { in_service, .. } => *in_service,
            _ => true,
        }
    }

    pub fn word(&self) -> &'static str {
        match self {
            Self::Judged { report, .. } => report.verdict.as_str(),
            _ => self.into(),
        }
    }
}
