//! The rules of `patterns/`, embedded in the binary. Only ids cross from a worker:
//! severity and wording always come from here.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Digest;
use super::rule::{Rule, Terms};

/// The rules and terms, as the build script parsed them.
const PARSED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/rules.bin"));

pub struct Catalogue {
    rules: Vec<Rule>,
    by_id: HashMap<String, usize>,
    terms: Terms,
}

impl Catalogue {
    pub fn builtin() -> &'static Self {
        static BUILTIN: LazyLock<Catalogue> = LazyLock::new(|| {
            let (rules, terms): (Vec<Rule>, Terms) =
                postcard::from_bytes(PARSED).expect("the build script wrote the same types");
            let by_id = rules.iter().map(|rule| rule.id.clone()).zip(0..).collect();
            Catalogue { rules, by_id, terms }
        });
        &BUILTIN
    }

    /// Names the embedded rules in a certificate.
    pub fn digest() -> Digest {
        Digest::of_parts([PARSED])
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
}
