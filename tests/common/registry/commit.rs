//! What GitHub answers about one commit of `ann/kit`, made up from a list of files.

use std::collections::BTreeSet;
use std::io::{Cursor, Write};

use serde_json::{Value, json};
use sha1::{Digest, Sha1};
use zip::write::SimpleFileOptions;

use super::{Registry, Reply};

pub const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
pub const REPOSITORY: &str = "/repos/ann/kit";

pub fn blob_id(text: &str) -> String {
    hex::encode(Sha1::digest(format!("blob {}\0{text}", text.len())))
}

/// The path, the content and Git's mode. `a -> b` is a link, and `*.sh` runs.
fn read<'a>(&(path, text): &(&'a str, &'a str)) -> (&'a str, &'a str, u32) {
    match path.split_once(" -> ") {
        Some((link, target)) => (link, target, 0o120_000),
        None => (path, text, if path.ends_with(".sh") { 0o100_755 } else { 0o100_644 }),
    }
}

impl Registry {
    /// `reference` is at `COMMIT`, whose archive has all of `files`.
    pub fn commit(&self, reference: &str, files: &[(&str, &str)]) {
        self.commit_as(COMMIT, reference, files);
        self.archive(files);
    }

    /// The same for any commit. Earlier ones are still served.
    pub fn commit_as(&self, commit: &str, reference: &str, files: &[(&str, &str)]) {
        self.serve(&format!("{REPOSITORY}/commits/{reference}"), [Reply::ok(commit)]);
        let mut tree = Vec::<Value>::new();
        let mut folders = BTreeSet::new();
        for (path, text, mode) in files.iter().map(read) {
            let id = blob_id(text);
            let mode = format!("{mode:o}");
            self.serve(&format!("{REPOSITORY}/git/blobs/{id}"), [Reply::ok(text)]);
            tree.push(json!({"path": path, "mode": mode, "sha": id, "size": text.len()}));
            folders.extend(path.match_indices('/').map(|(at, _)| &path[..at]));
        }
        let folder = |path| json!({"path": path, "mode": "040000", "sha": blob_id(path)});
        tree.extend(folders.into_iter().map(folder));
        let list = json!({"tree": tree, "truncated": false}).to_string();
        self.serve(&format!("{REPOSITORY}/git/trees/{commit}"), [Reply::ok(list)]);
        self.serve(&format!("{REPOSITORY}/zipball/{commit}"), [Reply::ok(zipball(files))]);
    }

    pub fn archive(&self, files: &[(&str, &str)]) {
        self.serve(&format!("{REPOSITORY}/zipball/{COMMIT}"), [Reply::redirect("/zip")]);
        self.serve("/zip", [Reply::ok(zipball(files))]);
    }
}

fn zipball(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default();
    zip.add_directory("ann-kit-0123456", options).unwrap();
    for (path, text, mode) in files.iter().map(read) {
        let name = format!("ann-kit-0123456/{path}");
        if mode == 0o120_000 {
            zip.add_symlink(name, text, options).unwrap();
        } else {
            zip.start_file(name, options.unix_permissions(mode)).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}
