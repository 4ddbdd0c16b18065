use crate::skill::Limits;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

pub fn verify(_package: &Package, _limits: &Limits, _reporter: &mut Reporter) {}
