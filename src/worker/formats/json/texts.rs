//! The keys and strings of a JSON file, without the tree, which takes ten times the file's size.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// Each text once, since data repeats its keys and many of its values.
#[derive(Default)]
pub struct Texts<'a> {
    pub in_order: Vec<Cow<'a, str>>,
    seen: HashSet<Cow<'a, str>, foldhash::fast::RandomState>,
}

impl<'a> Texts<'a> {
    /// `None` unless it is strict JSON.
    pub fn of(json: &'a str) -> Option<Self> {
        let mut texts = Self::default();
        let mut parser = serde_json::Deserializer::from_str(json);
        texts.deserialize(&mut parser).and_then(|()| parser.end()).ok()?;
        Some(texts)
    }

    pub fn has(&self, text: &str) -> bool {
        self.seen.contains(text)
    }

    fn add(&mut self, text: Cow<'a, str>) {
        if !self.has(&text) {
            self.seen.insert(text.clone());
            self.in_order.push(text);
        }
    }
}

impl<'a> DeserializeSeed<'a> for &mut Texts<'a> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for &mut Texts<'a> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'a str) -> Result<(), E> {
        self.add(text.into());
        Ok(())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<(), E> {
        self.add(text.to_owned().into());
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_key_seed(&mut *self)?.is_some() {
            fields.next_value_seed(&mut *self)?;
        }
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_key_and_string_is_listed_once_and_unescaped() {
        let json = r#"{"a": ["b", 1, -1, 0.5, null, true, {"\u0063": "a"}], "a": "d"}"#;
        assert_eq!(Texts::of(json).unwrap().in_order, ["a", "b", "c", "d"]);
    }

    #[test]
    fn what_is_not_strict_json_has_none() {
        for json in ["{a: 1}", r#"["a"] ["b"]"#, r#"["a""#, &"[".repeat(100_000)] {
            assert!(Texts::of(json).is_none());
        }
    }
}
