//! Checking a published folder against its certificate, with the public key alone.

use serde_json::Value;

use super::certificate::{PREDICATE_TYPE, Statement};
use super::{Certificate, PublicKey, envelope};
use crate::skill::{CERTIFICATE_FILE, Digest, Escaped, Node, SafePath, SkillName, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("it has no certificate")]
    NoCertificate,
    #[error("it is not a folder, and the volume holds only skill folders")]
    NotAFolder,
    #[error("it cannot be checked: {0}")]
    Unreadable(Escaped),
    #[error("its certificate was not signed by this key")]
    BadSignature,
    #[error("its certificate is for {0}")]
    Renamed(SkillName),
    #[error("{0} was changed")]
    Changed(Escaped),
    #[error("{0} was added")]
    Added(Escaped),
    #[error("{0} was removed")]
    Removed(Escaped),
    #[error("the run bit of {0} was changed")]
    RunBit(Escaped),
}

pub fn verify(folder: &Snapshot, key: &PublicKey) -> Result<Certificate, Vec<Problem>> {
    let certificate = read_certificate(folder, key).map_err(|problem| vec![problem])?;
    let mut problems = Vec::new();
    if folder.name.as_str() != certificate.name.as_str() {
        problems.push(Problem::Renamed(certificate.name.clone()));
    }

    let mut expected = certificate.files.clone();
    for entry in folder.entries.iter().filter(|entry| entry.path != CERTIFICATE_FILE.as_bytes()) {
        let path = Escaped::new(&String::from_utf8_lossy(&entry.path));
        let record = SafePath::from_bytes(&entry.path).ok().and_then(|path| expected.remove(&path));
        problems.extend(match (record, &entry.node) {
            (None, _) => Some(Problem::Added(path)),
            (Some(record), Node::File { bytes, executable })
                if Digest::of(bytes) == record.sha256 =>
            {
                (*executable != record.executable).then_some(Problem::RunBit(path))
            }
            (Some(_), _) => Some(Problem::Changed(path)),
        });
    }
    problems.extend(expected.keys().map(|path| Problem::Removed(path.as_str().into())));
    if problems.is_empty() { Ok(certificate) } else { Err(problems) }
}

fn read_certificate(folder: &Snapshot, key: &PublicKey) -> Result<Certificate, Problem> {
    if !folder.is_folder {
        return Err(Problem::NotAFolder);
    }
    let entry = folder.entries.iter().find(|entry| entry.path == CERTIFICATE_FILE.as_bytes());
    let payload = match entry.map(|entry| &entry.node) {
        Some(Node::File { bytes, executable: false }) => envelope::open(bytes, key)?,
        Some(Node::File { .. }) => return Err(Problem::RunBit(CERTIFICATE_FILE.into())),
        _ => return Err(Problem::NoCertificate),
    };
    let unreadable = |error: serde_json::Error| Problem::Unreadable(error.to_string().into());
    let statement: Statement<Value> = serde_json::from_slice(&payload).map_err(unreadable)?;
    if statement.predicate_type != PREDICATE_TYPE {
        let cause = format!("this release does not know {}", statement.predicate_type);
        return Err(Problem::Unreadable(cause.into()));
    }
    serde_json::from_value(statement.predicate).map_err(unreadable)
}
