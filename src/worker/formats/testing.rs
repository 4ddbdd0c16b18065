//! What the tests of every data format share.

use proptest::test_runner::{Config, RngSeed};

use super::*;

const NESTING: usize = 200;

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(2000) }
}

/// The output and the text of all that was removed. A second rebuild must change nothing.
pub fn attempt(format: Format, text: &str) -> Result<Option<(String, String)>, String> {
    let mut log = String::new();
    let Some(output) = format.rebuild(text, NESTING, &mut |_, text| log.push_str(text))? else {
        assert_eq!(log, "", "reported as removed from a file that was not rebuilt");
        return Ok(None);
    };
    let again = format.rebuild(&output, NESTING, &mut |_, text| panic!("{text:?} was left behind"));
    assert_eq!(again, Ok(Some(output.clone())));
    Ok(Some((output, log)))
}

/// The output, once every `MARK` in `text` is shown to be reported and gone.
pub fn cleaned(format: Format, text: &str) -> String {
    let (output, log) = attempt(format, text).unwrap().unwrap();
    assert!(!output.contains("MARK"), "{output}");
    assert_eq!(log.matches("MARK").count(), text.matches("MARK").count(), "{log}");
    output
}
