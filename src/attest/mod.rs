//! Keys, certificates and their verification.

mod certificate;
mod envelope;
mod keys;
mod verify;

pub use certificate::{Approved, Certificate, Level, Provenance, Rebuild, Signed};
pub use keys::{PrivateKey, PublicKey};
pub use verify::{Problem, verify};
