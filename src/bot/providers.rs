//! The operator's model endpoints, as places that a user can hold a key for.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use crate::skill::Role;

/// One user's keys, by the role that each may be sent to.
pub type Keys = BTreeMap<Role, String>;

/// Each role's endpoint. `None` where it holds the operator's own credentials.
pub struct Providers(BTreeMap<Role, Option<String>>);

impl Providers {
    pub fn new<'a>(endpoints: impl Iterator<Item = (Role, &'a str)>) -> Self {
        Self(endpoints.map(|(role, endpoint)| (role, name(endpoint.trim()))).collect())
    }

    pub fn has_reviewer(&self) -> bool {
        self.0.contains_key(&Role::Reviewer)
    }

    /// Without the reviewer's key no other is of use, and then there are none.
    pub fn names(&self) -> BTreeSet<&str> {
        let is_open = self.0.get(&Role::Reviewer).is_some_and(Option::is_some);
        self.0.values().flatten().map(String::as_str).filter(|_| is_open).collect()
    }

    /// The one that a user means: by its whole name, or by a host that only it has.
    pub fn find(&self, word: &str) -> Option<&str> {
        let has_host = |name: &&str| Url::parse(name).is_ok_and(|url| url.authority() == word);
        let names = self.names();
        let at_host: Vec<&str> = names.iter().copied().filter(has_host).collect();
        match at_host[..] {
            [only] => Some(only),
            _ => names.get(word.trim_end_matches('/')).copied(),
        }
    }

    /// A key that was registered for another endpoint goes to no role.
    pub fn assign(&self, registered: &BTreeMap<String, String>) -> Keys {
        let key = |name: &Option<String>| registered.get(name.as_ref()?).cloned();
        self.0.iter().filter_map(|(role, name)| Some((*role, key(name)?))).collect()
    }

    pub fn are_all_in(&self, keys: &Keys) -> bool {
        self.has_reviewer() && keys.len() == self.0.len()
    }
}

/// The path is part of it, since one gateway may lead to several providers.
fn name(endpoint: &str) -> Option<String> {
    let scheme = if endpoint.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{endpoint}")).ok()?;
    let is_bare = url.username().is_empty() && url.password().is_none() && url.query().is_none();
    is_bare.then(|| url.origin().ascii_serialization() + url.path().trim_end_matches('/'))
}
