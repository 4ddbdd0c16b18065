//! Checks at compile time that a rule which the code names is in `patterns/`.

use std::borrow::Cow;

use super::RuleId;

/// The `&'static RuleId` of a built-in rule. Any other id is a compile error.
macro_rules! rule {
    ($id:literal) => {{
        const ID: &$crate::skill::RuleId = &$crate::skill::RuleId::builtin($id);
        ID
    }};
}

include!(concat!(env!("OUT_DIR"), "/is_builtin.rs"));

impl RuleId {
    /// What `rule!` evaluates while compiling.
    pub const fn builtin(id: &'static str) -> Self {
        assert!(is_builtin(id.as_bytes()), "no rule in patterns/ has this id");
        Self(Cow::Borrowed(id))
    }
}
