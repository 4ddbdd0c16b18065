//! Opening a drop part by part: each member of a collection, and the files that are in no package.

use anyhow::Result;

use super::{DropOrigin, Inspection};
use crate::sandbox::Mode;
use crate::scanner::{Arrival, ScanOptions, Scanner};
use crate::skill::{Delivery, Finding, LeftOut, Scope, Snapshot};

/// What one worker inspects.
pub struct Part {
    pub drop: Arrival,
    /// These files lie beside the packages that were asked about, and will be loaded with them.
    /// They are mostly a README and a licence, so they get a report only if something stops them.
    pub is_rest: bool,
    /// Names what was left out of `drop`.
    pub unchecked: Vec<Finding>,
}

impl Part {
    pub fn whole(drop: Arrival) -> Self {
        Self { drop, is_rest: false, unchecked: Vec::new() }
    }
}

impl Scanner {
    /// Judges each package of a drop as files that an agent will load as they are. `visit` is
    /// called at least once.
    pub fn scan(
        &self,
        drop: Arrival,
        origin: DropOrigin,
        options: ScanOptions,
        visit: impl FnMut(Inspection) -> Result<()>,
    ) -> Result<()> {
        self.scan_part(Part::whole(drop), origin, options, visit)
    }

    pub(in crate::scanner) fn scan_part(
        &self,
        part: Part,
        origin: DropOrigin,
        ScanOptions { scope, own }: ScanOptions,
        visit: impl FnMut(Inspection) -> Result<()>,
    ) -> Result<()> {
        let mode = Mode { scope, delivery: Delivery::AsIs };
        self.each_package(part, origin, mode, own, |_| Ok(()), visit)
    }

    pub(super) fn each_package<'a>(
        &'a self,
        first: Part,
        mut origin: DropOrigin,
        asked: Mode,
        own: bool,
        on_collection: impl Fn(&Snapshot) -> Result<()>,
        mut visit: impl FnMut(Inspection<'a>) -> Result<()>,
    ) -> Result<()> {
        let limits = self.limits();
        let mut members_left = limits.drop_files;
        let mut left_out = Vec::new();
        let mut pending = vec![(first, 0)];
        while let Some((Part { drop, is_rest, unchecked }, depth)) = pending.pop() {
            let is_a_member =
                origin.collection.is_some() && drop.snapshot.as_ref().is_ok_and(|it| it.is_folder);
            let mode = match asked {
                _ if is_rest => Mode { scope: Scope::Everything, ..asked },
                _ if is_a_member => asked.undivided(),
                _ => asked,
            };
            let mut inspection = Inspection::new(self, drop, origin.clone(), mode, own)?;
            // The files that lie between skills are no package that a publisher could sign.
            if !is_rest || asked.scope == Scope::Everything || inspection.reply.package.is_none() {
                inspection.check_publisher()?;
            }
            if let Some(rest) = inspection.reply.rest.take() {
                let drop = Arrival { source: inspection.source.clone(), snapshot: Ok(rest) };
                pending.push((Part { is_rest: true, ..Part::whole(drop) }, depth));
            }

            left_out.extend(inspection.reply.left_out.drain(..).map(|part| LeftOut {
                path: format!("{}!/{}", inspection.source, part.path).into(),
                ..part
            }));

            let members = std::mem::take(&mut inspection.reply.members);
            let is_collection = !members.is_empty();
            if is_collection && depth == limits.archive_depth {
                inspection.add(Finding::limit("archive_depth", depth).fatal());
            } else if members.len() > members_left {
                inspection.add(Finding::limit("drop_files", limits.drop_files).fatal());
            } else if is_collection {
                inspection.original().filter(|_| depth == 0).map(&on_collection).transpose()?;
                origin.collection = origin.collection.or(inspection.digest());
                members_left -= members.len();
                pending.extend(members.into_iter().rev().map(|member| {
                    let source = format!("{}!/{}", inspection.source, member.name).into();
                    let drop = Arrival { source, snapshot: Ok(member) };
                    (Part { is_rest, ..Part::whole(drop) }, depth + 1)
                }));
                if unchecked.is_empty() {
                    continue;
                }
            }
            unchecked.into_iter().for_each(|finding| inspection.add(finding));
            if !(is_rest && inspection.passes()) {
                inspection.reply.left_out = std::mem::take(&mut left_out);
                visit(inspection)?;
            }
        }
        Ok(())
    }
}
