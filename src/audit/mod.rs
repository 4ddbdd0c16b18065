//! Checks a certified volume or an exported ledger with the public key alone.
//!
//! The signed formats are defined here: certificates, the volume's index and the ledger's
//! checkpoints. Each can give the payload to sign, but nothing here can sign it.

mod certificate;
pub mod chain;
mod checkpoint;
mod copies;
pub mod envelope;
mod excerpt;
mod freshness;
mod history;
mod hosts;
mod index;
pub mod marketplace;
mod public_key;
mod statement;
mod verify;
pub mod volume;
mod whole_volume;

pub use certificate::{Approved, Certificate, FileRecord, ISSUER, Provenance, Rebuild};
pub use checkpoint::{Checkpoint, Mark};
pub use copies::{InService, check_certificate_alone};
pub use envelope::Sealed;
pub use excerpt::Excerpt;
pub use freshness::Freshness;
pub use history::{KeyHistory, KeyRecord};
pub use index::{Blob, Index, Listing, Pushed};
pub use public_key::PublicKey;
pub use verify::{Problem, Verified, check_listed, read_payload, verify, verify_with};
pub use whole_volume::{Audit, Audited, audit_volume};
