//! Carrying a certified volume through an OCI registry, which is not trusted. Nothing here has a
//! private key: `firewall/` signs what is pushed.

mod artifact;
mod credentials;
pub mod layer;
mod pull;
mod reference;
mod registry;

pub use self::pull::{Pulled, Puller};
pub use self::reference::Reference;
pub use self::registry::{Access, Registry};

/// Layers are small, so most of a transfer is waiting for an answer.
pub const TRANSFERS_AT_ONCE: usize = 8;
