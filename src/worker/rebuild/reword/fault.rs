//! Why a rewrite was refused, in words that serve as the model's hint for its next try.

use crate::skill::Escaped;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unusable(Escaped),
    #[error("a statement did not begin with its type")]
    Untyped,
    #[error("it copied the text")]
    Verbatim,
    #[error("it lost {0}")]
    LostPlaceholder(String),
    #[error("it added the name, number or symbol {0:?}")]
    NewLiteral(String),
    #[error("it moved or added formatting")]
    Markup,
    #[error("it lost the {0} \"{1}\"")]
    Lost(&'static str, String),
    #[error("it added the {0} \"{1}\"")]
    Added(&'static str, String),
    #[error("it moved the {0} \"{1}\"")]
    Moved(&'static str, String),
    #[error("it exchanged {0} and {1}")]
    Exchanged(String, String),
    #[error("it moved words that must keep their order")]
    Reordered,
    #[error("it did not pass inspection")]
    Inspection,
    #[error("it did not ask the same{}{}", if .0.is_empty() { "" } else { ": " }, .0)]
    Different(Escaped),
}
