//! Git LFS pointers: three lines that stand where a clone puts the real file.

use super::package::Package;
use super::reporter::Reporter;
use crate::skill::{Digest, Finding};
use crate::worker::document::Content;

/// Git LFS looks at a quarter of this.
const READ_BYTES: usize = 4096;
/// It still reads the pointers that it wrote under its earlier names.
const WRITERS: [&str; 3] = ["git-lfs", "hawser", "git-media"];

/// Blank lines, extensions and whatever follows do not stop a file from being one.
pub fn is_pointer(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(READ_BYTES)]);
    let lines = head.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with("ext-"));
    let mut value_of = |key: &str| lines.next().and_then(|line| line.strip_prefix(key));
    value_of("version ").is_some_and(|url| WRITERS.iter().any(|writer| url.contains(writer)))
        && value_of("oid ").is_some()
        && value_of("size ").is_some()
}

/// What a commit holds in the place of `bytes`.
pub fn pointer_to(bytes: &[u8]) -> String {
    let digest = Digest::of(bytes);
    let size = bytes.len();
    format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {size}\n")
}

pub fn finding(path: &str) -> Finding {
    Finding::new(rule!("package.lfs-pointer")).in_file(path)
}

pub fn report(package: &Package, reporter: &mut Reporter) {
    for document in &package.documents {
        let bytes = match &document.content {
            Content::Text { text, .. } => text.as_bytes(),
            Content::Binary { bytes, .. } => bytes,
        };
        if is_pointer(bytes) {
            reporter.finding(finding(&document.path));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_known_however_it_is_spaced() {
        let pointer = pointer_to(b"data");
        for text in [
            pointer.clone(),
            pointer.replace('\n', "\r\n\r\n"),
            pointer.replace("git-lfs", "hawser"),
            pointer.replace("oid", "ext-0-pack sha256:00\noid"),
            format!("\n \u{a0}{pointer}{}More text.", " ".repeat(2000)),
        ] {
            assert!(is_pointer(text.as_bytes()), "{text}");
        }
        for text in ["", "version 2\noid 1\nsize 3\n", &format!("A pointer reads:\n\n{pointer}")] {
            assert!(!is_pointer(text.as_bytes()), "{text}");
        }
    }
}
