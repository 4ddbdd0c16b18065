//! The rules of `patterns/`, embedded in the binary, and those that the operator adds.
//! Only ids cross from a worker: severity and wording always come from here.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;

use super::rule::{Rule, Terms, with_terms};
use super::{Digest, Finding, RuleId, Severity};

/// The rules and terms, as the build script parsed them.
const PARSED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));
const DATA_DIGEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/data.sha256"));

/// One set of rules. Whatever judges a skill is handed the set to judge it by.
pub struct Rules {
    /// The embedded ones first.
    rules: Vec<Rule>,
    embedded: usize,
    by_id: HashMap<RuleId, usize>,
    terms: Terms,
}

impl Rules {
    /// The embedded rules alone.
    pub fn builtin() -> &'static Arc<Self> {
        static BUILTIN: LazyLock<Arc<Rules>> = LazyLock::new(|| Rules::with(Vec::new()).into());
        &BUILTIN
    }

    /// The operator's rules, which each worker is sent.
    pub fn added(&self) -> &[Rule] {
        &self.rules[self.embedded..]
    }

    /// Names these rules in a certificate.
    pub fn digest(&self) -> postcard::Result<Digest> {
        let added = self.added().iter().map(postcard::to_stdvec);
        let added = added.collect::<postcard::Result<Vec<_>>>()?;
        Ok(Digest::of_parts(
            [PARSED, DATA_DIGEST].into_iter().chain(added.iter().map(Vec::as_slice)),
        ))
    }

    /// The embedded rules, and these.
    pub fn with(added: Vec<Rule>) -> Self {
        let (mut rules, terms): (Vec<Rule>, Terms) =
            postcard::from_bytes(PARSED).expect("the build script wrote the same types");
        let embedded = rules.len();
        rules.extend(added);
        let by_id = rules.iter().map(|rule| rule.id.clone()).zip(0..).collect();
        Self { rules, embedded, by_id, terms }
    }

    pub fn get(&self, id: &RuleId) -> Option<&Rule> {
        self.named(id.as_str())
    }

    /// For an id that a user has typed.
    pub fn named(&self, id: &str) -> Option<&Rule> {
        self.by_id.get(id).map(|&index| &self.rules[index])
    }

    /// Before any policy. A rule that is not among these counts as critical.
    pub fn severity_of(&self, finding: &Finding) -> Severity {
        match self.get(&finding.rule) {
            Some(rule) if finding.mention && rule.quotable => Severity::Note,
            Some(rule) => rule.severity,
            None => Severity::Critical,
        }
    }

    /// Whether what the finding points at is a credential, which no excerpt may show.
    pub fn is_credential(&self, finding: &Finding) -> bool {
        self.get(&finding.rule).is_some_and(|rule| rule.secret)
    }

    pub fn all(&self) -> &[Rule] {
        &self.rules
    }

    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// A rule's pattern as the engine runs it, or in one line why it cannot be.
    pub fn compile(&self, pattern: &str) -> Result<Regex, String> {
        // No group is ever read, and leaving them out halves the work of compiling.
        let engine = Regex::config().which_captures(WhichCaptures::Implicit);
        let mut builder = Regex::builder();
        builder.configure(engine.utf8_empty(false).onepass(false).dfa(false));
        builder.syntax(syntax::Config::new().unicode(false).utf8(false));
        builder.build(&self.expand(pattern)?).map_err(|error| {
            let told = std::error::Error::source(&error).unwrap_or(&error).to_string();
            told.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })
    }

    /// Only the embedded terms can name one another, so their depth is fixed.
    fn expand(&self, pattern: &str) -> Result<String, String> {
        let mut fault = None;
        let spelt = with_terms(pattern, |_, name| {
            let choices = self.terms.get(name).ok_or_else(|| format!("no term called {name}"));
            let choices = choices.and_then(|choices| self.expand(&choices.join("|")));
            format!("(?:{})", choices.map_err(|cause| fault = Some(cause)).unwrap_or_default())
        });
        fault.map_or(Ok(spelt), Err)
    }
}
