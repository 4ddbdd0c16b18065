//! Frames: a four-byte length, then that many bytes of postcard.

use std::io::{self, BufWriter, ErrorKind, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Streams the value, so that a large snapshot is never held twice.
pub fn write_frame(pipe: impl Write, value: &impl Serialize) -> io::Result<()> {
    let length = postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default());
    let length = u32::try_from(length.map_err(invalid)?).map_err(invalid)?;
    let mut pipe = BufWriter::new(pipe);
    pipe.write_all(&length.to_le_bytes())?;
    postcard::to_io(value, &mut pipe).map_err(|_| ErrorKind::BrokenPipe)?;
    pipe.flush()
}

/// Takes the frame's length out of `allowance` before allocating for it.
pub fn read_frame<T: DeserializeOwned>(
    mut pipe: impl Read,
    allowance: &mut usize,
) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    *allowance = allowance.checked_sub(length).ok_or(ErrorKind::FileTooLarge)?;
    let mut bytes = vec![0; length];
    pipe.read_exact(&mut bytes)?;
    match postcard::take_from_bytes(&bytes).map_err(invalid)? {
        (value, []) => Ok(value),
        _ => Err(invalid("bytes after the end of a message")),
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}
