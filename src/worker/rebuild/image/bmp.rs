//! BMP, written again uncompressed with 24 or 32 bits a pixel.

use anyhow::Result;
use image::ImageFormat::Bmp;

use super::pixels::{Still, encode_checked};
use super::{Removed, report, take_array};
use crate::skill::Carrier;

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    let decode = |bytes: &[u8]| Still::decode(bytes, Bmp);
    let output = encode_checked(decode(bytes)?, |picture| picture.encode(Bmp), decode)?;
    let [_, _, length @ ..] = take_array::<6>(&mut &*bytes)?;
    // Some writers leave the length at zero.
    if let length @ 1.. = u32::from_le_bytes(length) as usize {
        report(removed, Carrier::TrailingBytes, bytes.get(length..).unwrap_or_default());
    }
    Ok(output)
}

#[cfg(test)]
mod tests {
    use super::super::testing::{cleaned, refusal, sample};
    use super::Bmp;
    use crate::worker::document::Binary;

    #[test]
    fn reserved_fields_and_the_gap_before_the_pixels_go() {
        let mut bytes = sample(Bmp);
        bytes[6..10].copy_from_slice(b"MARK");
        bytes.splice(54..54, *b"MARK");
        bytes[10] += 4;
        assert_eq!(cleaned(Binary::Bmp, &bytes).0, sample(Bmp));
    }

    #[test]
    fn a_pixel_bomb_is_refused_by_its_header() {
        let mut bytes = sample(Bmp);
        (bytes[19], bytes[23]) = (0x20, 0x20);
        assert!(refusal(Binary::Bmp, &bytes).contains("pixels"));
    }
}
