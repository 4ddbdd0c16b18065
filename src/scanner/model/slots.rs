//! The cap on requests in flight to one model.

use std::sync::{Condvar, Mutex, PoisonError};

use super::lock;

pub struct Slots {
    count: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

/// Free again once dropped.
pub struct Slot<'a>(&'a Slots);

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { count, taken: Mutex::new(0), freed: Condvar::new() }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Blocks until one is free.
    pub fn take(&self) -> Slot<'_> {
        let waited = self.freed.wait_while(lock(&self.taken), |taken| *taken == self.count);
        *waited.unwrap_or_else(PoisonError::into_inner) += 1;
        Slot(self)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *lock(&self.0.taken) -= 1;
        self.0.freed.notify_one();
    }
}
