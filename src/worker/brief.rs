//! What the policy says about the one skill that this process handles.

use std::sync::OnceLock;

use crate::sandbox::tasks::Brief;
use crate::skill::{AddressPattern, Escaped, Finding, RuleId, Standing};

static BRIEF: OnceLock<Brief> = OnceLock::new();

pub fn take(brief: Brief) {
    BRIEF.get_or_init(|| brief);
}

pub fn is_own_host(host: &str) -> bool {
    BRIEF.get().is_some_and(|brief| brief.own_hosts.iter().any(|own| own.covers(host)))
}

/// The standing that the operator gives a host, or a code host with an owner.
pub fn standing_of(address: &str) -> Option<Standing> {
    let standings = &BRIEF.get()?.standings;
    let covers = |patterns: &[AddressPattern]| patterns.iter().any(|it| it.covers(address));
    if covers(&standings.unknown) {
        return Some(Standing::Unknown);
    }
    (covers(&standings.established) || is_own_host(address)).then_some(Standing::Established)
}

/// The findings of `rule` in this file that the operator lets pass.
pub fn wanted(rule: &RuleId, path: &str) -> impl Iterator<Item = &'static Finding> {
    let all = BRIEF.get().into_iter().flat_map(|brief| &brief.wanted);
    let file = Escaped::new(path);
    all.filter(move |finding| finding.rule == *rule && finding.file == file)
}
