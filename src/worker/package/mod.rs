//! From the entries of a drop to a `Package` of documents.
//!
//! `split.rs` finds the packages in a drop, and for a vault `units/` does. If one will be rebuilt,
//! `mend/` first changes what must be changed. Then `links.rs` turns links into copies, `archive.rs`
//! unpacks archives within a `Budget`, and every file becomes a `Document` with a role. For a plugin
//! or a repository, `adapters/` also reads what its host would start.

mod adapters;
mod archive;
mod budget;
mod choose;
mod links;
mod litter;
mod mend;
mod mentions;
mod polyglot;
pub mod records;
mod references;
mod split;
mod units;
mod unread;
mod zip_layout;

use std::collections::HashSet;
use std::sync::Arc;

pub use adapters::{Declared, Start};
pub use archive::{is_archive, unpack};
pub use budget::Budget;
pub use choose::choose;
pub use mend::leave_out_leftovers;
pub use references::references;
pub use split::{Contents, is_manifest, split};

use super::document::{Binary, Content, Document, Role};
use super::formats::yaml;
use super::path::file_name;
use crate::skill::{
    Carrier, Delivery, Digest, Entry, Finding, Limits, MANIFEST_FILE, Node, PackageInfo, Removal,
    SkillName, Snapshot, TRUST_FILE, Tree, git,
};

/// One skill, plugin or repository, with every file and every member of every archive in it.
#[derive(Debug)]
pub struct Package {
    pub name: SkillName,
    /// Of the files as they came, leaving out a `.trust` pin so that the pin can hold it.
    pub content_digest: Digest,
    pub documents: Vec<Document>,
    /// Absent for a skill.
    pub declared: Option<Arc<Declared>>,
    pub delivery: Delivery,
    /// What was wrong with the files, but did not keep the package from opening.
    pub faults: Vec<Finding>,
    /// How the documents differ from the files as they came.
    pub changes: Vec<Removal>,
}

impl Package {
    /// Opens the one package of a drop, as it will be delivered.
    pub fn open_mended(
        mut contents: Contents,
        limits: &Limits,
        delivery: Delivery,
    ) -> Result<Self, Finding> {
        let mended = match &mut contents {
            Contents::Skill(folder) | Contents::Other(folder) if delivery == Delivery::Rebuilt => {
                mend::mend(&mut folder.entries)
            }
            _ => mend::Mended::default(),
        };
        let mut package = Self::open_as_it_came(contents, limits, delivery)?;
        package.faults.extend(mended.faults);
        package.changes.extend(mended.changes);
        Ok(package)
    }

    pub fn open_as_it_came(
        contents: Contents,
        limits: &Limits,
        delivery: Delivery,
    ) -> Result<Self, Finding> {
        match contents {
            Contents::Skill(folder) => Self::open(folder, limits, delivery),
            Contents::Other(folder) => Self::open_other(folder, limits, delivery),
            Contents::Collection(_) => {
                Err(Finding::new(rule!("package.no-skill")).because("it is a collection"))
            }
        }
    }

    /// Opens a folder that `split` found to be a skill.
    pub fn open(
        mut folder: Snapshot,
        limits: &Limits,
        delivery: Delivery,
    ) -> Result<Self, Finding> {
        let pin = folder.entries.iter().position(|entry| entry.path == TRUST_FILE.as_bytes());
        let pin = pin.map(|index| folder.entries.remove(index));
        let content_digest = folder.digest();
        folder.entries.extend(pin);

        let faults = unread::take_out(&mut folder.entries, limits, delivery);
        let (mut documents, changes) = Reader::read(folder.entries, limits, delivery)?;
        if delivery == Delivery::AsIs {
            adapters::mark_prompts_of_a_plugin(&mut documents);
        }

        let manifest = documents.iter().find(|document| document.path == MANIFEST_FILE);
        let no_skill =
            |cause| Finding::new(rule!("package.no-skill")).in_file(MANIFEST_FILE).because(cause);
        let manifest = manifest
            .filter(|manifest| manifest.text().is_some())
            .ok_or_else(|| no_skill("it is not saved as text in one encoding, such as UTF-8"))?;
        if manifest.text_or_empty().trim().is_empty() {
            return Err(no_skill("it is empty"));
        }
        require_readable_manifests(&documents)?;
        let name = name_of(manifest, file_name(folder.name.as_str()))
            .ok_or_else(|| no_skill("nothing gives the skill a name"))?;
        Ok(Self { name, content_digest, documents, declared: None, delivery, faults, changes })
    }

    /// Opens a folder that `split` found to be another kind of package.
    fn open_other(
        mut folder: Snapshot,
        limits: &Limits,
        delivery: Delivery,
    ) -> Result<Self, Finding> {
        let content_digest = folder.digest();
        let mut faults = unread::take_out(&mut folder.entries, limits, delivery);
        if delivery == Delivery::AsIs {
            faults.extend(links::remove_dangling(&mut folder.entries));
        }
        let (mut documents, changes) = Reader::read(folder.entries, limits, delivery)?;
        let (name, declared) =
            adapters::declare(&mut documents, file_name(folder.name.as_str()), delivery)
                .ok_or_else(|| {
                    Finding::new(rule!("package.no-skill")).because("nothing gives it a name")
                })?;
        if delivery == Delivery::Rebuilt {
            require_readable_manifests(&documents)?;
        }
        let declared = Some(declared.into());
        Ok(Self { name, content_digest, documents, declared, delivery, faults, changes })
    }

    /// Whether the agent gets this document untouched, so that no rebuild will disarm it.
    pub fn is_loaded_as_it_is(&self, document: &Document) -> bool {
        self.delivery == Delivery::AsIs
            || document.role == Role::Member
            || document.undecoded.is_some()
    }

    pub fn info(&self) -> Option<PackageInfo> {
        let Declared { kind, manifest, .. } = self.declared.as_deref()?;
        Some(PackageInfo { kind: *kind, manifest: manifest.as_str().into() })
    }

    /// What tells a reader what the package is for: `SKILL.md`, or else the README.
    pub fn introduction(&self) -> Option<&Document> {
        let path = self.declared.as_ref().map_or(Some(MANIFEST_FILE), |it| it.readme.as_deref())?;
        self.documents.iter().find(|document| document.path == path)
    }
}

/// A manifest must be rebuilt, so no approval can let one through unread.
fn require_readable_manifests(documents: &[Document]) -> Result<(), Finding> {
    let mut manifests = documents.iter().filter(|document| document.role == Role::Manifest);
    manifests.find_map(Document::encoding_fault).map_or(Ok(()), Err)
}

/// The declared name, or else the folder's, or for a lone `SKILL.md` its first words.
pub fn name_of(manifest: &Document, folder: &str) -> Option<SkillName> {
    let declared = yaml::scalar(manifest.field("name")).and_then(|name| SkillName::slug(&name));
    let folder = folder.split(" (").next().filter(|folder| !folder.eq_ignore_ascii_case("skill"));
    let heading = manifest.body().lines().find(|line| line.starts_with("# "));
    declared
        .or_else(|| folder.into_iter().chain(heading).chain(["skill"]).find_map(SkillName::slug))
}

struct Reader<'a> {
    limits: &'a Limits,
    delivery: Delivery,
    budget: Budget,
    documents: Vec<Document>,
    changes: Vec<Removal>,
}

impl<'a> Reader<'a> {
    fn read(
        entries: Vec<Entry>,
        limits: &'a Limits,
        delivery: Delivery,
    ) -> Result<(Vec<Document>, Vec<Removal>), Finding> {
        let budget = Budget::for_skill(limits);
        let copied = |link: &Entry| {
            let target = String::from_utf8_lossy(link.node.content());
            Removal::new(&link.name(), Carrier::Added, &format!("a copy of {target}, for a link"))
        };
        let links = entries.iter().filter(|it| matches!(it.node, Node::Link { .. }));
        let changes = links.map(copied).collect();
        let mut reader = Self { limits, delivery, budget, documents: Vec::new(), changes };
        let tree = links::materialise(entries, &mut reader.budget)?;
        reader.read_skill(tree)?;
        Ok((reader.documents, reader.changes))
    }

    fn read_skill(&mut self, tree: Tree) -> Result<(), Finding> {
        let paths: HashSet<String> = tree.files().keys().map(ToString::to_string).collect();
        for (path, file) in tree.into_files() {
            let mut path = path.to_string();
            let beside_source =
                path.strip_suffix(".pyc").is_some_and(|stem| paths.contains(&format!("{stem}.py")));
            let is_dropped = litter::by_name(&path) || beside_source;
            let role = if is_dropped && self.delivery == Delivery::Rebuilt {
                Role::Litter
            } else if split::is_manifest(file_name(&path).as_bytes()) {
                if file_name(&path) != MANIFEST_FILE {
                    let change = format!("it is now {MANIFEST_FILE}");
                    self.changes.push(Removal::new(&path, Carrier::FileName, &change));
                }
                path.replace_range(path.len() - MANIFEST_FILE.len().., MANIFEST_FILE);
                Role::Manifest
            } else {
                Role::Resource
            };
            self.read_file(path, file.bytes, file.executable, role, 0)?;
        }
        Ok(())
    }

    fn read_file(
        &mut self,
        path: String,
        bytes: Vec<u8>,
        executable: bool,
        role: Role,
        depth: usize,
    ) -> Result<(), Finding> {
        let pdf = polyglot::MaybePdf::of(&path, &bytes);
        let first_member = self.documents.len();
        let mut file = Document::new(path.clone(), bytes, role);
        file.executable = executable;
        // They still get the text rules, and are analysed if anything runs them.
        if role == Role::Resource && git::is_sample_hook(&path) && file.text().is_some() {
            file.role = Role::Litter;
        }
        if let Content::Binary { kind: Binary::Archive, bytes } = &file.content {
            if depth == self.limits.archive_depth {
                return Err(Finding::limit("archive_depth", depth).in_file(&path));
            }
            let role = if role == Role::Litter { role } else { Role::Member };
            for (member, file) in self.members(&path, bytes)?.into_files() {
                let member = format!("{path}!/{member}");
                self.read_file(member, file.bytes, file.executable, role, depth + 1)?;
            }
        }

        let pdf = pdf.beside(&file, &self.documents[first_member..]);
        self.documents.extend(pdf.into_iter().chain([file]));
        Ok(())
    }

    fn members(&mut self, path: &str, bytes: &[u8]) -> Result<Tree, Finding> {
        // Unpacking is counted on a copy, since `materialise` counts the same files again.
        archive::unpack(file_name(path), bytes, &mut self.budget.clone())
            .and_then(|entries| links::materialise(entries, &mut self.budget))
            .map_err(|finding| {
                let place = format!("{path}!/{}", finding.file);
                finding.in_file(place.trim_end_matches("!/"))
            })
    }
}

#[cfg(test)]
impl Package {
    /// A skill of the given files, with a plain `SKILL.md` unless they include one.
    pub fn of(files: &[(&str, &[u8])]) -> Self {
        let plain = (
            MANIFEST_FILE,
            b"---\nname: demo\ndescription: A demo.\n---\n\nTidy the notes.\n".as_slice(),
        );
        let missing = !files.iter().any(|(path, _)| *path == MANIFEST_FILE);
        let entries =
            files.iter().copied().chain(missing.then_some(plain)).map(|(path, bytes)| Entry {
                path: path.into(),
                node: Node::File { bytes: bytes.to_vec(), executable: false },
            });
        let folder = Snapshot { name: "demo".into(), is_folder: true, entries: entries.collect() };
        Self::open(folder, &Limits::default(), Delivery::Rebuilt).unwrap()
    }
}
