//! Raster images, written again with the same pixels and nothing else.

mod bmp;
mod exif;
mod gif;
mod icon;
mod jpeg;
mod pixels;
mod png;
mod webp;

use super::Removed;
use crate::skill::Carrier;
use crate::worker::document::Binary;

/// How much of a removed block is reported.
const EXCERPT_BYTES: usize = 4096;

/// The image written again, or `None` for a kind that is not rebuilt.
pub fn rebuild(kind: Binary, bytes: &[u8], removed: Removed) -> Result<Option<Vec<u8>>, String> {
    let rebuilt = match kind {
        _ if !is_rebuilt_as_a_picture(kind, bytes) => return Ok(None),
        Binary::Png => png::rebuild(bytes, removed),
        Binary::Jpeg => jpeg::rebuild(bytes, removed),
        Binary::Gif => gif::rebuild(bytes, removed),
        Binary::Webp => webp::rebuild(bytes, removed),
        Binary::Bmp => bmp::rebuild(bytes, removed),
        Binary::Icon => icon::rebuild(bytes, removed),
        _ => return Ok(None),
    };
    rebuilt.map(Some).map_err(|error| format!("the image cannot be rebuilt: {error}"))
}

/// A camera's photograph can be too large to decode within a worker's memory.
pub fn is_rebuilt_as_a_picture(kind: Binary, bytes: &[u8]) -> bool {
    match kind {
        Binary::Jpeg => !pixels::is_a_large_photograph(bytes),
        _ => matches!(kind, Binary::Png | Binary::Gif | Binary::Webp | Binary::Bmp | Binary::Icon),
    }
}

fn report(removed: Removed, carrier: Carrier, bytes: &[u8]) {
    if !bytes.is_empty() {
        removed(carrier, &String::from_utf8_lossy(&bytes[..bytes.len().min(EXCERPT_BYTES)]));
    }
}

/// Takes `length` bytes from the front of `rest`.
fn take<'a>(rest: &mut &'a [u8], length: usize) -> anyhow::Result<&'a [u8]> {
    rest.split_off(..length).ok_or_else(|| anyhow::anyhow!("it is cut short"))
}

fn take_array<const N: usize>(rest: &mut &[u8]) -> anyhow::Result<[u8; N]> {
    Ok(take(rest, N)?.try_into()?)
}

#[cfg(test)]
mod testing {
    use std::io::Cursor;

    use image::{DynamicImage, ImageFormat, RgbImage};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub fn sample(format: ImageFormat) -> Vec<u8> {
        let noise = (0..=u8::MAX).cycle().step_by(37).take(19 * 17 * 3).collect();
        let mut picture = DynamicImage::from(RgbImage::from_raw(19, 17, noise).unwrap());
        if format == ImageFormat::Ico {
            picture = picture.into_rgba8().into();
        }
        let mut bytes = Cursor::new(vec![]);
        picture.write_to(&mut bytes, format).unwrap();
        bytes.into_inner()
    }

    /// The output and the text of all that was removed. It must show the same pixels, hold no
    /// `MARK`, and come through a second rebuild unchanged.
    pub fn cleaned(kind: Binary, bytes: &[u8]) -> (Vec<u8>, String) {
        let mut log = String::new();
        let output = rebuild(kind, bytes, &mut |_, text| log.push_str(text)).unwrap().unwrap();
        assert!(!output.windows(4).any(|window| window == b"MARK"));
        let pixels = |bytes| image::load_from_memory(bytes).unwrap().into_rgba16();
        assert_eq!(pixels(bytes), pixels(&output));
        let again = rebuild(kind, &output, &mut |_, text| panic!("{text:?} was left behind"));
        assert_eq!(again, Ok(Some(output.clone())));
        (output, log)
    }

    pub fn refusal(kind: Binary, bytes: &[u8]) -> String {
        rebuild(kind, bytes, &mut |_, _| {}).unwrap_err()
    }

    const KINDS: [(Binary, ImageFormat); 6] = [
        (Binary::Png, ImageFormat::Png),
        (Binary::Jpeg, ImageFormat::Jpeg),
        (Binary::Gif, ImageFormat::Gif),
        (Binary::Webp, ImageFormat::WebP),
        (Binary::Bmp, ImageFormat::Bmp),
        (Binary::Icon, ImageFormat::Ico),
    ];

    #[test]
    fn trailing_bytes_go_and_half_an_image_is_refused() {
        for (kind, format) in KINDS {
            let bytes = sample(format);
            assert_eq!(cleaned(kind, &[&bytes, b"MARK".as_slice()].concat()).1, "MARK", "{kind:?}");
            refusal(kind, &bytes[..bytes.len() / 2]);
        }
        assert_eq!(rebuild(Binary::Pdf, b"%PDF-1.7", &mut |_, _| {}), Ok(None));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(600)
        })]
        #[test]
        fn a_damaged_image_is_refused_or_settles(index in 0..KINDS.len(), at in 0..200_usize, byte: u8) {
            let (kind, format) = KINDS[index];
            let mut bytes = sample(format);
            let at = at % bytes.len();
            bytes[at] = byte;
            if let Ok(Some(output)) = rebuild(kind, &bytes, &mut |_, _| {}) {
                let again = rebuild(kind, &output, &mut |_, _| {});
                prop_assert_eq!(again, Ok(Some(output)));
            }
        }
    }
}
