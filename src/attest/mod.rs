//! Keys, and all that they sign: certificates, the volume's index and the ledger's checkpoints.

mod certificate;
pub mod chain;
mod checkpoint;
mod envelope;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod history;
mod index;
mod keys;
mod statement;
mod verify;

pub use certificate::{Approved, Certificate, ISSUER, Level, Provenance, Rebuild, Signed};
pub use checkpoint::{Checkpoint, Mark};
pub use envelope::{Sealed, seal};
pub use history::{KeyHistory, KeyRecord};
pub use index::{Index, Listing};
pub use keys::{PrivateKey, PublicKey};
pub use verify::{Problem, Verified, as_indexed, read_payload, standing, verify, verify_with};
