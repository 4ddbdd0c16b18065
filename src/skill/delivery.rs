//! What becomes of a package's files once they have passed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Delivery {
    /// The agent gets only a rebuild, so what the rebuild drops or disarms need not hold a skill.
    Rebuilt,
    /// The agent gets these very files, as after a scan or a gate. Every one is checked in full.
    AsIs,
}
