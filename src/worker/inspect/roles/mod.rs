//! The role of a text, which says how much a match in it means.
//!
//! An instruction counts in full, and a program by what it does. Material, such as the inputs of a
//! test, is only a note, and so is a string that a program can only search for.

mod material;
mod strings;

pub use self::material::material;
pub use self::strings::{can_only_search, is_in_a_search_pattern};
