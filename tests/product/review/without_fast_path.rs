//! A build without the `fast-path` feature.

use crate::common::review::{ODD, ReviewSetup, script};

#[test]
fn trees_and_training_are_refused_by_the_name_of_the_feature() {
    let setup =
        ReviewSetup::new(ODD, script([0; 4], "", "")).with("REVIEW_FAST_PATH", "trees.json");
    for command in ["scan notes --review", "certify notes --vault vault", "train set --out t.json"]
    {
        setup.run(command).expect(2).says("--features fast-path");
    }
    assert!(setup.asked().is_empty());
}
