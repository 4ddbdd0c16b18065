//! Reading a stored finding. One that 0.1.0 stored has no `seen`, and says it in its cause.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::Evidence;
use crate::skill::Seen;

impl Serialize for Evidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Evidence {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = Map::deserialize(deserializer)?;
        if !fields.contains_key("seen") {
            let cause = fields.get("detail").and_then(Value::as_str).unwrap_or_default();
            let seen = serde_json::to_value(seen_by_0_1_0(cause)).map_err(D::Error::custom)?;
            fields.insert("seen".into(), seen);
        }
        Self::deserialize(Value::Object(fields)).map_err(D::Error::custom)
    }
}

fn seen_by_0_1_0(cause: &str) -> Seen {
    if cause.starts_with("in the rebuilt skill") {
        Seen::Rebuilt
    } else if cause.contains("read from ") {
        Seen::Decoded
    } else {
        Seen::Original
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::skill::{Finding, Rules};

    fn read_back(cause: &str, with_the_field: bool) -> Seen {
        let finding = Finding::new(rule!("carrier.hook")).because(cause).at("hooks", 0..5);
        let written = Evidence::new(&finding, Rules::builtin());
        let mut stored = serde_json::to_value(&written).unwrap();
        stored.as_object_mut().unwrap().retain(|key, _| with_the_field || key != "seen");
        let read: Evidence = serde_json::from_value(stored).unwrap();
        assert_eq!(read, Evidence { seen: read.seen, ..written });
        read.seen
    }

    #[test]
    fn the_wording_counts_only_where_the_field_is_missing() {
        assert_eq!(read_back("in the rebuilt skill read from base64", false), Seen::Rebuilt);
        assert_eq!(read_back("read from base64: a", false), Seen::Decoded);
        assert_eq!(read_back("", false), Seen::Original);
        assert_eq!(read_back("in the rebuilt skill", true), Seen::Original);
    }
}
