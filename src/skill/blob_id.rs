//! The name that Git gives to a file's bytes.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha1::Sha1;
use sha2::{Digest, Sha256};

const SHA1_BYTES: usize = 20;
const SHA256_BYTES: usize = 32;

/// A SHA-1 or a SHA-256, whichever the repository uses. A folder's id has the same form.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct BlobId(Vec<u8>);

impl BlobId {
    pub fn names(&self, bytes: &[u8]) -> bool {
        match self.0.len() {
            SHA1_BYTES => self.is_digest::<Sha1>(bytes),
            _ => self.is_digest::<Sha256>(bytes),
        }
    }

    fn is_digest<D: Digest>(&self, bytes: &[u8]) -> bool {
        let header = format!("blob {}\0", bytes.len());
        D::new().chain_update(header).chain_update(bytes).finalize()[..] == self.0[..]
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(&self.0))
    }
}

impl From<BlobId> for String {
    fn from(id: BlobId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for BlobId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = hex::decode(text).ok();
        let bytes = bytes.filter(|it| matches!(it.len(), SHA1_BYTES | SHA256_BYTES));
        bytes.map(Self).ok_or("a Git object's id has 40 or 64 hex digits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_empty_file_in_both_kinds_of_repository() {
        for id in [
            "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
            "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
        ] {
            let id = BlobId::try_from(id.to_owned()).unwrap();
            assert!(id.names(b"") && !id.names(b"\n"));
        }
        assert!(BlobId::try_from("e69de29b".to_owned()).is_err());
    }
}
