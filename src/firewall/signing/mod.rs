//! The private key, and the one way from a cleared skill to a signed one.

#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod private_key;
mod signed;

pub(super) use self::private_key::PrivateKey;
pub use self::private_key::generate_key_file;
pub(super) use self::signed::Signed;
