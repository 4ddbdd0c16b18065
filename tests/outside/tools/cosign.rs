//! The manual's commands for stock cosign.

use crate::common::{Scratch, pages};

#[test]
#[ignore = "needs cosign: make test-tools"]
fn cosign_verifies_a_certificate_with_no_network() {
    let recipe = pages::commands("auditing.md", "With cosign 3.0");
    Scratch::handed_to_an_auditor().try_recipe(&["unshare", "--map-root-user", "--net"], &recipe);
}
