//! YAML within a budget.

use serde_json::Value;
use serde_saphyr::{Error, MergeKeyPolicy, NonFiniteFloatPolicy, Options};

/// The parser recurses, so this stays well below the general nesting limit.
pub const MAX_DEPTH: usize = 64;
const MAX_ALIAS_EVENTS: usize = 100_000;

#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("over the YAML limits on depth, nodes and alias expansion: {0}")]
    Budget(String),
    #[error("not valid YAML: {0}")]
    Syntax(String),
}

pub fn parse(text: &str) -> Result<Value, YamlError> {
    serde_saphyr::from_str_with_options(text, options()).map_err(classify)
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

pub fn classify(error: Error) -> YamlError {
    match error {
        Error::AliasError { error, .. } => classify(*error),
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
