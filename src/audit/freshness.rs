//! Noticing that a whole volume was put back to an earlier day, when all its signatures still hold.

use super::{Audit, Index, Problem};

/// What the verifier knows from before.
pub struct Freshness {
    pub earlier: Option<Index>,
    pub min_serial: u64,
}

impl Freshness {
    /// Fails the audit's index if the volume is older than what is known.
    pub fn check(&self, audit: &mut Audit) {
        self.fault(audit.index.as_ref()).into_iter().for_each(|fault| audit.fail_index(fault));
    }

    pub fn fault(&self, index: Option<&Index>) -> Option<Problem> {
        let earlier = self.earlier.as_ref();
        let least = self.min_serial;
        match index {
            None if earlier.is_some() || least > 0 => {
                Some(Problem::RolledBack("it has no sound index".into()))
            }
            None => None,
            Some(index) if index.serial < least => Some(Problem::RolledBack(format!(
                "its serial is {}, and should be at least {least}",
                index.serial
            ))),
            Some(index) => earlier.and_then(|earlier| index.follows(earlier).err()),
        }
    }
}
