//! Each integration, driven by the outside program that its users have. `make test-tools` installs
//! those programs and runs these tests.

#[path = "../common/mod.rs"]
mod common;

mod ci;
mod publishers;
mod validator;
