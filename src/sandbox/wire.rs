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

/// Takes the frame's length out of `allowance` before allocating for it. The value is decoded as
/// it comes, so that only its largest part is ever held twice.
pub fn read_frame<T: DeserializeOwned>(
    mut pipe: impl Read,
    allowance: &mut usize,
) -> io::Result<T> {
    let mut length = [0; 4];
    pipe.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length);
    *allowance = allowance.checked_sub(length as usize).ok_or(ErrorKind::FileTooLarge)?;
    // The pages of this that no part needs are never touched.
    let mut part = vec![0; length as usize];
    let mut frame = pipe.take(length.into());
    let value = postcard::from_io((&mut frame, &mut part)).map(|(value, _)| value);
    // The decoder does not tell a pipe that failed from a bad value. Reading on does.
    let left_over = io::copy(&mut frame, &mut io::sink())?;
    match value {
        _ if frame.limit() > 0 => Err(ErrorKind::UnexpectedEof.into()),
        Ok(_) if left_over > 0 => Err(invalid("bytes after the end of a message")),
        value => value.map_err(invalid),
    }
}

fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_read_whole_or_its_fault_is_named() {
        let mut frame = Vec::new();
        write_frame(&mut frame, &("first", "second")).unwrap();
        let pair = |bytes: &[u8], mut allowance| {
            read_frame::<(String, String)>(bytes, &mut allowance).map_err(|it| it.kind())
        };
        let length = frame.len() - 4;
        assert_eq!(pair(&frame, length), Ok(("first".into(), "second".into())));
        assert_eq!(pair(&frame, length - 1), Err(ErrorKind::FileTooLarge));
        for cut in 0..frame.len() {
            assert_eq!(pair(&frame[..cut], length), Err(ErrorKind::UnexpectedEof), "{cut}");
        }
        let too_long = read_frame::<String>(&frame[..], &mut { length });
        assert_eq!(too_long.unwrap_err().kind(), ErrorKind::InvalidData);
        let too_short = read_frame::<[String; 3]>(&frame.repeat(2)[..], &mut { length });
        assert_eq!(too_short.unwrap_err().kind(), ErrorKind::InvalidData);
    }
}
