//! What a skill says of itself and carries with it: its name, addresses, needs and credentials.

pub mod credentials;
mod imitation;
mod notable;
mod surface;

use crate::worker::document::Document;
use crate::worker::package::Package;
use crate::worker::reporter::Reporter;

/// Runs once the capabilities are known.
pub fn report(package: &Package, reporter: &mut Reporter) {
    let introduction = package.introduction();
    let text = introduction.map_or("", Document::text_or_empty);
    let body = introduction.map_or("", Document::body);
    let field = |key| introduction?.field(key).as_str();
    let declared = package.declared.as_ref();
    let name = field("name").filter(|_| declared.is_none()).unwrap_or(package.name.as_str());
    let description = declared.map(|it| it.description.as_str()).or(field("description"));

    imitation::in_name(name, introduction.map_or("", |it| &it.path), text, reporter);
    imitation::in_addresses(package, reporter);
    notable::report(package, reporter);
    surface::measure(description.unwrap_or_default(), body, reporter.signals());
}
