//! The kept copy of the version in service, which is what an update is compared with and what a
//! repair puts back.

use anyhow::{Result, bail};

use crate::firewall::Firewall;
use crate::firewall::vault::{Kept, Lock};
use crate::skill::{Limits, MANIFEST_FILE, SkillName, Snapshot};

impl Firewall {
    /// The version in service and its folder as it was signed. A missing or damaged copy is made
    /// again from the volume. `None` if there is no such skill, or neither copy is sound.
    pub(in crate::firewall) fn kept_in_service(
        &self,
        lock: &Lock,
        name: &SkillName,
    ) -> Result<Option<(Kept, Snapshot)>> {
        let Some(serving) = lock.ledger().serving(name)? else { return Ok(None) };
        let store = lock.store()?;
        let kept = store.find_or_next(&serving.certificate)?;
        if let Some(folder) = store.folder(&kept)? {
            return Ok(Some((kept, folder)));
        }

        let limits = self.volume_limits();
        let path = lock.layout().certified().join(name.as_str());
        let Ok(folder) = Snapshot::read(&path, &limits.for_published()) else { return Ok(None) };
        if folder.digest_without_certificate() != serving.certificate.digest
            || !lock.check(name.as_str(), &limits)?.is_empty()
        {
            return Ok(None);
        }
        let mut nested_names = Default::default();
        let nested = format!("/{MANIFEST_FILE}");
        if serving.certificate.files.keys().any(|path| path.as_str().ends_with(&nested)) {
            let survey = self.scanner.survey(&folder.clone().without_certificate())?;
            if survey.worker_failed {
                bail!("a worker failed on the published skill {name}");
            }
            nested_names = survey.traits.nested_names;
        }
        Ok(Some((store.keep(Kept { nested_names, ..kept }, &folder)?, folder)))
    }

    /// A limit that was lowered since must not make a sound skill look tampered with.
    pub(in crate::firewall) fn volume_limits(&self) -> Limits {
        let set = self.scanner.limits();
        let usual = Limits::default();
        Limits {
            drop_bytes: set.drop_bytes.max(usual.drop_bytes),
            drop_files: set.drop_files.max(usual.drop_files),
            nesting: set.nesting.max(usual.nesting),
            ..*set
        }
    }
}
