//! macOS stores an accent apart from its letter, but an editor writes the two as one character.
//! Linux tells them apart, so a file takes the composed name that its links use.

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Mended;
use crate::skill::{Carrier, Entry, Node, Removal};
use crate::worker::document::encoding;

pub fn compose(entries: &mut [Entry], mended: &mut Mended) {
    let is_decomposed = |path: &[u8]| str::from_utf8(path).is_ok_and(|path| !is_nfc(path));
    if !entries.iter().any(|entry| is_decomposed(&entry.path)) {
        return;
    }
    let texts = entries.iter().filter_map(|entry| encoding::decode(entry.node.content()));
    let texts: String = texts.map(|it| it.text).filter(|text| !is_nfc(text)).collect();
    let compose = |path: &mut Vec<u8>| {
        let Ok(old) = String::from_utf8(path.clone()) else { return };
        // A name that is also written apart in the text works as it is.
        let part = |it: &str| {
            if is_nfc(it) || texts.contains(it) { it.into() } else { it.nfc().collect() }
        };
        *path = old.split('/').map(part).collect::<Vec<String>>().join("/").into();
    };
    for entry in entries {
        let old = entry.name();
        compose(&mut entry.path);
        if entry.name() != old {
            let change = "its accents are joined to their letters";
            mended.changes.push(Removal::new(&entry.name(), Carrier::FileName, change));
        }
        if let Node::Link { target } = &mut entry.node {
            compose(target);
        }
    }
}
