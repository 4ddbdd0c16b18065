//! Hands a target of `src/fuzzing.rs` to libFuzzer.

use std::fs;
use std::path::Path;

use vault_skills::fuzzing::Target;

#[macro_export]
macro_rules! target {
    ($target:ident) => {
        use vault_skills::fuzzing::$target as TARGET;

        libfuzzer_sys::fuzz_target!(init: $crate::plant_seeds(&TARGET), |input: &[u8]| {
            (TARGET.run)(input);
        });
    };
}

/// Puts them where `cargo fuzz run` looks.
pub fn plant_seeds(target: &Target) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target.name);
    fs::create_dir_all(&corpus).expect("cannot make the corpus folder");
    for (number, seed) in (target.seeds)().iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("cannot write a seed");
    }
}
