//! The rules of `patterns/`, embedded in the binary, and those that the operator adds.
//! Only ids cross from a worker: severity and wording always come from here.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;

use super::Digest;
use super::rule::{Rule, Terms, with_terms};

/// The rules and terms, as the build script parsed them.
const PARSED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));
const DATA_DIGEST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/data.sha256"));

static EXTENDED: OnceLock<Catalogue> = OnceLock::new();

pub struct Catalogue {
    /// The embedded ones first.
    rules: Vec<Rule>,
    embedded: usize,
    by_id: HashMap<String, usize>,
    terms: Terms,
}

impl Catalogue {
    /// The rules that this process judges by.
    pub fn current() -> &'static Self {
        EXTENDED.get().unwrap_or_else(Self::builtin)
    }

    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| Catalogue::with(Vec::new()));
        &BUILTIN
    }

    /// Adds the operator's rules to `current`. A process does this once, as it starts.
    pub fn extend(added: Vec<Rule>) {
        if !added.is_empty() {
            assert!(EXTENDED.set(Self::with(added)).is_ok(), "the rules are already extended");
        }
    }

    /// The operator's rules, which each worker is given.
    pub fn added() -> &'static [Rule] {
        EXTENDED.get().map_or(&[], |all| &all.rules[all.embedded..])
    }

    /// Names the current rules in a certificate.
    pub fn digest() -> postcard::Result<Digest> {
        let added = Self::added().iter().map(postcard::to_stdvec);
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

    pub fn get(&self, id: &str) -> Option<&Rule> {
        self.by_id.get(id).map(|&index| &self.rules[index])
    }

    pub fn rules(&self) -> &[Rule] {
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
