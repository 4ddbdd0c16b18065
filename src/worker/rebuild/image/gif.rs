//! GIF, frame by frame, with its palettes and timing.

use std::hash::{Hash, Hasher};

use anyhow::{Result, bail, ensure};
use gif::{DecodeOptions, Encoder, Frame, MemoryLimit, Repeat};

use super::pixels::{Budget, blank_unused, encode_checked};
use super::{Removed, report, take, take_array};
use crate::skill::Carrier;

const EXTENSION: u8 = 0x21;
const IMAGE: u8 = 0x2c;
const TRAILER: u8 = 0x3b;
const FRAME_CONTROL: u8 = 0xf9;
const BACKGROUND_OFFSET: usize = 11;

struct Picture {
    size: (u16, u16),
    palette: Vec<u8>,
    background: u8,
    repeat: Repeat,
    frames: Vec<Frame<'static>>,
}

impl Hash for Picture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let repeats = if let Repeat::Finite(count) = self.repeat { Some(count) } else { None };
        (self.size, &self.palette, self.background, repeats).hash(state);
        for frame in &self.frames {
            (frame.left, frame.top, frame.width, frame.height, frame.delay).hash(state);
            (frame.dispose as u8, frame.transparent, &frame.palette, &frame.buffer).hash(state);
        }
    }
}

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    // Viewers forgive a missing trailer.
    let whole = [&bytes[..survey(bytes, removed)?], &[TRAILER]].concat();
    encode_checked(decode(&whole)?, encode, decode)
}

/// Checks the size of every frame and reports what is not one. Returns where the blocks end.
fn survey(bytes: &[u8], removed: Removed) -> Result<usize> {
    let mut rest = bytes;
    let mut budget = Budget::default();
    let mut admit = |fields: &[u8], pixel_bytes| {
        let number = |at: usize| u16::from_le_bytes([fields[at], fields[at + 1]]).into();
        budget.admit(number(0), number(2), pixel_bytes)
    };
    let palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let screen = take_array::<13>(&mut rest)?;
    admit(&screen[6..], 0)?;
    take(&mut rest, palette_bytes(screen[10]))?;
    loop {
        let end = bytes.len() - rest.len();
        match rest.split_off_first() {
            None | Some(&TRAILER) => {
                report(removed, Carrier::TrailingBytes, rest);
                return Ok(end);
            }
            Some(&IMAGE) => {
                let descriptor = take_array::<9>(&mut rest)?;
                admit(&descriptor[4..], 1)?;
                take(&mut rest, palette_bytes(descriptor[8]) + 1)?;
                sub_blocks(&mut rest)?;
            }
            Some(&EXTENSION) => {
                let [label] = take_array(&mut rest)?;
                let data = sub_blocks(&mut rest)?;
                let loops = data.len() == 14 && data.starts_with(b"NETSCAPE2.0\x01");
                if label != FRAME_CONTROL && !loops {
                    report(removed, Carrier::ImageMetadata, &data);
                }
            }
            Some(_) => bail!("it has an unknown block"),
        }
    }
}

fn sub_blocks(rest: &mut &[u8]) -> Result<Vec<u8>> {
    let mut data = vec![];
    while let [length @ 1..=255] = take_array(rest)? {
        data.extend(take(rest, length.into())?);
    }
    Ok(data)
}

fn decode(bytes: &[u8]) -> Result<Picture> {
    let mut options = DecodeOptions::new();
    // `survey` has bounded every frame.
    options.set_memory_limit(MemoryLimit::Unlimited);
    let mut decoder = options.read_info(bytes)?;
    // The encoder always writes a global palette, of two entries at least.
    let mut palette = decoder.global_palette().unwrap_or(&[0; 6]).to_vec();
    let background = u8::try_from(decoder.bg_color().unwrap_or(0))?;
    let mut used = [false; 256];
    used[usize::from(background)] = true;

    let mut frames = vec![];
    while let Some(frame) = decoder.read_next_frame()? {
        let mut frame = Frame { interlaced: false, ..frame.clone() };
        let mut used_here = [false; 256];
        let marks = if frame.palette.is_some() { &mut used_here } else { &mut used };
        frame.buffer.iter().for_each(|&index| marks[usize::from(index)] = true);
        if let Some(local) = &mut frame.palette {
            blank_unused(local, 3, &used_here);
        }
        frames.push(frame);
    }
    ensure!(!frames.is_empty(), "it has no frame");
    blank_unused(&mut palette, 3, &used);
    let size = (decoder.width(), decoder.height());
    Ok(Picture { size, palette, background, repeat: decoder.repeat(), frames })
}

fn encode(picture: &Picture) -> Result<Vec<u8>> {
    let mut encoder = Encoder::new(vec![], picture.size.0, picture.size.1, &picture.palette)?;
    encoder.set_repeat(picture.repeat)?;
    picture.frames.iter().try_for_each(|frame| encoder.write_frame(frame))?;
    let mut output = encoder.into_inner()?;
    output[BACKGROUND_OFFSET] = picture.background;
    Ok(output)
}

#[cfg(test)]
mod tests {
    use gif::{AnyExtension, DisposalMethod};

    use super::super::testing::{cleaned, refusal};
    use super::*;
    use crate::worker::document::Binary::Gif;

    #[test]
    fn an_animation_keeps_its_timing_and_loses_its_extensions() {
        let mut encoder = Encoder::new(vec![], 2, 1, b"abcdefMARK..").unwrap();
        encoder.set_repeat(Repeat::Finite(3)).unwrap();
        for (label, delay) in [(0xfe, 10), (0xff, 20), (0x01, 30)] {
            encoder.write_raw_extension(AnyExtension(label), &[b"MARK-------"]).unwrap();
            let frame = Frame::from_indexed_pixels(2, 1, [0, 1], Some(1));
            encoder
                .write_frame(&Frame { delay, dispose: DisposalMethod::Previous, ..frame })
                .unwrap();
        }
        let (output, log) = cleaned(Gif, &encoder.into_inner().unwrap());
        assert_eq!(log.matches("MARK").count(), 3);
        let picture = decode(&output).unwrap();
        assert_eq!(picture.repeat, Repeat::Finite(3));
        assert_eq!(
            picture.frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(),
            [10, 20, 30]
        );
        assert_eq!(picture.frames[2].dispose, DisposalMethod::Previous);
    }

    #[test]
    fn many_large_frames_are_refused_by_their_headers() {
        let frame = b"\x2c\0\0\0\0\0\x10\0\x10\0\x02\0";
        let bytes = [b"GIF89a\0\x10\0\x10\0\0\0".as_slice(), &frame.repeat(20)].concat();
        assert!(refusal(Gif, &bytes).contains("its frames take over"));
    }
}
