//! A worker's two pipes.

use std::cell::RefCell;
use std::io::{self, Write};
use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::sandbox::{MessageOf, Task, read_frame, write_frame};

const MOST_HELD_BYTES: usize = 16 * 1024;

thread_local! {
    /// Each write wakes the supervisor, so lists wait for the next event that cannot.
    static HELD: RefCell<Vec<u8>> = RefCell::default();
}

pub fn receive<T: DeserializeOwned>() -> io::Result<T> {
    flush();
    read_frame(io::stdin().lock(), &mut { usize::MAX })
}

/// Sends the message at once, behind any that are held back.
pub fn send(message: &impl Serialize) {
    hold(message);
    flush();
}

// A write fails only when the supervisor has gone, and then nobody is left to tell.
fn hold(message: &impl Serialize) {
    let _ = HELD.with_borrow_mut(|held| write_frame(Joined(held), message));
}

/// Sends the events of the task `T`, and no others.
pub struct Events<T>(PhantomData<T>);

impl<T: Task> Events<T> {
    pub fn send(self, event: T::Event) {
        send(&MessageOf::<T>::Event(event));
    }

    /// For one of a long list, which may wait for the next event that is sent.
    pub fn queue(self, event: T::Event) {
        hold(&MessageOf::<T>::Event(event));
    }
}

// Not derived, since that would ask the same of `T`.
impl<T> Default for Events<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T> Clone for Events<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Events<T> {}

/// Sends all that was held back.
pub fn flush() {
    let _ = HELD.with_borrow_mut(|held| Joined(held).empty());
}

/// Standard output, behind what is held.
struct Joined<'a>(&'a mut Vec<u8>);

impl Joined<'_> {
    fn empty(&mut self) -> io::Result<()> {
        let mut rest = self.0.as_slice();
        while !rest.is_empty() {
            // Not through `Stdout`, which would part the bytes at a line feed.
            rest = &rest[nix::unistd::write(io::stdout(), rest)?..];
        }
        self.0.clear();
        Ok(())
    }
}

impl Write for Joined<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() >= MOST_HELD_BYTES {
            self.empty()?;
        }
        self.0.write(&bytes[..bytes.len().min(4 * MOST_HELD_BYTES)])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
