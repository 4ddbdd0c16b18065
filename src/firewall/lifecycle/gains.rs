//! What one version can do that another could not.

use std::collections::BTreeSet;

use crate::skill::{ActKind, Capability, CapabilityKind, Escaped, Finding};

/// Every shell or agent sets these, and none holds a secret. Any other variable might.
#[rustfmt::skip]
const PLAIN_VARIABLES: &[&str] = &[
    "ARGUMENTS", "BASH_REMATCH", "BASH_SOURCE", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PROJECT_DIR",
    "CLAUDE_SKILL_DIR", "COLUMNS", "EDITOR", "HOME", "IFS", "LANG", "LC_ALL", "LINENO", "NO_COLOR",
    "OLDPWD", "OPTARG", "OPTIND", "OSTYPE", "PAGER", "PATH", "PIPESTATUS", "PWD", "RANDOM",
    "SECONDS", "SHELL", "TEMP", "TERM", "TMP", "TMPDIR", "USER", "XDG_CACHE_HOME",
];

#[derive(Default)]
pub struct Reach {
    pub capabilities: BTreeSet<Capability>,
    pub uploads: BTreeSet<Escaped>,
}

impl Reach {
    /// One finding for each thing gained, so that an approval covers only what was shown.
    pub fn gains_over(&self, old: &Self) -> Vec<Finding> {
        let capabilities = self.capabilities.difference(&old.capabilities).filter_map(|new| {
            let rule = match new.kind {
                CapabilityKind::Host => rule!("update.new-host"),
                CapabilityKind::Variable if PLAIN_VARIABLES.contains(&new.value()) => return None,
                CapabilityKind::Variable | CapabilityKind::SensitivePath => {
                    rule!("update.new-secret")
                }
                CapabilityKind::Program | CapabilityKind::Tool => rule!("update.new-program"),
                CapabilityKind::SelfRunning => rule!("update.new-self-running"),
                // Each new upload has a finding of its own.
                CapabilityKind::Act if new.value() == <&str>::from(ActKind::SendsData) => {
                    return None;
                }
                CapabilityKind::Act => rule!("update.new-act"),
            };
            Some(Finding::new(rule).because(format!("+ {new}")))
        });
        let uploads = self.uploads.difference(&old.uploads).map(|host| {
            let to = Some(host.as_str()).filter(|&host| host != "*");
            let to = to.unwrap_or("an address that is known only when it runs");
            Finding::new(rule!("update.new-upload")).because(format!("+ upload to {to}"))
        });
        capabilities.chain(uploads).collect()
    }
}
