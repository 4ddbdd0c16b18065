//! The offline checks. They report findings and capabilities, and decide nothing.

mod detect;
mod sentence;
mod verifier;

pub use self::sentence::Inspection;
use super::package::Package;
use super::reporter::Reporter;
use crate::skill::Limits;

pub fn inspect(package: &Package, limits: &Limits, reporter: &mut Reporter) {
    detect::detect(package, reporter);
    // Last, because it ends with the C parsers: what is already sent cannot be withdrawn.
    verifier::verify(package, limits, reporter);
    reporter.send_signals();
}
