//! CSV and TSV. A table has no comments, and readers disagree on its delimiter and its quotes, so
//! each record is written with the spelling that it came in.

use csv::{ByteRecord, ReaderBuilder};

use super::{DataFormat, Format, LineClasses};
use crate::skill::LineClass;

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Csv,
    extensions: &["csv", "tsv"],
    classify: |_, _| Ok(Some(LineClasses::all(LineClass::Data))),
    rebuild: |text, _, _| Ok(rebuild(text)),
};

/// The table without the blank lines at its end, or `None` if an unclosed quote takes them in.
fn rebuild(text: &str) -> Option<String> {
    let output = format!("{}\n", text.trim_end_matches('\n'));
    b",\t;".iter().all(|&by| records(text, by).eq(records(&output, by))).then_some(output)
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Option<ByteRecord>> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(delimiter);
    builder.from_reader(text.as_bytes()).into_byte_records().map(Result::ok)
}

#[cfg(test)]
mod tests {
    use crate::worker::formats::Format::Csv;
    use crate::worker::formats::testing::{attempt, cleaned};

    #[test]
    fn records_are_exact_in_any_dialect() {
        for table in ["a,b\n\"007\",\"x\n\n\"\"y\"\n#1,", "a\tb\n\t1,5\t", "a;b\n\n1,5;\"\""] {
            assert_eq!(cleaned(Csv, &format!("{table}\n\n\n")), format!("{table}\n"));
        }
    }

    #[test]
    fn an_unclosed_quote_is_not_rebuilt() {
        assert_eq!(attempt(Csv, "a,\"b\n\n"), Ok(None));
        assert_eq!(attempt(Csv, "5\" nail,\"b\n\n"), Ok(None));
    }
}
