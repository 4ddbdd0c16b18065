//! How a skill was rebuilt.

use serde::{Deserialize, Serialize};

use super::{Escaped, Rewording};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "level", rename_all = "lowercase")]
pub enum RebuildLevel {
    Structural,
    Model {
        model: Escaped,
        sentences: Rewording,
        #[serde(default)]
        strict: bool,
    },
}

impl std::fmt::Display for RebuildLevel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Structural => f.write_str("structural"),
            Self::Model { model, sentences: Rewording { reworded, kept, .. }, strict } => {
                let strict = if *strict { " (strict)" } else { "" };
                write!(f, "model {model}{strict}: {reworded} sentences reworded, {kept} kept")
            }
        }
    }
}
