//! A downloaded archive, which is handed to a worker and never opened here.

use anyhow::Result;

use crate::skill::{Entry, Escaped, Limits, Node, Selection, SkillName, Snapshot};

/// Whoever can start a worker.
pub trait Unpacker {
    fn limits(&self) -> &Limits;

    /// The `wanted` files of the one archive in `download`. The worker's refusal is a `Failure`.
    fn unpack(&self, download: &Snapshot, wanted: &Selection) -> Result<Vec<Entry>>;
}

pub struct Archive<'a> {
    download: Snapshot,
    unpacker: &'a dyn Unpacker,
}

impl<'a> Archive<'a> {
    /// `name` is what to call the skill if it declares no name.
    pub fn new(name: &str, bytes: Vec<u8>, unpacker: &'a dyn Unpacker) -> Self {
        let name = Escaped::new(SkillName::slug(name).as_ref().map_or("skill", SkillName::as_str));
        let node = Node::File { bytes, executable: false };
        let entries = vec![Entry { path: name.as_str().into(), node }];
        Self { download: Snapshot { name, is_folder: false, entries }, unpacker }
    }

    pub fn open(&self, wanted: &Selection) -> Result<Snapshot> {
        let entries = self.unpacker.unpack(&self.download, wanted)?;
        // The name becomes a file name, so it is not the worker's to choose.
        Ok(Snapshot { name: self.download.name.clone(), is_folder: true, entries })
    }
}
