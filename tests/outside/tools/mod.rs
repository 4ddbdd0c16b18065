//! Each integration, driven by the outside program that its users have. `make test-tools` installs
//! those programs and runs these tests.

mod agents;
mod browser;
mod ci;
mod cosign;
#[cfg(feature = "feishu")]
mod feishu;
mod fleet;
mod monitoring;
mod packaging;
mod publishers;
mod report;
mod validator;
