use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

pub fn detect(_package: &Package, _reporter: &mut Reporter) {}
