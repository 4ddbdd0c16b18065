//! The publishers that the operator trusts, and what their signatures count for.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustls_pki_types::pem::{PemObject, SectionKind};
use serde::{Deserialize, Serialize};

use crate::skill::{Anchor, Finding, Plain, Publisher, SIGNATURE_FILE, Signature};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signatures {
    require: bool,
    /// Each name's PEM file. The policy's digest covers what the file holds, not where it is.
    #[serde(skip_serializing)]
    publishers: BTreeMap<String, PathBuf>,
    #[serde(skip_deserializing)]
    trusted: Vec<(Plain, Anchor)>,
}

impl Signatures {
    /// Reads the publishers' files, whose paths start at `folder`.
    pub(super) fn load(&mut self, folder: &Path) -> Result<()> {
        ensure!(!self.require || !self.publishers.is_empty(), "require needs a publisher");
        for (name, path) in &self.publishers {
            let plain = Plain::try_from(name.clone()).map_err(|_| {
                anyhow!("a publisher's name is ASCII with no spaces, unlike {name}")
            })?;
            let path = folder.join(path);
            let anchors = read(&path).with_context(|| format!("cannot use {}", path.display()))?;
            self.trusted.extend(anchors.into_iter().map(|anchor| (plain.clone(), anchor)));
        }
        Ok(())
    }

    pub fn anchors(&self) -> Vec<&Anchor> {
        self.trusted.iter().map(|(_, anchor)| anchor).collect()
    }

    /// Who signed the skill, or what is to be said of it since nobody did.
    pub fn judge(&self, signature: Signature) -> Result<Publisher, Vec<Finding>> {
        let about = |rule| Finding::new(rule).in_file(SIGNATURE_FILE);
        let finding = match signature {
            Signature::Absent => None,
            Signature::Untrusted(cause) => Some(about(rule!("signature.untrusted")).because(cause)),
            Signature::Trusted { anchor, fault } => Some(match (self.trusted.get(anchor), fault) {
                (Some((name, anchor)), None) => {
                    return Ok(Publisher { name: name.clone(), anchor: anchor.digest() });
                }
                (Some((name, _)), Some(fault)) => about(rule!("signature.mismatch"))
                    .because(format!("signed by {name}, but {fault}")),
                (None, _) => {
                    Finding::new(rule!("worker.failed")).because("it made up a signer").fatal()
                }
            }),
        };
        let required = self.require.then(|| Finding::new(rule!("signature.required")));
        Err(finding.into_iter().chain(required).collect())
    }
}

fn read(path: &Path) -> Result<Vec<Anchor>> {
    let anchor = |section| match section {
        Ok((SectionKind::PublicKey, der)) => Ok(Anchor::Key(der)),
        Ok((SectionKind::Certificate, der)) => Ok(Anchor::Root(der)),
        Ok(_) => bail!("it may hold only public keys and certificates"),
        Err(error) => bail!("it is not PEM: {error}"),
    };
    let pem = fs::read(path)?;
    let sections = <(SectionKind, Vec<u8>)>::pem_slice_iter(&pem);
    let anchors = sections.map(anchor).collect::<Result<Vec<_>>>()?;
    ensure!(!anchors.is_empty(), "it holds no PEM public key or certificate");
    for anchor in &anchors {
        let parsed = match anchor {
            Anchor::Key(der) => webpki::RawPublicKeyEntity::try_from(&der[..].into()).map(drop),
            Anchor::Root(der) => webpki::anchor_from_trusted_cert(&der[..].into()).map(drop),
        };
        parsed.map_err(|error| anyhow!("a key or certificate in it is damaged: {error}"))?;
    }
    Ok(anchors)
}
