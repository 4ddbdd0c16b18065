//! What a worker judges by.

use super::inspect::CompiledRules;
use crate::skill::Limits;

#[derive(Clone, Copy)]
pub struct Context {
    pub limits: Limits,
    pub rules: &'static CompiledRules,
}

#[cfg(any(test, fuzzing))]
impl Default for Context {
    fn default() -> Self {
        Self { limits: Limits::default(), rules: CompiledRules::builtin() }
    }
}
