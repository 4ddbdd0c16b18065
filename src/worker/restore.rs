//! An original that the vault packed, entry for entry. Unlike a drop's archive, nothing in it is
//! tidied or refused: that is for the inspection that follows.

use std::io::{self, Read};

use flate2::read::GzDecoder;
use tar::EntryType;

use crate::skill::{Entry, Finding, Limits, Node, Snapshot};

pub fn unpack(packed: Snapshot, limits: &Limits) -> Result<Snapshot, Finding> {
    let bytes = packed.entries.first().map_or(&[][..], |entry| entry.node.content());
    let mut tar = tar::Archive::new(GzDecoder::new(bytes));
    let mut entries = Vec::new();
    let mut room = limits.drop_bytes as u64;
    for member in tar.entries().map_err(damaged)? {
        let mut member = member.map_err(damaged)?;
        if entries.len() == limits.drop_files {
            return Err(Finding::limit("drop_files", limits.drop_files));
        }
        room = room
            .checked_sub(member.size())
            .ok_or_else(|| Finding::limit("drop_bytes", limits.drop_bytes))?;
        let node = match member.header().entry_type() {
            EntryType::Symlink => {
                Node::Link { target: member.link_name_bytes().unwrap_or_default().into_owned() }
            }
            EntryType::Regular => {
                let executable = member.header().mode().map_err(damaged)? & 0o111 != 0;
                let mut bytes = Vec::new();
                member.read_to_end(&mut bytes).map_err(damaged)?;
                Node::File { bytes, executable }
            }
            _ => Node::Special,
        };
        entries.push(Entry { path: member.path_bytes().into_owned(), node });
    }
    Ok(Snapshot { entries, ..packed })
}

fn damaged(cause: io::Error) -> Finding {
    Finding::new(rule!("package.damaged")).because(cause)
}
