//! How a skill was rebuilt.

use serde::{Deserialize, Serialize};

use super::{Escaped, Gate, Rewording};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "level", rename_all = "lowercase")]
pub enum RebuildLevel {
    Structural,
    Model {
        model: Escaped,
        sentences: Rewording,
        #[serde(default)]
        strict: bool,
        /// Absent where the model could only swap synonyms, as in release 0.1.0.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        gate: Option<Gate>,
    },
}

impl RebuildLevel {
    /// Whether it meets a policy that asks for the model level.
    pub fn is_by_model(&self) -> bool {
        matches!(self, Self::Model { sentences, .. } if !sentences.came_to_nothing())
    }
}

impl std::fmt::Display for RebuildLevel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Structural => f.write_str("structural"),
            Self::Model { model, sentences, strict, gate } => {
                let strict = if *strict { " (strict)" } else { "" };
                let gate = gate.map(|gate| format!(", {gate}")).unwrap_or_default();
                write!(f, "model {model}{strict}{gate}: {sentences}")
            }
        }
    }
}
