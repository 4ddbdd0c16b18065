//! What has become of one drop so far, so that neither a retry nor a restart repeats a verdict.

use std::collections::HashMap;

use anyhow::Result;

use crate::firewall::vault::{Entry, Ledger, Receipt, Vault};
use crate::scanner::policy::Verdict;
use crate::skill::{Digest, LeftOut};

/// A skill's place in its drop, and its bytes: under other limits a drop may come apart otherwise.
pub(in crate::firewall) type Part = (usize, Option<Digest>);

/// The default is for a drop that is tried once.
#[derive(Default)]
pub struct Progress {
    arrival: Option<Digest>,
    pub(in crate::firewall) verdicts: HashMap<Part, Verdict>,
    /// A sequence from before a try that has not ended well. It may have recorded more than it knew.
    pub(in crate::firewall) unsure_after: Option<i64>,
    /// The next try passes over the skills that need a model.
    pub without_model: bool,
    /// The last try did so.
    pub wants_model: bool,
    /// The next try has other work beside it.
    pub in_company: bool,
    /// The last try passed over a skill whose worker ran short in company.
    pub wants_to_be_alone: bool,
    /// The last try deferred a skill.
    pub is_waiting: bool,
    /// It is offered at every sync, so a case that it has already is not recorded again.
    pub is_listed: bool,
    /// What the last try gave no verdict.
    pub left_out: Vec<LeftOut>,
}

impl Progress {
    pub fn of(arrival: Digest) -> Self {
        Self { arrival: Some(arrival), ..Self::default() }
    }

    pub fn of_a_listed_skill() -> Self {
        Self { is_listed: true, ..Self::default() }
    }

    /// For those of `arrivals` that an earlier daemon had begun on.
    pub fn recorded(vault: &Vault, arrivals: &[Digest]) -> Result<HashMap<Digest, Self>> {
        let mut begun = HashMap::new();
        if arrivals.is_empty() {
            return Ok(begun);
        }
        for entry in vault.lock()?.ledger().verdicts_on(arrivals, 0)? {
            let Some(Receipt { arrival, .. }) = entry.receipt else { continue };
            begun.entry(arrival).or_insert_with(|| Self::of(arrival)).note(&entry);
        }
        Ok(begun)
    }

    pub(in crate::firewall) fn begin_try(&mut self, vault: &Vault) -> Result<()> {
        (self.wants_model, self.wants_to_be_alone, self.is_waiting) = (false, false, false);
        self.left_out.clear();
        let Some(arrival) = self.arrival else { return Ok(()) };
        if let Some(sequence) = self.unsure_after {
            let recorded = vault.lock()?.ledger().verdicts_on(&[arrival], sequence)?;
            recorded.iter().for_each(|it| self.note(it));
        }
        self.unsure_after = Some(vault.read(Ledger::last_sequence)?);
        Ok(())
    }

    pub(in crate::firewall) fn receipt(&self, position: usize) -> Option<Receipt> {
        self.arrival.map(|arrival| Receipt { arrival, position })
    }

    fn note(&mut self, entry: &Entry) {
        if let (Some(receipt), Some(verdict)) = (entry.receipt, entry.verdict) {
            self.verdicts.insert((receipt.position, entry.original), verdict);
        }
    }
}
