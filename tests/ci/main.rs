//! What CI uses: SARIF, the baseline and the GitHub Action. `tests/tools/ci.rs` has the checks
//! that need outside programs.

#[path = "../common/mod.rs"]
mod common;

mod action;
mod baseline;
mod sarif;

use serde_json::{Value, json};

use self::common::{Run, Scratch, THEFT, manifest, zip};

fn results(sarif: &Value) -> &[Value] {
    sarif["runs"][0]["results"].as_array().unwrap()
}
