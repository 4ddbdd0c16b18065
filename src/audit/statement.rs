//! The in-toto statement. Its predicate type keeps one kind of signed thing from passing as another.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Problem;
use crate::skill::Digest;

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    kind: String,
    subject: [Subject; 1],
    predicate_type: String,
    predicate: P,
}

#[derive(Serialize, Deserialize)]
struct Subject {
    name: String,
    digest: BTreeMap<String, Digest>,
}

pub fn write(
    (name, digest): (&str, Digest),
    predicate_type: &str,
    predicate: &impl Serialize,
) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&Statement {
        kind: STATEMENT_TYPE.into(),
        subject: [Subject { name: name.into(), digest: [("sha256".into(), digest)].into() }],
        predicate_type: predicate_type.into(),
        predicate,
    })
}

pub fn read<P: DeserializeOwned>(payload: &[u8], predicate_type: &str) -> Result<P, Problem> {
    let statement: Statement<Value> =
        serde_json::from_slice(payload).map_err(Problem::unreadable)?;
    let found = statement.predicate_type;
    if found != predicate_type {
        let cause = format!("it is {found}, and this release reads {predicate_type} here");
        return Err(Problem::unreadable(cause));
    }
    serde_json::from_value(statement.predicate).map_err(Problem::unreadable)
}
