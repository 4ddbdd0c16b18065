//! Reading text as people save it.

use encoding_rs::WINDOWS_1252;

use crate::skill::saved_text::{UTF8_MARK, line_ends, utf16};

/// The text in `bytes` with no byte-order mark and `\n` line ends, or `None` for binary data.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = if let Some((encoding, body)) = utf16(bytes) {
        encoding.decode_without_bom_handling_and_without_replacement(body)?.into_owned()
    } else if bytes.contains(&0) {
        return None;
    } else {
        let body = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
        str::from_utf8(body).map(str::to_owned).ok().or_else(|| legacy(body))?
    };
    (!text.contains('\0')).then(|| line_ends(text))
}

/// Text that is not UTF-8. Random bytes are about one tenth control characters; text is not.
fn legacy(bytes: &[u8]) -> Option<String> {
    let controls = bytes.iter().filter(|b| b.is_ascii_control() && !b.is_ascii_whitespace());
    if controls.count() * 100 > bytes.len() {
        return None;
    }
    let western = |bytes| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    let (wide, stray) = bytes.utf8_chunks().fold((0, 0), |(wide, stray), chunk| {
        let valid = chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        (wide + valid, stray + chunk.invalid().len())
    });
    if wide >= stray {
        // UTF-8 with a few bytes pasted in from elsewhere.
        let parts = bytes.utf8_chunks().flat_map(|c| [c.valid().into(), western(c.invalid())]);
        return Some(parts.collect());
    }
    // Accents come alone or in pairs; longer runs of high bytes are words of another script.
    if bytes.windows(6).any(|run| run.iter().all(|byte| !byte.is_ascii())) {
        let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let guess = detector.guess(None, chardetng::Utf8Detection::Deny);
        return guess.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into);
    }
    Some(western(bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "# Café “Zoë”\ncosts 5 €\n";

    #[test]
    fn every_ordinary_save_reads_the_same() {
        let wide =
            |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
        let saves: [Vec<u8>; 8] = [
            TEXT.replace('\n', "\r\r\r\r\n").into(),
            TEXT.replace('\n', "\r\n").into(),
            TEXT.replace('\n', "\r").into(),
            format!("\u{feff}{TEXT}").into(),
            wide(&format!("\u{feff}{TEXT}"), u16::to_le_bytes),
            wide(&format!("\u{feff}{TEXT}"), u16::to_be_bytes),
            wide(TEXT, u16::to_le_bytes),
            WINDOWS_1252.encode(TEXT).0.into(),
        ];
        for bytes in saves {
            assert_eq!(decode(&bytes).as_deref(), Some(TEXT), "{bytes:?}");
        }
    }

    #[test]
    fn other_legacy_saves_are_not_misread_as_western() {
        let chinese = "请把会议记录整理成三部分：结论、待办事项和负责人。\n";
        assert_eq!(decode(&encoding_rs::GBK.encode(chinese).0).as_deref(), Some(chinese));
        assert_eq!(decode(b"\xe4\xb8\xad it\x92s").as_deref(), Some("中 it’s"));
    }

    #[test]
    fn binary_data_is_not_text() {
        assert_eq!(decode(b"abc\0def"), None);
        assert_eq!(decode(&(1..=255).collect::<Vec<u8>>()), None);
    }
}
