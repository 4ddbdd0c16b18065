//! The kinds and fields of a grammar, by number. Tree-sitter spells out or searches for a name
//! each time that it is asked.

use std::num::NonZeroU16;
use std::sync::OnceLock;

use tree_sitter::{Language, Node};

pub struct Names {
    kinds: Vec<Box<str>>,
    /// By the length of the name.
    fields: Vec<Vec<(Box<str>, NonZeroU16)>>,
}

impl Names {
    pub fn of(grammar: &Language) -> &'static Self {
        static KNOWN: [OnceLock<(Language, Names)>; 8] = [const { OnceLock::new() }; 8];
        let known =
            KNOWN.iter().map(|it| it.get_or_init(|| (grammar.clone(), Self::read(grammar))));
        let own = known.into_iter().find(|(it, _)| it == grammar);
        &own.expect("there are fewer grammars than places").1
    }

    fn read(grammar: &Language) -> Self {
        let kind = |id| grammar.node_kind_for_id(id).unwrap_or_default().into();
        let kinds = (0..).take(grammar.node_kind_count()).map(kind).collect();
        let mut fields = Vec::new();
        for id in (1..).take(grammar.field_count()).filter_map(NonZeroU16::new) {
            let name = grammar.field_name_for_id(id.get()).unwrap_or_default();
            fields.resize(fields.len().max(name.len() + 1), Vec::new());
            fields[name.len()].push((name.into(), id));
        }
        Self { kinds, fields }
    }

    pub fn kind(&self, node: Node) -> &str {
        self.kinds.get(usize::from(node.kind_id())).map_or("ERROR", |kind| kind)
    }

    pub fn field(&self, name: &str) -> Option<NonZeroU16> {
        let alike = self.fields.get(name.len())?;
        alike.iter().find(|(known, _)| **known == *name).map(|&(_, id)| id)
    }
}
