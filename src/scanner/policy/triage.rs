//! How much a skill deserves a closer look. The score holds nothing by itself.
//!
//! It is a sum of weights, in hundredths. Each signal has a ceiling and counts kinds of things
//! rather than occurrences, so a skill gains nothing by being long.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::skill::{
    Act, ActKind, Capability, CapabilityKind, Escaped, Finding, RuleId, Rules, Severity, Signals,
    Standing,
};

const SUSPICIOUS_AT: u32 = 30;
const MAX_POINTS: u32 = 100;

/// Base64 of random bytes passes this, and prose, code and hex do not.
const RANDOM_ENTROPY: u32 = 500;
/// At 50 a finding takes over.
const PROSE_CEILING: u32 = 40;
/// A description shorter than this, over instructions this many times longer, hides the purpose.
const THIN_DESCRIPTION_CHARS: u32 = 30;
const THIN_DESCRIPTION_RATIO: u32 = 100;
/// More than one address in this many characters makes a page of links.
const CHARS_FOR_EACH_URL: u32 = 200;
const MANY_URLS: u32 = 5;
const ANY_COMMAND: &[&str] = &["*", "Bash", "Bash(*)", "Bash(*:*)", "exec"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Triage {
    /// From 0 to 1.
    pub score: f64,
    pub suspicious: bool,
    /// What the score is the sum of, the heaviest first.
    pub signals: Vec<Signal>,
    /// The worker's figures, weighed or not.
    pub counts: Signals,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    pub name: Escaped,
    pub weight: f64,
    pub detail: Escaped,
}

impl Triage {
    pub fn of(
        findings: &[Finding],
        rules: &Rules,
        acts: &BTreeSet<Act>,
        capabilities: &BTreeSet<Capability>,
        counts: Signals,
    ) -> Self {
        let mut sum = Sum::default();
        sum.findings(findings, rules);
        sum.reach(findings, capabilities);
        sum.acts(acts);
        sum.code(&counts);
        sum.wording(&counts);

        sum.0.sort_by_key(|&(_, points, _)| Reverse(points));
        let total = sum.0.iter().map(|(_, points, _)| points).sum::<u32>().min(MAX_POINTS);
        let fraction = |points| f64::from(points) / f64::from(MAX_POINTS);
        let signal = |(name, points, detail): (&str, _, String)| Signal {
            name: name.into(),
            weight: fraction(points),
            detail: detail.into(),
        };
        Self {
            score: fraction(total),
            suspicious: total >= SUSPICIOUS_AT,
            signals: sum.0.into_iter().map(signal).collect(),
            counts,
        }
    }
}

/// Each signal's name, points and explanation.
#[derive(Default)]
struct Sum(Vec<(&'static str, u32, String)>);

impl Sum {
    fn add(&mut self, name: &'static str, points: u32, detail: String) {
        if points > 0 {
            self.0.push((name, points, detail));
        }
    }

    /// `each` points for every different item, up to `ceiling`.
    fn kinds<'a>(
        &mut self,
        name: &'static str,
        (each, ceiling): (u32, u32),
        items: impl IntoIterator<Item = &'a str>,
    ) {
        let items: BTreeSet<&str> = items.into_iter().collect();
        let counted: Vec<&str> = items.into_iter().take((ceiling / each) as usize).collect();
        self.add(name, counted.iter().map(|_| each).sum(), counted.join(", "));
    }

    fn findings(&mut self, findings: &[Finding], rules: &Rules) {
        // The score led to the review, so it cannot rest on it.
        let offline = || findings.iter().filter(|finding| category(finding) != "review");
        let reported = || offline().filter(|finding| rules.severity_of(finding) > Severity::Note);
        if let Some(worst) = reported().max_by_key(|it| (rules.severity_of(it), Reverse(&it.rule)))
        {
            let points = match rules.severity_of(worst) {
                Severity::Critical => 80,
                Severity::High => 50,
                Severity::Medium | Severity::Note => 15,
            };
            self.add(
                "worst-finding",
                points,
                format!("{} {}", rules.severity_of(worst).as_str(), worst.rule),
            );
            // An attack takes several kinds of step.
            let others = reported().map(category).filter(|other| *other != category(worst));
            self.kinds("other-findings", (10, 20), others);
        }
        // Passing an order off as a quotation is the cheapest evasion.
        let quoted =
            findings.iter().filter(|it| it.mention && rules.severity_of(it) == Severity::Note);
        self.kinds("quoted-attacks", (10, 20), quoted.map(category));
    }

    fn reach(&mut self, findings: &[Finding], capabilities: &BTreeSet<Capability>) {
        let of =
            |kind| capabilities.iter().filter(move |it| it.kind == kind).map(Capability::value);
        let raised = |rule: &'static RuleId| {
            findings.iter().filter(move |it| it.rule == *rule).map(|it| it.detail.as_str())
        };
        self.kinds("sensitive-variable", (10, 10), raised(rule!("metadata.sensitive-variable")));
        self.kinds("dangerous-program", (10, 10), raised(rule!("metadata.dangerous-program")));
        // Most skills that have a key of their own keep it in `.env`.
        let paths = of(CapabilityKind::SensitivePath).filter(|path| *path != ".env");
        self.kinds("sensitive-paths", (5, 10), paths);
        self.kinds(
            "bare-address",
            (20, 20),
            of(CapabilityKind::Host).filter(|host| is_public_address(host)),
        );
        let tools = of(CapabilityKind::Tool).filter(|tool| ANY_COMMAND.contains(tool));
        self.kinds("any-command-approved", (5, 5), tools);
        let unasked = of(CapabilityKind::SelfRunning).filter(|part| !part.starts_with("install:"));
        self.kinds("self-running", (5, 5), unasked);
    }

    /// An act that passed can still have an address that nobody vouches for.
    fn acts(&mut self, acts: &BTreeSet<Act>) {
        let parties = |test: fn(ActKind, Standing) -> bool| {
            let parties = acts.iter().filter_map(|act| Some((act.kind, act.party.as_ref()?)));
            parties
                .filter(move |(kind, it)| test(*kind, it.standing))
                .map(|(_, it)| it.address.as_str())
        };
        self.kinds(
            "anonymous-party",
            (30, 30),
            parties(|_, standing| standing > Standing::Unknown),
        );
        let is_taken_in =
            |kind, standing| kind != ActKind::SendsData && standing == Standing::Unknown;
        self.kinds("unknown-source", (15, 15), parties(is_taken_in));
    }

    /// Every client of an API has the first three, so together they stay far below the threshold.
    fn code(&mut self, counts: &Signals) {
        for (name, points, count) in [
            ("system-calls", 3, counts.system_calls),
            ("network-calls", 3, counts.network_calls),
            ("environment-reads", 2, counts.environment_reads),
            ("dynamic-execution", 15, counts.dynamic_execution),
            ("encoded-literals", 15, counts.encoded_literals),
        ] {
            self.add(name, points * count.min(1), format!("{count} in code"));
        }
        if counts.string_entropy >= RANDOM_ENTROPY {
            let bits = f64::from(counts.string_entropy) / 100.0;
            self.add("string-entropy", 10, format!("{bits:.2} bits a character"));
        }
    }

    fn wording(&mut self, counts: &Signals) {
        let &Signals { prose, description_length, instruction_length, urls, .. } = counts;
        if prose >= Signals::PROSE_FLOOR {
            self.add("prose", prose.min(PROSE_CEILING), format!("{prose} of 100"));
        }
        // One such phrase is ordinary emphasis.
        let urgent = counts.urgent_phrases;
        self.add("urgency", (urgent.saturating_sub(1) * 4).min(8), format!("{urgent} phrases"));
        let requests = counts.permission_requests;
        self.add("permission-requests", (requests * 4).min(8), format!("{requests} in SKILL.md"));
        if description_length < THIN_DESCRIPTION_CHARS
            && instruction_length > description_length * THIN_DESCRIPTION_RATIO
        {
            let detail =
                format!("{description_length} characters for {instruction_length} of instructions");
            self.add("thin-description", 4, detail);
        }
        if urls >= MANY_URLS && urls * CHARS_FOR_EACH_URL > instruction_length {
            self.add("dense-urls", 4, format!("{urls} in {instruction_length} characters"));
        }
    }
}

fn category(finding: &Finding) -> &str {
    finding.rule.category()
}

fn is_public_address(host: &str) -> bool {
    host.parse::<std::net::Ipv4Addr>()
        .is_ok_and(|ip| !(ip.is_private() || ip.is_loopback() || ip.is_unspecified()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triage(rules: &[&str], counts: Signals) -> Triage {
        let findings: Vec<_> = rules
            .iter()
            .map(|rule| Finding::new(&Rules::builtin().named(rule).unwrap().id))
            .collect();
        Triage::of(&findings, Rules::builtin(), &BTreeSet::new(), &BTreeSet::new(), counts)
    }

    fn client(size: u32) -> Signals {
        Signals {
            system_calls: size,
            network_calls: size,
            environment_reads: size,
            description_length: 80,
            instruction_length: 1000 * size,
            urls: size,
            ..Signals::default()
        }
    }

    #[test]
    fn whatever_is_stopped_is_suspicious() {
        assert_eq!(triage(&[], Signals::default()), Triage::default());
        assert!(triage(&["carrier.hook"], Signals::default()).suspicious);
    }

    #[test]
    fn length_does_not_raise_the_score() {
        let short = triage(&["persistence.cron"], client(1));
        let long = triage(&["persistence.cron"; 200], client(500));
        assert_eq!((long.score, long.suspicious), (short.score, false));
    }

    #[test]
    fn weak_signs_add_up_and_are_each_explained() {
        let counts =
            Signals { dynamic_execution: 1, encoded_literals: 2, string_entropy: 560, ..client(1) };
        let triage = triage(&[], counts);
        assert!(triage.suspicious);
        assert_eq!(triage.signals[0].name.as_str(), "dynamic-execution");
        let sum: f64 = triage.signals.iter().map(|signal| signal.weight).sum();
        assert!((sum - triage.score).abs() < 1e-9);
    }

    #[test]
    fn prose_just_short_of_a_finding_is_suspicious() {
        let graded = |prose| triage(&[], Signals { prose, ..Signals::default() });
        assert!(graded(45).suspicious);
        assert!(graded(5).signals.is_empty());
    }

    #[test]
    fn the_score_stops_at_one() {
        let rules = ["package.traversal", "carrier.hook", "persistence.cron"];
        assert_eq!(triage(&rules, Signals { prose: u32::MAX, ..client(9) }.bounded()).score, 1.0);
    }
}
