//! PNG and APNG, in the colour type and depth that they came in.

use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use png::{BitDepth, BlendOp, ColorType, Decoder, DisposeOp, Encoder, Filter, FrameControl};

use super::pixels::{Budget, blank_unused, encode_checked};
use super::{Removed, exif, report, take, take_array};
use crate::skill::Carrier;

pub const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";

/// Chunks of a few numbers that say how to show the pixels, with their lengths.
const DISPLAY: [(&[u8; 4], usize); 5] =
    [(b"gAMA", 4), (b"cHRM", 32), (b"sRGB", 1), (b"cICP", 4), (b"pHYs", 9)];

type Chunk<'a> = ([u8; 4], &'a [u8]);

#[derive(Hash)]
struct Picture {
    size: (u32, u32),
    colour: u8,
    depth: u8,
    palette: Vec<u8>,
    transparency: Vec<u8>,
    /// How often an animation plays.
    plays: Option<u32>,
    frames: Vec<Frame>,
}

#[derive(Hash)]
struct Frame {
    /// `None` for a still picture, and for the one that stands in for an animation.
    control: Option<Control>,
    samples: Vec<u8>,
}

#[derive(Hash)]
struct Control {
    size: (u32, u32),
    position: (u32, u32),
    delay: (u16, u16),
    dispose: u8,
    blend: u8,
}

impl From<FrameControl> for Control {
    fn from(control: FrameControl) -> Self {
        Self {
            size: (control.width, control.height),
            position: (control.x_offset, control.y_offset),
            delay: (control.delay_num, control.delay_den),
            dispose: control.dispose_op as u8,
            blend: control.blend_op as u8,
        }
    }
}

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    let picture = decode(bytes)?;
    let (chunks, trailing) = chunks(bytes)?;
    let mut kept: Vec<([u8; 4], Vec<u8>)> = vec![];
    for (name, data) in chunks {
        let keep = match &name {
            b"IHDR" | b"IDAT" | b"tRNS" | b"acTL" | b"fcTL" | b"fdAT" => continue,
            b"PLTE" if !picture.palette.is_empty() => continue,
            b"IEND" if data.is_empty() => continue,
            _ if kept.iter().any(|(earlier, _)| *earlier == name) => None,
            b"eXIf" => exif::orientation_only(data),
            _ => DISPLAY.contains(&(&name, data.len())).then(|| data.to_vec()),
        };
        if keep.as_deref() != Some(data) {
            report(removed, Carrier::ImageMetadata, &[&name, b" ".as_slice(), data].concat());
        }
        kept.extend(keep.map(|data| (name, data)));
    }
    report(removed, Carrier::TrailingBytes, trailing);
    encode_checked(picture, |picture| encode(picture, &kept), decode)
}

/// The chunks up to `IEND`, and the bytes after it.
fn chunks(mut rest: &[u8]) -> Result<(Vec<Chunk<'_>>, &[u8])> {
    take(&mut rest, SIGNATURE.len())?;
    let mut chunks = vec![];
    loop {
        let length = u32::from_be_bytes(take_array(&mut rest)?) as usize;
        let name = take_array(&mut rest)?;
        chunks.push((name, take(&mut rest, length)?));
        take(&mut rest, 4)?;
        if &name == b"IEND" {
            return Ok((chunks, rest));
        }
    }
}

fn decode(bytes: &[u8]) -> Result<Picture> {
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut budget = Budget::default();
    let header = decoder.read_header_info()?;
    let size = header.size();
    let pixel_bytes = header.bytes_per_pixel();
    budget.admit(size.0, size.1, pixel_bytes)?;

    let mut reader = decoder.read_info()?;
    let info = reader.info().clone();
    let stand_in = u32::from(info.frame_control.is_none());
    let count = info.animation_control.map_or(1, |all| all.num_frames.saturating_add(stand_in));
    let mut frames = vec![];
    for index in 0..count {
        let mut control = info.frame_control;
        if index > 0 {
            let next = *reader.next_frame_info()?;
            budget.admit(next.width, next.height, pixel_bytes)?;
            control = Some(next);
        }
        let mut samples = vec![0; reader.output_buffer_size().context("it is too large")?];
        let length = reader.next_frame(&mut samples)?.buffer_size();
        samples.truncate(length);
        samples.shrink_to_fit();
        let control = control.filter(|_| info.animation_control.is_some()).map(Control::from);
        frames.push(Frame { control, samples });
    }

    // The decoder shortens a transparent colour, so that is read from the chunk itself.
    let chunk = chunks(bytes)?.0.into_iter().find(|(name, _)| name == b"tRNS");
    let mut transparency = chunk.filter(|_| info.trns.is_some()).unwrap_or_default().1.to_vec();
    let mut palette = vec![];
    if info.color_type == ColorType::Indexed {
        palette = info.palette.context("it has no palette")?.into_owned();
        ensure!(palette.len() % 3 == 0 && palette.len() <= 768, "its palette is malformed");
        transparency.truncate(palette.len() / 3);
        let used = used_indices(&frames, info.bit_depth as u8);
        blank_unused(&mut palette, 3, &used);
        blank_unused(&mut transparency, 1, &used);
    } else {
        transparency.truncate(2 * info.color_type.samples());
    }
    let plays = info.animation_control.map(|all| all.num_plays);
    let colour = info.color_type as u8;
    let depth = info.bit_depth as u8;
    Ok(Picture { size, colour, depth, palette, transparency, plays, frames })
}

fn used_indices(frames: &[Frame], depth: u8) -> [bool; 256] {
    let mut bytes = [false; 256];
    frames
        .iter()
        .flat_map(|frame| &frame.samples)
        .for_each(|&byte| bytes[usize::from(byte)] = true);
    let mut used = [false; 256];
    for byte in (0..256).filter(|&byte| bytes[byte]) {
        for shift in (0..8).step_by(depth.into()) {
            used[(byte >> shift) & ((1 << depth) - 1)] = true;
        }
    }
    used
}

fn encode(picture: &Picture, display: &[([u8; 4], Vec<u8>)]) -> Result<Vec<u8>> {
    let mut output = vec![];
    let mut encoder = Encoder::new(&mut output, picture.size.0, picture.size.1);
    encoder.set_color(ColorType::from_u8(picture.colour).context("unknown colour type")?);
    encoder.set_depth(BitDepth::from_u8(picture.depth).context("unknown depth")?);
    if let Some(plays) = picture.plays {
        let count = picture.frames.iter().filter(|frame| frame.control.is_some()).count();
        encoder.set_animated(count.try_into()?, plays)?;
        encoder.set_sep_def_img(count < picture.frames.len())?;
    }
    if !picture.palette.is_empty() {
        // Differences between palette indices compress worse than the indices do.
        encoder.set_filter(Filter::NoFilter);
        encoder.set_palette(&picture.palette);
    }
    if !picture.transparency.is_empty() {
        encoder.set_trns(&picture.transparency);
    }
    let mut writer = encoder.write_header()?;
    for Frame { control, samples } in &picture.frames {
        if let Some(Control { size, position, delay, dispose, blend }) = control {
            writer.reset_frame_position()?;
            writer.set_frame_dimension(size.0, size.1)?;
            writer.set_frame_position(position.0, position.1)?;
            writer.set_frame_delay(delay.0, delay.1)?;
            writer.set_dispose_op(DisposeOp::from_u8(*dispose).context("unknown disposal")?)?;
            writer.set_blend_op(BlendOp::from_u8(*blend).context("unknown blending")?)?;
        }
        writer.write_image_data(samples)?;
    }
    writer.finish()?;
    insert_after_header(&mut output, display)?;
    Ok(output)
}

/// Colour chunks must come before the palette, where the encoder takes none of ours.
fn insert_after_header(png: &mut Vec<u8>, chunks: &[([u8; 4], Vec<u8>)]) -> Result<()> {
    const HEADER_END: usize = 33;
    let mut bytes = vec![];
    for (name, data) in chunks {
        let mut crc = flate2::Crc::new();
        crc.update(name);
        crc.update(data);
        let length = u32::try_from(data.len())?.to_be_bytes();
        bytes.extend([&length, name, data.as_slice(), &crc.sum().to_be_bytes()].concat());
    }
    png.splice(HEADER_END..HEADER_END, bytes);
    Ok(())
}

#[cfg(test)]
mod tests {
    use image::ImageFormat;

    use super::super::testing::{cleaned, refusal, sample};
    use super::*;
    use crate::worker::document::Binary::Png;

    #[test]
    fn only_chunks_that_affect_the_picture_stay() {
        let mut bytes = sample(ImageFormat::Png);
        let carriers = [b"tEXt", b"zTXt", b"iTXt", b"iCCP", b"eXIf", b"PLTE", b"pHYs", b"prVt"];
        let mut planted = carriers.map(|name| (*name, b"k\0MARK".to_vec())).to_vec();
        planted.push((*b"gAMA", vec![0, 0, 177, 143]));
        insert_after_header(&mut bytes, &planted).unwrap();

        let (output, log) = cleaned(Png, &bytes);
        assert_eq!(log.matches("MARK").count(), carriers.len());
        let names: Vec<_> = chunks(&output).unwrap().0.into_iter().map(|(name, _)| name).collect();
        assert_eq!(names.concat(), b"IHDRgAMAIDATIEND");
    }

    #[test]
    fn a_palette_stays_one_without_its_unused_entries() {
        let mut bytes = vec![];
        let mut encoder = Encoder::new(&mut bytes, 4, 1);
        encoder.set_color(ColorType::Indexed);
        encoder.set_depth(BitDepth::Two);
        encoder.set_palette(b"abcMARK..xyz".as_slice());
        encoder.set_trns([7].as_slice());
        encoder.write_header().unwrap().write_image_data(&[0b0011_0011]).unwrap();
        let picture = decode(&cleaned(Png, &bytes).0).unwrap();
        assert_eq!((picture.depth, picture.palette), (2, b"abc\0\0\0\0\0\0xyz".to_vec()));
    }

    #[test]
    fn an_animation_keeps_its_frames_and_timing() {
        for stand_in in [false, true] {
            let mut bytes = vec![];
            let mut encoder = Encoder::new(&mut bytes, 2, 2);
            encoder.set_animated(2 - u32::from(stand_in), 5).unwrap();
            encoder.set_sep_def_img(stand_in).unwrap();
            let mut writer = encoder.write_header().unwrap();
            writer.write_image_data(&[1, 2, 3, 4]).unwrap();
            writer.set_frame_dimension(1, 1).unwrap();
            writer.set_frame_position(1, 1).unwrap();
            writer.set_frame_delay(3, 7).unwrap();
            writer.write_image_data(&[9]).unwrap();
            writer.finish().unwrap();

            let picture = decode(&cleaned(Png, &bytes).0).unwrap();
            let last = &picture.frames[1];
            let control = last.control.as_ref().unwrap();
            assert_eq!((picture.plays, control.position, control.delay), (Some(5), (1, 1), (3, 7)));
            assert_eq!(last.samples, [9]);
        }
    }

    #[test]
    fn a_pixel_bomb_is_refused_by_its_header() {
        let mut bytes = vec![];
        drop(Encoder::new(&mut bytes, 50_000, 50_000).write_header().unwrap());
        assert!(refusal(Png, &bytes).contains("50000 by 50000"));
    }
}
