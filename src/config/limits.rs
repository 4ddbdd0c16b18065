//! Limits by name, as flags, variables and config files give them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::variables;
use crate::skill::Limits;

static DEFAULTS: LazyLock<BTreeMap<String, usize>> = LazyLock::new(|| {
    let by_name = serde_json::to_value(Limits::default()).and_then(serde_json::from_value);
    by_name.expect("every limit is a number")
});
static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| DEFAULTS.keys().map(String::as_str).collect());

/// The name of a field of `Limits`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct LimitName(&'static str);

pub type GivenLimits = BTreeMap<LimitName, usize>;

impl LimitName {
    fn new(name: &str) -> Option<Self> {
        NAMES.iter().find(|known| **known == name).map(|known| Self(known))
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }

    pub fn default_value(self) -> usize {
        DEFAULTS[self.0]
    }
}

impl<'de> Deserialize<'de> for LimitName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::new(&name).ok_or_else(|| D::Error::unknown_field(&name, &NAMES))
    }
}

/// Each flag is `NAME=VALUE`.
pub fn from_flags(flags: &[String]) -> Result<GivenLimits> {
    let parse = |flag: &String| {
        let (name, value) = flag.split_once('=').context("--limit takes NAME=VALUE")?;
        let Some(known) = LimitName::new(name) else {
            bail!("there is no limit called {name}; choose from {}", NAMES.join(", "));
        };
        Ok((known, value.parse().with_context(|| format!("--limit {name} needs a whole number"))?))
    };
    flags.iter().map(parse).collect()
}

pub fn from_variables() -> Result<GivenLimits> {
    let mut given = GivenLimits::new();
    for &name in NAMES.iter() {
        let variable = format!("VAULT_SKILLS_LIMIT_{}", name.to_uppercase());
        given.extend(variables::read(&variable, variables::value)?.map(|it| (LimitName(name), it)));
    }
    Ok(given)
}

/// With the default for each that was not given.
pub fn resolve(given: &GivenLimits) -> Result<Limits> {
    if let Some((LimitName(name), _)) = given.iter().find(|&(_, &value)| value == 0) {
        bail!("the limit {name} must be at least 1");
    }
    Ok(serde_json::from_value(serde_json::to_value(given)?)?)
}
