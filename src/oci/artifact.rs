//! A volume as an OCI artifact: a layer for the signed index, and one for each skill.
//!
//! The layers are named so that `oras pull` lays out the same folder as `pull` does. A host takes
//! nothing from the manifest but where the index is.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use oci_client::manifest::{OCI_IMAGE_MEDIA_TYPE, OciDescriptor, OciImageManifest};

use super::Registry;
use super::registry::oci_digest;
use crate::audit::volume::INDEX_FILE;
use crate::audit::{Blob, Index, marketplace};

const ARTIFACT_TYPE: &str = "application/vnd.vault-skills.volume.v1";
const INDEX_TYPE: &str = "application/vnd.vault-skills.index.v1+json";
const MARKETPLACE_TYPE: &str = "application/vnd.vault-skills.marketplace.v1+json";
const SKILL_TYPE: &str = "application/vnd.agentskills.skill.content.v1.tar+gzip";
const EMPTY_TYPE: &str = "application/vnd.oci.empty.v1+json";
const TITLE: &str = "org.opencontainers.image.title";
const UNPACK: &str = "io.deis.oras.content.unpack";
/// Twice that of as many skills as a manifest holds.
const MAX_INDEX_BYTES: usize = 16 * 1024 * 1024;

impl Registry {
    /// The index that the tag leads to, unchecked.
    pub fn index_file(&self) -> Result<Vec<u8>> {
        let manifest = self.manifest()?;
        let layer = manifest.layers.into_iter().find(|it| it.media_type == INDEX_TYPE);
        let layer = layer.context("no vault pushed it, or a newer release did")?;
        let digest = layer.digest.strip_prefix("sha256:").unwrap_or_default().to_owned();
        let size = usize::try_from(layer.size).unwrap_or(usize::MAX);
        ensure!(size <= MAX_INDEX_BYTES, "its index is over {MAX_INDEX_BYTES} bytes");
        let digest = digest.try_into().context("its manifest is not understood")?;
        self.download(Blob { digest, size }).context("its index")
    }

    /// Points the tag at a signed index whose layers have been uploaded. Gives the manifest.
    pub fn tag(&self, index_file: Vec<u8>) -> Result<Blob> {
        let Index { plugins, pushed, .. } = Index::open(&index_file)?;
        let mut layers =
            vec![describe(INDEX_TYPE, self.upload(index_file)?, &[(TITLE, INDEX_FILE)])];
        for (path, file) in plugins.iter().flat_map(|it| marketplace::folder(it).into_files()) {
            let title = format!("{}/{path}", marketplace::FOLDER);
            layers.push(describe(MARKETPLACE_TYPE, self.upload(file.bytes)?, &[(TITLE, &title)]));
        }
        for (name, blob) in pushed.into_iter().flat_map(|it| it.layers) {
            layers.push(describe(SKILL_TYPE, blob, &[(TITLE, name.as_str()), (UNPACK, "true")]));
        }
        self.put_manifest(&OciImageManifest {
            media_type: Some(OCI_IMAGE_MEDIA_TYPE.into()),
            artifact_type: Some(ARTIFACT_TYPE.into()),
            config: describe(EMPTY_TYPE, self.upload(b"{}".into())?, &[]),
            layers,
            ..OciImageManifest::default()
        })
    }
}

fn describe(media_type: &str, blob: Blob, annotations: &[(&str, &str)]) -> OciDescriptor {
    let annotations: BTreeMap<String, String> =
        annotations.iter().map(|&(key, value)| (key.into(), value.into())).collect();
    OciDescriptor {
        media_type: media_type.into(),
        digest: oci_digest(blob),
        size: i64::try_from(blob.size).unwrap_or(i64::MAX),
        annotations: Some(annotations).filter(|it| !it.is_empty()),
        ..OciDescriptor::default()
    }
}
