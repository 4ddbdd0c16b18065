//! What CI uses: SARIF, the baseline and the GitHub Action. `tests/outside/tools/ci.rs` has the checks
//! that need outside programs.

mod action;
mod baseline;
mod sarif;

use serde_json::{Value, json};

use crate::common::{Run, Scratch, THEFT, manifest, zip};

fn results(sarif: &Value) -> &[Value] {
    sarif["runs"][0]["results"].as_array().unwrap()
}
