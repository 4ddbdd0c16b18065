//! Why a rewrite was refused, in words that serve as the model's hint for its next try.

use super::vocabulary::Kind;
use crate::skill::Escaped;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Unusable(Escaped),
    #[error("the sentence is too long to reword")]
    TooLong,
    #[error("it changed no word")]
    Verbatim,
    #[error("it was more than one line")]
    Lines,
    #[error("it was much longer than the sentence")]
    Padded,
    #[error("it did not have each placeholder once, in order and between the same words")]
    Placeholders,
    #[error("it added a name, a number, quotation marks or symbols")]
    NewLiteral,
    #[error("it moved or added formatting")]
    Markup,
    #[error("it lost the {0} \"{1}\"")]
    Lost(Kind, String),
    #[error("it added the {0} \"{1}\"")]
    Added(Kind, String),
    #[error("it changed the order of the words")]
    Reordered,
    #[error("it did not pass inspection")]
    SentenceCheck,
}
