//! Which commands load the operator's rules and policy. A slip in one of those files must not keep
//! the operator from looking at the vault, or from taking a skill out of service.

use anyhow::Result;

use super::Command;
use super::quarantine::Command as Desk;
use super::settings::Settings;
use super::skills::Command as Skills;
use crate::skill::{Catalogue, read_rule_folders};

impl Command {
    pub(super) fn load_what_it_needs(&self, settings: &mut Settings) -> Result<()> {
        match self {
            // These load both, and report a fault among their results.
            Self::Status(_) | Self::Doctor(_) => Ok(()),
            Self::Audit(_)
            | Self::Keys(_)
            | Self::Guard(_)
            | Self::Health(_)
            | Self::Completions(_)
            | Self::Man(_)
            | Self::Quarantine(
                Desk::List(_) | Desk::Reject(_) | Desk::Export(_) | Desk::Prune(_),
            )
            | Self::Skills(
                Skills::List(_) | Skills::History { .. } | Skills::Remove(_) | Skills::Hosts(_),
            ) => {
                settings.policy_file = None;
                Ok(())
            }
            // These judge nothing either, but the rules say which credentials to star out.
            Self::Quarantine(Desk::Show(_)) | Self::Skills(Skills::Diff(_)) => {
                settings.policy_file = None;
                settings.load_rules()
            }
            _ => settings.load_rules(),
        }
    }
}

impl Settings {
    /// Once in a process, and before the policy, which may name these rules.
    pub(super) fn load_rules(&self) -> Result<()> {
        read_rule_folders(&self.rule_folders).map(Catalogue::extend)
    }
}
