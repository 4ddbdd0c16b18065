//! Checking one skill's folder, wherever it lies and whatever it is called, against a volume's index.

use std::path::Path;

use super::{
    Certificate, Index, KeyHistory, Listing, Problem, PublicKey, check_listed, read_payload,
    verify_with, volume,
};
use crate::skill::{Limits, Snapshot};

/// What a volume's signed index says is in service.
pub struct InService {
    pub index: Index,
    listing: Listing,
}

impl InService {
    pub fn read(volume: &Path, key: &PublicKey) -> Result<Self, Problem> {
        let (index, listing) = volume::read_index(volume, key)?.ok_or(Problem::NotAVolume)?;
        Ok(Self { index, listing })
    }

    pub fn check(&self, folder: &Path, limits: &Limits) -> Result<Certificate, Vec<Problem>> {
        let verified = verify_with(&read(folder, limits)?, &self.index.checkpoint.keys)?;
        let listed = self.listing.get(&verified.certificate.name).copied();
        check_listed(Some(Ok(verified)), listed)
    }
}

/// With no index, this cannot tell whether the skill is still in service.
pub fn check_certificate_alone(
    folder: &Path,
    key: &PublicKey,
    limits: &Limits,
) -> Result<Certificate, Vec<Problem>> {
    verify_with(&read(folder, limits)?, &KeyHistory::new(key.clone())).map(|it| it.certificate)
}

/// Under the name that its certificate claims. A link to the folder is followed.
fn read(folder: &Path, limits: &Limits) -> Result<Snapshot, Vec<Problem>> {
    let folder = folder.canonicalize().map_err(|error| vec![Problem::unreadable(error)])?;
    let sealed = volume::sealed_in(&folder).ok_or_else(|| vec![Problem::NoCertificate])?;
    let name = read_payload(&sealed.payload).map_err(|problem| vec![problem])?.name;
    let copy = Snapshot::read(&folder, &limits.for_published());
    let copy = copy.map_err(|refusal| vec![Problem::Unreadable(refusal.detail)])?;
    Ok(Snapshot { name: name.as_str().into(), ..copy })
}
