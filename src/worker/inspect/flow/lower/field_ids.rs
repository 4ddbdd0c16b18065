//! The numbers of a grammar's fields. Tree-sitter searches all the names each time that it is asked.

use std::num::NonZeroU16;
use std::sync::OnceLock;

use tree_sitter::Language;

/// By the length of the name.
pub struct FieldIds(Vec<Vec<(Box<str>, NonZeroU16)>>);

impl FieldIds {
    pub fn of(grammar: &Language) -> &'static Self {
        static KNOWN: [OnceLock<(Language, FieldIds)>; 8] = [const { OnceLock::new() }; 8];
        let known =
            KNOWN.iter().map(|it| it.get_or_init(|| (grammar.clone(), Self::read(grammar))));
        let own = known.into_iter().find(|(it, _)| it == grammar);
        &own.expect("there are fewer grammars than places").1
    }

    fn read(grammar: &Language) -> Self {
        let mut fields = Vec::new();
        for id in (1..).take(grammar.field_count()).filter_map(NonZeroU16::new) {
            let name = grammar.field_name_for_id(id.get()).unwrap_or_default();
            fields.resize(fields.len().max(name.len() + 1), Vec::new());
            fields[name.len()].push((name.into(), id));
        }
        Self(fields)
    }

    pub fn get(&self, name: &str) -> Option<NonZeroU16> {
        let alike = self.0.get(name.len())?;
        alike.iter().find(|(known, _)| **known == *name).map(|&(_, id)| id)
    }
}
