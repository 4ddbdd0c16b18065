//! Scripts that are only run, and data files, written again without their comments.

use super::{LONE_CR, Removed, as_is, script};
use crate::skill::Carrier;
use crate::skill::saved_text::line_ends;
use crate::worker::context::Context;
use crate::worker::formats::Format;

/// `None` if it does not parse.
pub fn without_comments(
    format: Format,
    text: &str,
    executable: bool,
    context: &Context,
    removed: Removed,
) -> Result<Option<String>, String> {
    let rebuild = |text: &str, removed: Removed| {
        let rebuilt = match format {
            Format::Script(language) => script::rebuild(language, text, removed),
            _ => format.rebuild(text, context.limits.nesting, removed),
        };
        match rebuilt? {
            Some(it) if text.contains('\r') && line_ends(it.clone()) != it => Err(LONE_CR.into()),
            rebuilt => Ok::<_, String>(rebuilt),
        }
    };
    if let Some(rebuilt) = rebuild(text, removed)? {
        return Ok(Some(rebuilt));
    }
    // Invisible characters may be all that keeps it from parsing.
    let visible = as_is::visible(format, text, executable, removed);
    if visible == text { Ok(None) } else { rebuild(&visible, removed) }
}

/// True also where that cannot be told.
pub fn has_comments(format: Format, text: &str, context: &Context) -> bool {
    let mut has_one = false;
    let removed: Removed = &mut |carrier, _| has_one |= carrier == Carrier::Comment;
    without_comments(format, text, false, context, removed).is_err() || has_one
}
