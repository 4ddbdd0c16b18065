//! What every image format shares: the memory budget, and the proof that pixels did not change.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;

use anyhow::{Result, ensure};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

/// In one frame: a photograph of 6,000 by 4,000 fits. Decoders hold several copies.
const MAX_PIXELS: u64 = 25_000_000;
/// All frames together, once decoded.
const MAX_BYTES: u64 = 160 << 20;
/// What a frame costs however small it is, which bounds their number.
const FRAME_OVERHEAD: u64 = 16 << 10;

/// The most that a camera takes.
const MAX_PIXELS_OF_A_PHOTOGRAPH: u64 = 210_000_000;

/// A JPEG spends some bits on each block of 64 pixels, so a header that only claims a size fails.
pub fn is_a_large_photograph(jpeg: &[u8]) -> bool {
    const MAX_PIXELS_A_BYTE: u64 = 512;
    let size = ImageReader::with_format(Cursor::new(jpeg), ImageFormat::Jpeg).into_dimensions();
    let pixels = size.map_or(0, |(width, height)| u64::from(width) * u64::from(height));
    let most = MAX_PIXELS_OF_A_PHOTOGRAPH.min(jpeg.len() as u64 * MAX_PIXELS_A_BYTE);
    pixels > MAX_PIXELS && pixels <= most
}

/// Asked with the sizes in a header, before any pixel is decoded.
#[derive(Default)]
pub struct Budget {
    spent: u64,
}

impl Budget {
    pub fn admit(&mut self, width: u32, height: u32, pixel_bytes: usize) -> Result<()> {
        let pixels = u64::from(width) * u64::from(height);
        ensure!(pixels <= MAX_PIXELS, "{width} by {height} is over {MAX_PIXELS} pixels");
        self.spent += pixels * pixel_bytes as u64 + FRAME_OVERHEAD;
        ensure!(self.spent <= MAX_BYTES, "its frames take over {MAX_BYTES} bytes");
        Ok(())
    }
}

/// Encodes `picture` and checks that the result decodes to it. One copy is in memory at a time.
pub fn encode_checked<P: Hash>(
    picture: P,
    encode: impl FnOnce(&P) -> Result<Vec<u8>>,
    decode: impl FnOnce(&[u8]) -> Result<P>,
) -> Result<Vec<u8>> {
    let fingerprint = |picture: P| {
        let mut hasher = DefaultHasher::new();
        picture.hash(&mut hasher);
        hasher.finish()
    };
    let output = encode(&picture)?;
    let before = fingerprint(picture);
    ensure!(before == fingerprint(decode(&output)?), "its pixels would change");
    Ok(output)
}

/// A picture of one frame, with 8 bits a channel.
#[derive(Hash)]
pub struct Still {
    pub width: u32,
    pub height: u32,
    pub colour: image::ColorType,
    pub samples: Vec<u8>,
}

impl Still {
    pub fn decode(bytes: &[u8], format: ImageFormat) -> Result<Self> {
        let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
        Budget::default().admit(width, height, colour.bytes_per_pixel().into())?;
        let samples = DynamicImage::from_decoder(decoder)?.into_bytes();
        Ok(Self { width, height, colour, samples })
    }

    pub fn encode(&self, format: ImageFormat) -> Result<Vec<u8>> {
        let mut output = Cursor::new(vec![]);
        let Self { width, height, colour, samples } = self;
        image::write_buffer_with_format(&mut output, samples, *width, *height, *colour, format)?;
        Ok(output.into_inner())
    }
}

/// Zeroes the palette entries that no pixel names, since they could hold anything.
pub fn blank_unused(palette: &mut [u8], entry_bytes: usize, used: &[bool; 256]) {
    for (entry, _) in palette.chunks_mut(entry_bytes).zip(used).filter(|(_, used)| !**used) {
        entry.fill(0);
    }
}
