//! The printer settings that an office file keeps beside a sheet or a set of slides.

/// The public fields of a `DEVMODEW`, from its first version to its last.
const DEVMODE_BYTES: std::ops::RangeInclusive<usize> = 104..=220;
const MAX_TICKETS: usize = 4;

/// Whether `path` is where an office file keeps them.
pub fn is_place_of_settings(path: &str) -> bool {
    let name = path.rsplit_once("/printerSettings/printerSettings");
    let number = name.and_then(|(_, rest)| rest.strip_suffix(".bin"));
    number.is_some_and(|number| number.bytes().all(|byte| byte.is_ascii_digit()))
}

pub fn is_settings(bytes: &[u8]) -> bool {
    devmode(bytes).or_else(|| tickets(bytes)).is_some()
}

/// Windows: the printer's name, a version, and two sizes that make up the whole. The second is
/// of the driver's own data, which is not decoded.
fn devmode(bytes: &[u8]) -> Option<()> {
    let version = little(bytes, 64, 2)?;
    let public = little(bytes, 68, 2)?;
    (matches!(version, 0x320 | 0x400 | 0x401)
        && DEVMODE_BYTES.contains(&public)
        && public + little(bytes, 70, 2)? == bytes.len())
    .then_some(())
}

/// macOS: a count, and that many property lists, each after its kind and its length.
fn tickets(bytes: &[u8]) -> Option<()> {
    let count = little(bytes, 0, 4).filter(|count| (1..=MAX_TICKETS).contains(count))?;
    let mut rest = &bytes[4..];
    for _ in 0..count {
        let (list, after) = rest.get(8..)?.split_at_checked(little(rest, 4, 4)?)?;
        let list = str::from_utf8(list).ok()?.trim_end();
        let is_text = !list.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
        rest = (is_text && list.starts_with("<?xml") && list.ends_with("</plist>"))
            .then_some(after)?;
    }
    rest.is_empty().then_some(())
}

/// The little-endian number of `width` bytes at `at`.
fn little(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    let bytes = bytes.get(at..at + width)?.iter().rev();
    Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
}
