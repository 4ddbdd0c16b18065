//! HTML. It is checked as text, and not rebuilt.

use super::{DataFormat, Format, LineClasses};
use crate::skill::LineClass;

pub(super) const FORMAT: DataFormat = DataFormat {
    format: Format::Html,
    extensions: &["html", "htm"],
    classify: |_, _| Ok(Some(LineClasses::all(LineClass::Markup))),
    rebuild: |_, _, _| Ok(None),
};
