//! Admitting work by its size, so that all that runs at once fits in the 512 MB of the container.
//!
//! The estimates come from `benches/limits.py`. They cannot see every costly input, so a drop whose
//! worker fails in company is also tried again alone.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use crate::sandbox::release_free_memory;
use crate::skill::Size;

const MIB: u64 = 1 << 20;
/// The rest is for the idle daemon, the fork server and an operator's command.
const BUDGET: u64 = 440 * MIB;
const WORKER: u64 = 12 * MIB;
const LARGE: u64 = 100 * MIB;

/// The most memory that some work is likely to take.
#[derive(Clone, Copy)]
pub struct Cost(u64);

#[derive(Default)]
pub struct Memory {
    reserved: Mutex<u64>,
    freed: Condvar,
    waiting: AtomicUsize,
}

pub struct Reservation<'a>(&'a Memory, Cost);

impl Cost {
    pub const ALONE: Self = Self(BUDGET);

    /// The original and its rebuild are each held here and in a worker. Text also has its parses,
    /// and a script's syntax tree is the largest of those.
    pub fn of_inspecting(Size { bytes, text_bytes }: Size) -> Self {
        let parses = text_bytes.saturating_mul(16).saturating_add(text_bytes.min(MIB) * 100);
        Self(bytes.saturating_mul(4).saturating_add(parses).saturating_add(WORKER).min(BUDGET))
    }

    /// For comparing or copying files that no worker opens.
    pub fn of_reading(bytes: u64) -> Self {
        Self(bytes.saturating_mul(3).min(BUDGET))
    }

    pub fn is_large(self) -> bool {
        self.0 > LARGE
    }
}

impl Memory {
    /// Waits for room. Call it before taking the vault lock, and never with a reservation in hand.
    pub fn reserve(&self, cost: Cost) -> Reservation<'_> {
        // The repair of a small skill must not wait for a large one's model.
        let cost = if cost.0 < WORKER { Cost(0) } else { cost };
        let reserved = self.reserved.lock().unwrap_or_else(PoisonError::into_inner);
        let must_wait = usize::from(*reserved + cost.0 > BUDGET);
        self.waiting.fetch_add(must_wait, Relaxed);
        let waited = self.freed.wait_while(reserved, |reserved| *reserved + cost.0 > BUDGET);
        self.waiting.fetch_sub(must_wait, Relaxed);
        *waited.unwrap_or_else(PoisonError::into_inner) += cost.0;
        Reservation(self, cost)
    }

    /// Whether some work waits for room.
    pub fn is_short(&self) -> bool {
        self.waiting.load(Relaxed) > 0
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let Self(memory, cost) = self;
        if cost.is_large() {
            release_free_memory();
        }
        *memory.reserved.lock().unwrap_or_else(PoisonError::into_inner) -= cost.0;
        memory.freed.notify_all();
    }
}
