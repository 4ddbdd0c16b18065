//! Of all that EXIF holds, only the orientation changes what is shown.

use image::metadata::Orientation;

/// What precedes the block in a JPEG, and in some WebP files.
pub const PREFIX: &[u8] = b"Exif\0\0";

/// A block with the orientation of `exif` alone, or `None` if the picture is upright.
pub fn orientation_only(exif: &[u8]) -> Option<Vec<u8>> {
    // A big-endian TIFF header and a directory of one entry: tag 0x112, one short.
    const HEAD: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    let orientation = Orientation::from_exif_chunk(exif.strip_prefix(PREFIX).unwrap_or(exif))?;
    (orientation != Orientation::NoTransforms)
        .then(|| [HEAD, &[orientation.to_exif()], &[0; 6]].concat())
}
