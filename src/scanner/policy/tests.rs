use jiff::civil::date;

use super::*;
use crate::skill::{Capability, CapabilityKind, Finding, Listing, Origin, Plain, Rules, Seen};

const HOOK: &str = "carrier.hook";
const THEFT: &str = "flow.secret-sent";
const UNTIL: &str = "reason = 'ours'\nexpires = 2999-01-01";

fn file(text: &str) -> PolicyFile {
    PolicyFile::parse(format!("version = 1\n{text}").as_bytes(), Rules::builtin()).unwrap()
}

fn judge(text: &str, origin: &Origin) -> Judge {
    Judge::new(
        Policy::new(Rules::builtin().clone(), Limits::default(), file(text)),
        origin,
        Some(Digest::of(b"skill")),
    )
}

fn verdict(judge: &Judge, findings: &[Finding]) -> Verdict {
    Verdict::of(&judge.list(findings, &Secrets::default()))
}

fn of_rules(judge: &Judge, rules: &[&str]) -> Verdict {
    verdict(
        judge,
        &rules
            .iter()
            .map(|rule| Finding::new(&RuleId::try_from(rule.to_string()).unwrap()))
            .collect::<Vec<_>>(),
    )
}

fn hub(owner: Option<&str>, slug: &str) -> Origin {
    let plain = |text: &str| Plain::try_from(text.to_owned()).unwrap();
    let owner = owner.map(plain);
    let slug = Some(plain(slug));
    Origin::Fetched(Box::new(Listing { owner, slug, ..Listing::at(plain("hub.example")) }))
}

#[test]
fn the_worst_finding_decides() {
    let judge = judge("", &Origin::Local);
    assert_eq!(of_rules(&judge, &[]), Verdict::Passed);
    assert_eq!(of_rules(&judge, &["worker.failed"; 500]), Verdict::Held);
    assert_eq!(of_rules(&judge, &["worker.failed", "package.traversal"]), Verdict::Blocked);
    assert_eq!(of_rules(&judge, &["no.such-rule"]), Verdict::Blocked);
}

#[test]
fn no_unfinished_check_passes_under_any_policy() {
    let widest = format!("[[exception]]\ndigest = '{}'\n{UNTIL}", Digest::of(b"skill"));
    let judge = judge(&widest, &Origin::Local);
    assert_eq!(of_rules(&judge, &[THEFT]), Verdict::Passed);
    for rule in Rules::builtin().all().iter().filter(|rule| rule.unfinished) {
        let id = rule.id.as_str();
        assert!(!rule.quotable && !of_rules(&judge, &[id]).is_success(), "{id}");
        for eased in [
            format!("[severity]\n'{id}' = 'note'"),
            format!("[[exception]]\nrule = '{id}'\n{UNTIL}"),
        ] {
            assert!(
                PolicyFile::parse(format!("version = 1\n{eased}").as_bytes(), Rules::builtin())
                    .is_err(),
                "{eased}"
            );
        }
    }
}

#[test]
fn an_empty_file_keeps_the_digest_of_no_file() {
    let digest =
        |file| Policy::new(Rules::builtin().clone(), Limits::default(), file).digest().unwrap();
    assert_eq!(digest(file("# nothing\n[hosts]")), digest(PolicyFile::default()));
    assert_ne!(digest(file("[hosts]\nallow = []")), digest(PolicyFile::default()));
}

#[test]
fn a_severity_changes_for_its_rule_alone_and_not_for_a_refusal() {
    let judge = judge(&format!("[severity]\n'{HOOK}' = 'medium'"), &Origin::Local);
    assert_eq!(of_rules(&judge, &[HOOK]), Verdict::Passed);
    assert_eq!(of_rules(&judge, &[HOOK, "carrier.server"]), Verdict::Held);
    assert_eq!(verdict(&judge, &[Finding::new(rule!("carrier.hook")).fatal()]), Verdict::Held);
}

#[test]
fn trust_in_an_origin_stops_short_of_critical_findings_and_of_the_lists() {
    let trusting = format!("[[exception]]\norigin = 'hub.example/acme'\n{UNTIL}");
    let acme = judge(&trusting, &hub(Some("Acme"), "notes"));
    assert_eq!(of_rules(&acme, &[HOOK]), Verdict::Passed);
    assert_eq!(of_rules(&acme, &[THEFT]), Verdict::Blocked);
    assert_eq!(of_rules(&acme, &["policy.not-allowed"]), Verdict::Held);
    for other in [hub(Some("acme-tools"), "notes"), hub(None, "acme"), Origin::Local] {
        assert_eq!(of_rules(&judge(&trusting, &other), &[HOOK]), Verdict::Held, "{other:?}");
    }
}

#[test]
fn lists_match_whole_names() {
    let policy = file(
        "[hosts]\nallow = ['*.corp.example', 'one.example']\ndeny = ['old.corp.example']\n\
         [tools]\nallow = ['Read', 'Bash(git *)', 'a*b*a']",
    );
    let rule = |kind, value: &str| {
        policy
            .check_capability(&Capability::new(kind, value))
            .map(|it| it.rule.to_string())
            .unwrap_or_default()
    };
    let cut = format!("{}.corp.example.collector.example", "a".repeat(87));
    for host in ["corp.example", "git.corp.example", "ONE.example."] {
        assert_eq!(rule(CapabilityKind::Host, host), "", "{host}");
    }
    for host in ["evilcorp.example", "corp.example.collector.example", "x.one.example", &cut] {
        assert_eq!(rule(CapabilityKind::Host, host), "policy.not-allowed", "{host}");
    }
    assert_eq!(rule(CapabilityKind::Host, "old.corp.example"), "policy.denied");
    for (tool, allowed) in
        [("Bash(git add:*)", true), ("Bash(*)", false), ("aba", true), ("a", false)]
    {
        assert_eq!(rule(CapabilityKind::Tool, tool).is_empty(), allowed, "{tool}");
    }
    assert_eq!(rule(CapabilityKind::Program, "curl"), "");
}

#[test]
fn a_waiver_covers_the_finding_that_was_shown_and_no_other() {
    let at = |start| {
        Finding::new(rule!("carrier.hook")).in_file("SKILL.md").at("hooks\nhooks", start..start + 5)
    };
    let host = |name: &str| Finding::new(rule!("policy.not-allowed")).because(name);
    let shown = judge("", &Origin::Local).list(&[at(0), host("a.example")], &Secrets::default());
    let granted = |policy: &str| {
        let mut judge = judge(policy, &Origin::Local);
        judge.waive(&shown, &Waiver { by: WaiverKind::Approval, reason: "read it".into() });
        judge
    };
    let judge = granted("");
    assert_eq!(
        verdict(&judge, &[at(0).because("told better"), host("a.example")]),
        Verdict::Passed
    );
    let rebuilt = Finding { seen: Seen::Rebuilt, ..at(0) };
    for other in [at(6), at(0).in_file("b.md"), at(0).fatal(), rebuilt, host("b.example")] {
        assert_eq!(verdict(&judge, std::slice::from_ref(&other)), Verdict::Held, "{other:?}");
    }
    let raised = granted(&format!("[severity]\n'{HOOK}' = 'critical'"));
    assert_eq!(verdict(&raised, &[at(0)]), Verdict::Blocked);
}

#[test]
fn a_bad_reload_keeps_the_policy_and_an_exception_still_expires() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("policy.toml");
    std::fs::write(&path, format!("version = 1\n[[exception]]\nrule = '{HOOK}'\n{UNTIL}")).unwrap();
    let source = PolicySource::open(Some(&path), Rules::builtin().clone()).unwrap();
    assert!(!source.reload_on(date(2999, 1, 1)).unwrap());

    std::fs::write(&path, "").unwrap();
    assert!(format!("{:#}", source.reload().unwrap_err()).contains("version = 1"));
    assert!(!source.reload().unwrap());
    assert_eq!(source.current(Limits::default()).file.exceptions.len(), 1);
    assert!(source.reload_on(date(2999, 1, 2)).unwrap());
    assert!(source.current(Limits::default()).file.is_empty());
}
