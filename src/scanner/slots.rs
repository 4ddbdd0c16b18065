//! A cap on how many do something at once.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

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

    /// Blocks until one is free. `None` once the deadline has passed.
    pub fn take(&self, deadline: Option<Instant>) -> Option<Slot<'_>> {
        let is_full = |taken: &mut usize| *taken == self.count;
        let mut taken = match deadline {
            None => {
                self.freed.wait_while(self.taken(), is_full).unwrap_or_else(PoisonError::into_inner)
            }
            Some(deadline) => {
                let left = deadline.checked_duration_since(Instant::now())?;
                let waited = self.freed.wait_timeout_while(self.taken(), left, is_full);
                waited.unwrap_or_else(PoisonError::into_inner).0
            }
        };
        (*taken < self.count).then(|| {
            *taken += 1;
            Slot(self)
        })
    }

    fn taken(&self) -> MutexGuard<'_, usize> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        *self.0.taken() -= 1;
        self.0.freed.notify_one();
    }
}
