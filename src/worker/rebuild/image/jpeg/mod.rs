//! JPEG. Encoding it again would change its pixels, so the segments that code them are written
//! again without the others.

mod scan;

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use image::ImageFormat;

use self::scan::Frame;
use super::pixels::{Still, encode_checked};
use super::{Removed, exif, report, take, take_array};
use crate::skill::Carrier;

const BASELINE_FRAME: u8 = 0xc0;
const PROGRESSIVE_FRAME: u8 = 0xc2;
const HUFFMAN_TABLES: u8 = 0xc4;
const START: u8 = 0xd8;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;
const QUANTISATION_TABLES: u8 = 0xdb;
const RESTART_INTERVAL: u8 = 0xdd;
const JFIF: u8 = 0xe0;
const EXIF: u8 = 0xe1;
const ADOBE: u8 = 0xee;
const MAX_SEGMENTS: usize = 10_000;

struct Segment {
    marker: u8,
    data: Vec<u8>,
    /// What follows the header of a scan.
    coded: Vec<u8>,
    /// A table is not needed until a scan names it.
    needed: bool,
}

#[derive(Default)]
struct Segments {
    all: Vec<Segment>,
    /// The latest table of each kind and number.
    tables: HashMap<(u8, u8), usize>,
    frame: Option<Frame>,
    restart_interval: usize,
    settings: HashSet<u8>,
}

pub fn rebuild(bytes: &[u8], removed: Removed) -> Result<Vec<u8>> {
    let segments = read(bytes, removed)?;
    let decode = |bytes: &[u8]| Still::decode(bytes, ImageFormat::Jpeg);
    encode_checked(decode(bytes)?, |_| write(&segments), decode)
}

fn read(mut rest: &[u8], removed: Removed) -> Result<Vec<Segment>> {
    ensure!(take_array(&mut rest)? == [0xff, START], "it does not start as a JPEG does");
    let mut segments = Segments::default();
    loop {
        report(removed, Carrier::ImageMetadata, up_to_marker(&mut rest)?);
        let [_, marker] = take_array(&mut rest)?;
        if marker == END {
            break;
        }
        let length = usize::from(u16::from_be_bytes(take_array(&mut rest)?));
        let data = take(&mut rest, length.checked_sub(2).context("a segment has no length")?)?;
        match marker {
            HUFFMAN_TABLES | QUANTISATION_TABLES => segments.add_tables(marker, data)?,
            BASELINE_FRAME..=PROGRESSIVE_FRAME => segments.add_frame(marker, data)?,
            SCAN => segments.add_scan(data, up_to_marker(&mut rest)?, removed)?,
            RESTART_INTERVAL => {
                segments.restart_interval = u16::from_be_bytes(data.try_into()?).into();
                segments.add(marker, data);
            }
            _ => segments.add_setting(marker, data, removed),
        }
        ensure!(segments.all.len() <= MAX_SEGMENTS, "it has over {MAX_SEGMENTS} segments");
    }
    report(removed, Carrier::TrailingBytes, rest);
    let (needed, unused) = segments.all.into_iter().partition::<Vec<_>, _>(|each| each.needed);
    unused.iter().for_each(|table| report(removed, Carrier::ImageMetadata, &table.data));
    Ok(needed)
}

/// Escaped bytes, padding and restart markers do not end a scan.
fn up_to_marker<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8]> {
    let is_marker = |pair: &[u8]| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff);
    let length = rest.windows(2).position(is_marker).context("it is cut short")?;
    take(rest, length)
}

impl Segments {
    fn add(&mut self, marker: u8, data: &[u8]) {
        self.all.push(Segment { marker, data: data.to_vec(), coded: vec![], needed: true });
    }

    fn add_tables(&mut self, marker: u8, mut rest: &[u8]) -> Result<()> {
        while let Some(&id) = rest.first() {
            let (length, number) = if marker == QUANTISATION_TABLES {
                (if id < 0x10 { 65 } else { 129 }, id & 0x0f)
            } else {
                let counts = rest.iter().skip(1).take(16).map(|&count| usize::from(count));
                (17 + counts.sum::<usize>(), id)
            };
            self.tables.insert((marker, number), self.all.len());
            let data = take(&mut rest, length)?.to_vec();
            self.all.push(Segment { marker, data, coded: vec![], needed: false });
        }
        Ok(())
    }

    fn add_frame(&mut self, marker: u8, data: &[u8]) -> Result<()> {
        ensure!(self.frame.is_none(), "it has two frame headers");
        self.frame = Some(Frame::new(marker == PROGRESSIVE_FRAME, data)?);
        self.add(marker, data);
        Ok(())
    }

    fn add_scan(&mut self, data: &[u8], coded: &[u8], removed: Removed) -> Result<()> {
        let frame = self.frame.as_mut().context("it is neither baseline nor progressive")?;
        let mut use_table = |marker, number| {
            let table = &mut self.all[*self.tables.get(&(marker, number))?];
            table.needed = true;
            Some(table.data[1..].to_vec())
        };
        for number in frame.quantisers() {
            use_table(QUANTISATION_TABLES, number);
        }
        let huffman = |number| use_table(HUFFMAN_TABLES, number);
        let coded = frame.codes((data, coded), self.restart_interval, huffman, removed)?;
        self.all.push(Segment { marker: SCAN, data: data.to_vec(), coded, needed: true });
        Ok(())
    }

    /// Keeps the pixel density, the orientation and the colour transform, once each.
    fn add_setting(&mut self, marker: u8, data: &[u8], removed: Removed) {
        let kept = match marker {
            JFIF if data.starts_with(b"JFIF\0") => {
                data.get(..12).map(|head| [head, &[0, 0]].concat())
            }
            EXIF if data.starts_with(exif::PREFIX) => {
                exif::orientation_only(data).map(|block| [exif::PREFIX, &block].concat())
            }
            ADOBE if data.starts_with(b"Adobe") => data.get(..12).map(<[u8]>::to_vec),
            _ => None,
        };
        let kept = kept.filter(|_| self.settings.insert(marker));
        if kept.as_deref() != Some(data) {
            report(removed, Carrier::ImageMetadata, data);
        }
        if let Some(kept) = kept {
            self.add(marker, &kept);
        }
    }
}

fn write(segments: &[Segment]) -> Result<Vec<u8>> {
    let mut output = vec![0xff, START];
    for segment in segments {
        output.extend([0xff, segment.marker]);
        output.extend(u16::try_from(segment.data.len() + 2)?.to_be_bytes());
        output.extend(&segment.data);
        output.extend(&segment.coded);
    }
    output.extend([0xff, END]);
    Ok(output)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use image::ImageDecoder;
    use image::codecs::jpeg::JpegDecoder;
    use image::metadata::Orientation;

    use super::super::testing::{cleaned, refusal, sample};
    use super::*;
    use crate::worker::document::Binary::Jpeg;

    fn with_segment(marker: u8, data: &[u8]) -> Vec<u8> {
        let length = u16::try_from(data.len() + 2).unwrap().to_be_bytes();
        let mut bytes = sample(ImageFormat::Jpeg);
        bytes.splice(2..2, [&[0xff, marker], &length, data].concat());
        bytes
    }

    #[test]
    fn comments_application_data_thumbnails_and_unused_tables_go() {
        let table = [b"\0".as_slice(), &b"MARK".repeat(16)].concat();
        let carriers: [(u8, &[u8]); 6] = [
            (0xfe, b"MARK"),
            (EXIF, b"http://ns.example/xap\0MARK"),
            (0xe2, b"ICC_PROFILE\0\x01\x01MARK"),
            (JFIF, b"JFIF\0\x01\x01\0\0\x01\0\x01\x02\x01MARK.."),
            (ADOBE, b"Adobe\0\x64\0\0\0\0\x01MARK"),
            (QUANTISATION_TABLES, &table),
        ];
        for (marker, data) in carriers {
            assert!(cleaned(Jpeg, &with_segment(marker, data)).1.contains("MARK"), "{marker:x}");
        }
    }

    #[test]
    fn bytes_after_the_codes_of_a_scan_go() {
        // 24 by 8 pixels: progressive, subsampled, with restart markers. The encoder here makes none.
        let progressive = "\
            /9j/4AAQSkZJRgABAQAAAQABAAD/2wBDABsSFBcUERsXFhceHBsgKEIrKCUlKFE6PTBCYFVlZF9VXVtqeJmB\
            anGQc1tdhbWGkJ6jq62rZ4C8ybqmx5moq6T/2wBDARweHigjKE4rK06kbl1upKSkpKSkpKSkpKSkpKSkpKSk\
            pKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKSkpKT/wgARCAAIABgDASIAAhEBAxEB/8QAFgABAQEAAAAA\
            AAAAAAAAAAAAAAEF/8QAFAEBAAAAAAAAAAAAAAAAAAAAAP/dAAQAAv/aAAwDAQACEAMQAAABzwUH/8QAFRAB\
            AQAAAAAAAAAAAAAAAAAAACH/2gAIAQEAAQUCV//Qf//EABQRAQAAAAAAAAAAAAAAAAAAABD/2gAIAQMBAT8B\
            P//EABQRAQAAAAAAAAAAAAAAAAAAABD/2gAIAQIBAT8BP//EABUQAQEAAAAAAAAAAAAAAAAAAAAQ/9oACAEB\
            AAY/Ap//0H//xAAZEAACAwEAAAAAAAAAAAAAAAAAEQFBYaH/2gAIAQEAAT8hMcP/0Khpn//aAAwDAQACAAMA\
            AAAQgA//xAAUEQEAAAAAAAAAAAAAAAAAAAAQ/9oACAEDAQE/ED//xAAUEQEAAAAAAAAAAAAAAAAAAAAQ/9oA\
            CAECAQE/ED//xAAdEAACAQQDAAAAAAAAAAAAAAABEQAhMUFxYbHh/9oACAEBAAE/EAkVfDh4u0//0DqFVvPk\
            /9k=";
        for plain in [sample(ImageFormat::Jpeg), STANDARD.decode(progressive).unwrap()] {
            let (approved, _) = cleaned(Jpeg, &plain);
            let first_scan = plain.windows(2).position(|pair| pair == [0xff, SCAN]).unwrap();
            let ends_codes =
                |at: &usize| matches!(plain[*at..], [0xff, HUFFMAN_TABLES | 0xd0 | END, ..]);
            for at in (first_scan..plain.len()).filter(ends_codes) {
                let marked = [&plain[..at], b"MARK", &plain[at..]].concat();
                assert_eq!(cleaned(Jpeg, &marked), (approved.clone(), "MARK".into()));
            }
        }
    }

    #[test]
    fn the_orientation_outlives_the_rest_of_exif() {
        let exif = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0MARK";
        let (output, _) = cleaned(Jpeg, &with_segment(EXIF, exif));
        let orientation = JpegDecoder::new(Cursor::new(output)).unwrap().orientation().unwrap();
        assert_eq!(orientation, Orientation::Rotate90);
    }

    #[test]
    fn a_pixel_bomb_is_refused_by_its_header() {
        let mut bytes = sample(ImageFormat::Jpeg);
        let frame = bytes.windows(2).position(|pair| pair == [0xff, 0xc0]).unwrap();
        bytes[frame + 5..frame + 9].fill(0x20);
        assert!(refusal(Jpeg, &bytes).contains("pixels"));
    }
}
