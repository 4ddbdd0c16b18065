//! A standing permission in the policy file, with a reason and an end.

use anyhow::{Result, ensure};
use jiff::civil::Date;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::BLOCK_AT;
use super::file::{NOT_CHECKED, can_be_eased, rule};
use super::lists::{OriginPattern, Pattern};
use crate::skill::{Digest, Escaped, Origin, Rule, Rules, Severity, Stage};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    rule: Option<String>,
    origin: Option<OriginPattern>,
    /// Of the original.
    digest: Option<Digest>,
    pub reason: Escaped,
    /// Its last day, in UTC.
    #[serde(deserialize_with = "day")]
    pub expires: Date,
}

impl Exception {
    pub fn has_expired(&self, today: Date) -> bool {
        self.expires < today
    }

    pub(super) fn check(&self, rules: &Rules) -> Result<()> {
        let narrowed = self.rule.is_some() || self.origin.is_some() || self.digest.is_some();
        ensure!(narrowed, "it needs a rule, an origin or a digest");
        ensure!(!self.reason.as_str().trim().is_empty(), "its reason is empty");
        if let Some(id) = &self.rule {
            ensure!(can_be_eased(rule(rules, id)?), "{id} cannot be excepted, since {NOT_CHECKED}");
        }
        Ok(())
    }

    pub(super) fn is_about(&self, origin: &Origin, digest: Option<Digest>) -> bool {
        self.origin.as_ref().is_none_or(|pattern| pattern.matches(&origin.address()))
            && self.digest.is_none_or(|wanted| Some(wanted) == digest)
    }

    /// A publisher's account can be stolen, so trust in an origin alone stops short of a critical
    /// finding, of the operator's own lists and of the checks on an update.
    pub(super) fn covers(&self, rule: &Rule, severity: Severity) -> bool {
        can_be_eased(rule)
            && match &self.rule {
                Some(id) => id == rule.id.as_str(),
                None => {
                    self.digest.is_some() || (severity < BLOCK_AT && rule.stage != Stage::Pipeline)
                }
            }
    }
}

/// With or without quotes.
fn day<'de, D: Deserializer<'de>>(from: D) -> Result<Date, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::String(text) => text,
        toml::Value::Datetime(time) => time.to_string(),
        _ => String::new(),
    };
    Date::strptime("%Y-%m-%d", text)
        .map_err(|_| D::Error::custom("write a day, such as 2027-03-31"))
}
