//! Checking a published folder against its certificate, with the public key alone.

use jiff::Timestamp;
use serde_json::Value;

use super::certificate::PREDICATE_TYPE;
use super::{Certificate, KeyHistory, PublicKey, Sealed, statement};
use crate::skill::{CERTIFICATE_FILE, Digest, Escaped, Node, SafePath, SkillName, Snapshot};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("it has no certificate")]
    NoCertificate,
    #[error("it is not a folder, and the volume holds only skill folders")]
    NotAFolder,
    #[error("it cannot be checked: {0}")]
    Unreadable(Escaped),
    #[error("it was not signed by this key")]
    BadSignature,
    #[error("it was signed by the revoked key {}", .0.short())]
    RevokedSigner(Digest),
    #[error("the key given was revoked; get the vault's new public key from its operator")]
    RevokedAnchor,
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
    #[error("it is in service, and was removed from the volume")]
    Missing,
    #[error("it is not in service: it was revoked or removed, and has been put back")]
    NotInService,
    #[error("it is not the version in service")]
    OtherVersion,
    #[error("it is valid only with the volume's index, which is missing")]
    NoIndex,
    #[error("there is no signed index; check that this is the certified volume, and is mounted")]
    NotAVolume,
    #[error("the marketplace is missing, or is not the list of the plugins in service")]
    Marketplace,
    #[error("the volume was rolled back: {0}")]
    RolledBack(String),
    #[error(
        "it expired at {0:.0}, so a skill in it may have been removed since; the vault must push again"
    )]
    Expired(Timestamp),
}

impl Problem {
    pub fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(cause.to_string().into())
    }
}

/// A folder that matches its certificate.
#[derive(Clone)]
pub struct Verified {
    /// The digest of the certificate's payload, by which the index knows it.
    pub id: Digest,
    pub certificate: Certificate,
}

pub fn verify(folder: &Snapshot, key: &PublicKey) -> Result<Certificate, Vec<Problem>> {
    verify_with(folder, &KeyHistory::new(key.clone())).map(|verified| verified.certificate)
}

/// Any key of `keys` that is not revoked may have signed it.
pub fn verify_with(folder: &Snapshot, keys: &KeyHistory) -> Result<Verified, Vec<Problem>> {
    let verified = read_certificate(folder, keys).map_err(|problem| vec![problem])?;
    let certificate = &verified.certificate;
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
    if problems.is_empty() { Ok(verified) } else { Err(problems) }
}

/// Holds what was found under a name, if anything, to the id that is `listed` for it.
pub fn check_listed(
    found: Option<Result<Verified, Vec<Problem>>>,
    listed: Option<Digest>,
) -> Result<Certificate, Vec<Problem>> {
    let verified = found.ok_or_else(|| vec![Problem::Missing])??;
    match listed {
        Some(id) if id == verified.id => Ok(verified.certificate),
        Some(_) => Err(vec![Problem::OtherVersion]),
        None => Err(vec![Problem::NotInService]),
    }
}

pub fn read_payload(payload: &[u8]) -> Result<Certificate, Problem> {
    // A field that this release passes over must be well formed too.
    serde_json::from_slice::<Value>(payload).map_err(Problem::unreadable)?;
    statement::read(payload, PREDICATE_TYPE)
}

fn read_certificate(folder: &Snapshot, keys: &KeyHistory) -> Result<Verified, Problem> {
    if !folder.is_folder {
        return Err(Problem::NotAFolder);
    }
    let entry = folder.entries.iter().find(|entry| entry.path == CERTIFICATE_FILE.as_bytes());
    let sealed = match entry.map(|entry| &entry.node) {
        Some(Node::File { bytes, executable: false }) => Sealed::parse(bytes)?,
        Some(Node::File { .. }) => return Err(Problem::RunBit(CERTIFICATE_FILE.into())),
        _ => return Err(Problem::NoCertificate),
    };
    keys.check(&sealed)?;
    let certificate = read_payload(&sealed.payload)?;
    Ok(Verified { id: Digest::of(&sealed.payload), certificate })
}
