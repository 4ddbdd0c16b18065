//! Icons. Every size is kept, each as a PNG.

use anyhow::{Context, Result, ensure};
use image::ImageFormat;

use super::pixels::{Still, encode_checked};
use super::{Removed, png, report, take_array};
use crate::skill::Carrier;

const HEADER: &[u8] = b"\0\0\x01\0";
const MAX_SIZES: u16 = 64;

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    let mut rest = bytes;
    let [_, _, _, _, count @ ..] = take_array::<6>(&mut rest)?;
    let sizes = u16::from_le_bytes(count);
    ensure!((1..=MAX_SIZES).contains(&sizes), "it has {sizes} sizes");

    let mut directory = [HEADER, &count].concat();
    let first_offset = directory.len() + 16 * usize::from(sizes);
    let mut pictures = vec![];
    let mut end = 0;
    let mut total = 0;
    for _ in 0..sizes {
        let shape = take_array::<8>(&mut rest)?;
        let length = u32::from_le_bytes(take_array(&mut rest)?) as usize;
        let offset = u32::from_le_bytes(take_array(&mut rest)?) as usize;
        let data = bytes.get(offset..offset + length).context("it is cut short")?;
        (end, total) = (end.max(offset + length), total + length);
        ensure!(total <= bytes.len(), "its pictures overlap");

        let picture = if data.starts_with(png::SIGNATURE) {
            png::rebuild(data, removed)?
        } else {
            bitmap_as_png(shape, data)?
        };
        // Width and height; then no palette, one plane and 32 bits a pixel.
        directory.extend([shape[0], shape[1], 0, 0, 1, 0, 32, 0]);
        directory.extend(u32::try_from(picture.len())?.to_le_bytes());
        directory.extend(u32::try_from(first_offset + pictures.len())?.to_le_bytes());
        pictures.extend(picture);
    }
    report(removed, Carrier::TrailingBytes, &bytes[end..]);
    Ok([directory, pictures].concat())
}

fn bitmap_as_png(shape: [u8; 8], data: &[u8]) -> Result<Vec<u8>> {
    // The decoder reads only an icon's largest size, so each is given to it as an icon of its own.
    let length = u32::try_from(data.len())?.to_le_bytes();
    let alone = [HEADER, &[1, 0], &shape, &length, &22_u32.to_le_bytes(), data].concat();
    encode_checked(
        Still::decode(&alone, ImageFormat::Ico)?,
        |picture| png::rebuild(&picture.encode(ImageFormat::Png)?, &mut |_, _| {}),
        |bytes| Still::decode(bytes, ImageFormat::Png),
    )
}

#[cfg(test)]
mod tests {
    use super::super::testing::{cleaned, sample};
    use super::*;
    use crate::worker::document::Binary;

    #[test]
    fn every_size_stays_and_the_space_between_them_goes() {
        let large = &sample(ImageFormat::Ico)[22..];
        // One pixel and its mask, under a header that counts the rows of both.
        let header = [40_u32, 1, 2, 0x20_0001, 0, 0, 0, 0, 0, 0].map(u32::to_le_bytes).concat();
        let small = [header.as_slice(), &[1, 2, 3, 255, 0, 0, 0, 0]].concat();
        let entry = |width, height, length: usize, offset: u32| {
            let place = [u32::try_from(length).unwrap(), offset].map(u32::to_le_bytes).concat();
            [&[width, height, 0, 0, 1, 0, 32, 0], place.as_slice()].concat()
        };
        let directory = [entry(1, 1, small.len(), 38), entry(19, 17, large.len(), 90)].concat();
        let icon = [HEADER, &[2, 0], &directory, &small, b"MARK", large].concat();

        let (output, _) = cleaned(Binary::Icon, &icon);
        assert_eq!(output[4], 2);
        assert_eq!(Still::decode(&output[38..], ImageFormat::Png).unwrap().samples, [3, 2, 1, 255]);
    }
}
