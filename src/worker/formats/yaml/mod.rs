//! YAML, parsed within a budget.

pub mod loose;
mod rebuild;

use serde_json::Value;
use serde_saphyr::{Error, MergeKeyPolicy, NonFiniteFloatPolicy, Options};

use super::{DataFormat, Format, LineClasses};
use crate::skill::Finding;

/// The parser recurses, so this stays well below the general nesting limit.
pub const MAX_DEPTH: usize = 64;
const MAX_ALIAS_EVENTS: usize = 100_000;

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Yaml,
    extensions: &["yaml", "yml"],
    classify: |text, _| classify(text),
    rebuild: |text, _, removed| rebuild::rebuild(text, removed),
};

#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("over the YAML limits on depth, nodes and alias expansion: {0}")]
    Budget(String),
    #[error("not valid YAML: {0}")]
    Syntax(String),
}

impl YamlError {
    pub fn over_limit(&self) -> Finding {
        Finding::new(rule!("limit.exceeded")).because(self)
    }
}

fn classify(text: &str) -> Result<Option<LineClasses>, Finding> {
    match serde_saphyr::from_multiple_with_options::<Value>(text, options()).map_err(error_of) {
        Ok(_) => Ok(Some(LineClasses::data_with_hash_comments(text))),
        Err(error @ YamlError::Budget(_)) => Err(error.over_limit()),
        Err(YamlError::Syntax(_)) => Ok(None),
    }
}

pub fn parse(text: &str) -> Result<Value, YamlError> {
    serde_saphyr::from_str_with_options(text, options()).map_err(error_of)
}

pub fn options() -> Options {
    let mut options = Options::default();
    options.strict_booleans = true;
    options.leading_zero_numbers_as_strings = true;
    options.non_finite_float_policy = NonFiniteFloatPolicy::AsString;
    // Agents merge `<<`, so what it brings in must be seen.
    options.merge_keys = MergeKeyPolicy::Merge;
    options.with_snippet = false;
    options.alias_limits.max_total_replayed_events = MAX_ALIAS_EVENTS;
    if let Some(budget) = &mut options.budget {
        budget.max_depth = MAX_DEPTH;
        // One anchor used many times is ordinary; the cap on replayed events bounds the cost.
        budget.enforce_alias_anchor_ratio = false;
    }
    options
}

fn error_of(error: Error) -> YamlError {
    match error {
        Error::AliasError { error, .. } => error_of(*error),
        Error::Budget { .. }
        | Error::AliasReplayCounterOverflow { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasExpansionLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => YamlError::Budget(error.to_string()),
        _ => YamlError::Syntax(error.to_string()),
    }
}

/// A string, number or boolean as text.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}
