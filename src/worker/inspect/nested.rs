//! The names of the skills inside a skill, which agents load like any other.

use crate::sandbox::tasks::InspectEvent;
use crate::skill::MANIFEST_FILE;
use crate::worker::document::Role;
use crate::worker::package::{Package, name_of};
use crate::worker::reporter::Reporter;

pub fn report(package: &Package, reporter: &mut Reporter) {
    for document in package.documents.iter().filter(|document| document.role == Role::Manifest) {
        if let Some(folder) = document.path.rsplit('/').nth(1)
            && document.file_name() == MANIFEST_FILE
            && let Some(name) = name_of(document, folder)
        {
            reporter.event(InspectEvent::NestedName(name));
        }
    }
}
