//! What a vault publishes and stores.

mod certify;
mod stored_formats;
