//! WebP. Each frame is encoded again without loss, in the place and for the time that it had.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::{ColorType, ImageFormat};
use image_webp::WebPDecoder;

use super::pixels::{Budget, Still, encode_checked};
use super::{Removed, exif, report, take, take_array};
use crate::skill::Carrier;

const FILE_HEADER_BYTES: usize = 12;
const ANIMATED: u8 = 0x02;
const HAS_EXIF: u8 = 0x08;
const HAS_ALPHA: u8 = 0x10;

type Chunk<'a> = ([u8; 4], &'a [u8]);

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    let mut budget = Budget::default();
    let header = WebPDecoder::new(Cursor::new(bytes))?;
    let size = header.dimensions();
    budget.admit(size.0, size.1, 0)?;

    let mut rest = bytes;
    let [_, _, _, _, length @ ..] = take_array::<8>(&mut rest)?;
    let mut body = take(&mut rest, u32::from_le_bytes(length) as usize)?;
    take(&mut body, 4)?;
    report(removed, Carrier::TrailingBytes, rest);

    let mut settings = None;
    let mut frames = vec![];
    let mut still = vec![];
    let mut orientation = None;
    for (name, mut data) in chunks(body)? {
        match &name {
            b"VP8X" => {}
            b"ANIM" if header.is_animated() && settings.is_none() => {
                settings = Some(chunk(b"ANIM", take(&mut data, 6)?)?);
                report(removed, Carrier::ImageMetadata, data);
            }
            b"ANMF" if header.is_animated() => {
                // Position, size and duration, then two bits for blending and disposal.
                let mut placement = take_array::<16>(&mut data)?;
                placement[15] &= 0b11;
                let (picture, size) = frame(&chunks(data)?, &mut budget, removed)?;
                ensure!(placement[6..12] == size_fields(size), "a frame is not of its stated size");
                frames.extend(chunk(b"ANMF", &[&placement, picture.as_slice()].concat())?);
            }
            b"ALPH" | b"VP8 " | b"VP8L" if !header.is_animated() => still.push((name, data)),
            b"EXIF" if orientation.is_none() => {
                orientation = exif::orientation_only(data);
                if orientation.as_deref() != Some(data) {
                    report(removed, Carrier::ImageMetadata, data);
                }
            }
            _ => report(removed, Carrier::ImageMetadata, data),
        }
    }

    let mut flags = if header.has_alpha() { HAS_ALPHA } else { 0 };
    let mut body = if header.is_animated() {
        flags |= ANIMATED;
        [settings.context("its animation has no settings")?, frames].concat()
    } else {
        let (picture, actual) = frame(&still, &mut budget, removed)?;
        ensure!(actual == size, "it is not of its stated size");
        picture
    };
    if let Some(orientation) = orientation {
        flags |= HAS_EXIF;
        body.extend(chunk(b"EXIF", &orientation)?);
    }
    if flags & (ANIMATED | HAS_EXIF) != 0 {
        body = [extended_header(flags, size)?, body].concat();
    }
    file(&body)
}

/// One frame as a lossless chunk, and its size.
fn frame(parts: &[Chunk], budget: &mut Budget, removed: Removed) -> Result<(Vec<u8>, (u32, u32))> {
    let mut alpha = None;
    let mut coded = None;
    for (name, data) in parts {
        match name {
            b"ALPH" if alpha.is_none() && coded.is_none() => alpha = Some(chunk(name, data)?),
            b"VP8 " | b"VP8L" if coded.is_none() => coded = Some(chunk(name, data)?),
            _ => report(removed, Carrier::ImageMetadata, data),
        }
    }
    let coded = coded.context("it has no pixels")?;
    let mut alone = file(&coded)?;
    let size = WebPDecoder::new(Cursor::new(&alone))?.dimensions();
    budget.admit(size.0, size.1, ColorType::Rgba8.bytes_per_pixel().into())?;
    if let Some(alpha) = alpha {
        alone = file(&[extended_header(HAS_ALPHA, size)?, alpha, coded].concat())?;
    }
    let decode = |bytes: &[u8]| Still::decode(bytes, ImageFormat::WebP);
    let mut output =
        encode_checked(decode(&alone)?, |still| still.encode(ImageFormat::WebP), decode)?;
    Ok((output.split_off(FILE_HEADER_BYTES), size))
}

fn chunks(mut rest: &[u8]) -> Result<Vec<Chunk<'_>>> {
    let mut chunks = vec![];
    while !rest.is_empty() {
        let name = take_array(&mut rest)?;
        let length = u32::from_le_bytes(take_array(&mut rest)?) as usize;
        chunks.push((name, take(&mut rest, length)?));
        rest = rest.get(length % 2..).unwrap_or_default();
    }
    Ok(chunks)
}

fn chunk(name: &[u8; 4], data: &[u8]) -> Result<Vec<u8>> {
    let length = u32::try_from(data.len())?.to_le_bytes();
    Ok([name, &length, data, &[0][..data.len() % 2]].concat())
}

fn file(chunks: &[u8]) -> Result<Vec<u8>> {
    chunk(b"RIFF", &[b"WEBP", chunks].concat())
}

fn extended_header(flags: u8, size: (u32, u32)) -> Result<Vec<u8>> {
    chunk(b"VP8X", &[&[flags, 0, 0, 0], size_fields(size).as_slice()].concat())
}

/// Width and height less one, in three bytes each.
fn size_fields((width, height): (u32, u32)) -> Vec<u8> {
    let [width, height] = [width, height].map(|side| side.saturating_sub(1).to_le_bytes());
    [&width[..3], &height[..3]].concat()
}

#[cfg(test)]
mod tests {
    use super::super::testing::{cleaned, refusal, sample};
    use super::*;
    use crate::worker::document::Binary::Webp;

    fn marked(names: &[&[u8; 4]]) -> Vec<u8> {
        names.iter().flat_map(|name| chunk(name, b"MARK.").unwrap()).collect()
    }

    #[test]
    fn metadata_chunks_go() {
        let plain = sample(ImageFormat::WebP);
        let header = extended_header(0x2c, (19, 17)).unwrap();
        let after = marked(&[b"EXIF", b"XMP ", b"note"]);
        let body = [header, marked(&[b"ICCP"]), plain[FILE_HEADER_BYTES..].into(), after].concat();
        assert_eq!(cleaned(Webp, &file(&body).unwrap()), (plain, "MARK.".repeat(4)));
    }

    #[test]
    fn an_animation_keeps_its_frames_and_timing() {
        let animation = |extra: &[u8]| {
            let picture = &sample(ImageFormat::WebP)[FILE_HEADER_BYTES..];
            let mut body = extended_header(ANIMATED, (19, 17)).unwrap();
            body.extend(chunk(b"ANIM", &[0, 0, 0, 0, 3, 0]).unwrap());
            for duration in [40, 90] {
                let size = size_fields((19, 17));
                let frame = [&[0; 6], size.as_slice(), &[duration, 0, 0, 2], picture, extra];
                body.extend(chunk(b"ANMF", &frame.concat()).unwrap());
            }
            file(&body).unwrap()
        };
        assert_eq!(cleaned(Webp, &animation(&marked(&[b"note"]))).0, animation(&[]));
    }

    #[test]
    fn a_pixel_bomb_is_refused_by_its_header() {
        let bomb = chunk(b"VP8L", b"\x2f\xfe\xbf\xff\x0f\0\0\0").unwrap();
        assert!(refusal(Webp, &file(&bomb).unwrap()).contains("pixels"));
    }
}
