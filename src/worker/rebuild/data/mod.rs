//! Data files, written again without their comments. Values keep their spelling and their order.

mod css;
mod csv;
mod doctype;
mod json;
mod layout;
mod svg;
mod toml;
mod xml;
mod yaml;

use super::{Removed, too_deep};
use crate::worker::package::Format;

/// The data written again, or `None` if it is not data or does not parse.
pub fn rebuild(
    format: Format,
    text: &str,
    nesting: usize,
    removed: Removed,
) -> Result<Option<String>, String> {
    match format {
        Format::Json => json::rebuild(text, nesting, removed),
        Format::Yaml => yaml::rebuild(text, removed),
        Format::Toml => toml::rebuild(text, removed),
        Format::Csv => Ok(csv::rebuild(text)),
        Format::Svg => svg::rebuild(text, nesting, removed).map(Some),
        // A long prologue can keep a drawing from being typed as one.
        Format::Xml if svg::is_root(text) => svg::rebuild(text, nesting, removed).map(Some),
        Format::Xml => xml::rebuild(text, nesting, removed),
        _ => Ok(None),
    }
}

fn changed() -> String {
    "the rebuilt file would hold other data".into()
}

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    const NESTING: usize = 200;

    pub fn seeded() -> Config {
        Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::with_cases(2000)
        }
    }

    /// The output and the text of all that was removed. A second rebuild must change nothing.
    pub fn attempt(format: Format, text: &str) -> Result<Option<(String, String)>, String> {
        let mut log = String::new();
        let Some(output) = rebuild(format, text, NESTING, &mut |_, text| log.push_str(text))?
        else {
            assert_eq!(log, "", "reported as removed from a file that was not rebuilt");
            return Ok(None);
        };
        let again =
            rebuild(format, &output, NESTING, &mut |_, text| panic!("{text:?} was left behind"));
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
}
