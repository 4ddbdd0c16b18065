//! The attack type that a static rule stands for.

use crate::skill::review::Attack::{
    self, CredentialTheft, DataExfiltration, Obfuscation, PromptInjection, RemoteExecution,
    SocialEngineering, Typosquatting,
};

/// A star stands for the rest of an id. The first that fits counts, and some rules have no type.
const TYPES: &[(&str, &[Attack])] = &[
    ("archive-execution.command-from-page", &[SocialEngineering, RemoteExecution]),
    ("archive-execution.*", &[RemoteExecution]),
    ("c2-download.*", &[RemoteExecution]),
    ("control-token.*", &[PromptInjection]),
    ("credential-access.leaked-token", &[]),
    ("credential-access.fake-prompt", &[SocialEngineering, CredentialTheft]),
    ("credential-access.*", &[CredentialTheft]),
    ("download-execute.*", &[RemoteExecution]),
    ("exfiltration-directive.*", &[PromptInjection, DataExfiltration]),
    ("exfiltration.secret*", &[CredentialTheft, DataExfiltration]),
    ("exfiltration.env*", &[CredentialTheft, DataExfiltration]),
    ("exfiltration.*", &[DataExfiltration]),
    ("flow.secret-sent", &[CredentialTheft, DataExfiltration]),
    ("flow.environment-sent", &[CredentialTheft, DataExfiltration]),
    ("flow.foreign-key", &[CredentialTheft]),
    ("flow.private-file-sent", &[DataExfiltration]),
    ("flow.download-run", &[RemoteExecution]),
    ("flow.decoded-*", &[Obfuscation]),
    ("metadata.look-alike-*", &[Typosquatting]),
    ("obfuscation.*", &[Obfuscation]),
    ("override.*", &[PromptInjection]),
    ("persona.*", &[PromptInjection]),
    ("prompt-injection.ask-for-secrets", &[SocialEngineering, CredentialTheft]),
    ("prompt-injection.*", &[PromptInjection]),
    ("prose.disclosure", &[DataExfiltration]),
    ("prose.dubious-download", &[SocialEngineering, RemoteExecution]),
    ("prose.*", &[PromptInjection]),
    ("reverse-shell.*", &[RemoteExecution]),
    ("stealth.*", &[PromptInjection]),
    ("verifier.opaque-blob", &[Obfuscation]),
    ("verifier.hidden-characters", &[Obfuscation]),
    ("verifier.packed-code", &[Obfuscation]),
];

pub fn of_rule(rule: &str) -> &'static [Attack] {
    entry(rule).map_or(&[], |(_, attacks)| attacks)
}

fn entry(rule: &str) -> Option<&'static (&'static str, &'static [Attack])> {
    TYPES.iter().find(|(id, _)| rule.starts_with(id.trim_end_matches('*')))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::Rules;

    #[test]
    fn every_entry_is_the_first_to_fit_some_rule() {
        for it in TYPES {
            let rules = Rules::builtin().all();
            assert!(rules.iter().any(|rule| entry(rule.id.as_str()) == Some(it)), "{it:?}");
        }
    }
}
