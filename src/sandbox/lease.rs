//! Asking the kernel whether anyone is writing a file.

use std::fs::File;
use std::os::fd::AsRawFd;

use nix::errno::Errno;

/// `None` if this user cannot tell, as for another user's file. `file` must be open only for reading.
///
/// The process must handle `SIGIO`, which comes if a writer opens the file in just that instant.
pub fn is_open_for_writing(file: File) -> Option<bool> {
    // SAFETY: the call takes integers. The lease ends with `file`, which is closed here.
    let leased = unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) };
    match Errno::result(leased) {
        Ok(_) => Some(false),
        Err(Errno::EAGAIN) => Some(true),
        Err(_) => None,
    }
}
