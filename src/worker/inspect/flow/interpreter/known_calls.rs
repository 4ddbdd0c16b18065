//! The results of calls, each good until something that the call read has changed.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::super::value::Value;

const WORDS: usize = 16;

/// A set of names, as one bit for each. Names that share a bit only make more be forgotten.
#[derive(Clone, Copy, Default)]
pub struct Names([u64; WORDS]);

impl Names {
    fn of(name: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let [word, bit, ..] = hasher.finish().to_le_bytes();
        let mut names = Self::default();
        names.0[usize::from(word) % WORDS] = 1 << (bit % 64);
        names
    }

    fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(mine, theirs)| mine & theirs != 0)
    }
}

#[derive(Default)]
pub struct KnownCalls {
    /// By a call's signature: what it returned and printed, and the outer names that it read.
    results: HashMap<u64, ((Value, Value), Names)>,
    /// By the call in hand, and by those that it has made.
    read: Cell<Names>,
    /// The maps and lists that any call has reached through an outer name or a field.
    shared: RefCell<HashSet<usize>>,
}

impl KnownCalls {
    pub fn len(&self) -> usize {
        self.results.len()
    }

    pub fn note_read(&self, name: &str) {
        self.read.set(self.read.get().with(Names::of(name)));
    }

    pub fn note_shared(&self, container: usize) {
        self.shared.borrow_mut().insert(container);
    }

    pub fn is_shared(&self, container: usize) -> bool {
        self.shared.borrow().contains(&container)
    }

    pub fn result(&self, signature: u64) -> Option<(Value, Value)> {
        let (result, read) = self.results.get(&signature)?;
        self.read.set(self.read.get().with(*read));
        Some(result.clone())
    }

    /// Gives what the caller has read so far, for `end`.
    pub fn begin(&mut self) -> Names {
        self.read.take()
    }

    pub fn end(&mut self, signature: u64, result: (Value, Value), read_by_caller: Names) {
        let read = self.read.get();
        self.results.insert(signature, (result, read));
        self.read.set(read.with(read_by_caller));
    }

    pub fn forget_readers_of(&mut self, name: &str) {
        let name = Names::of(name);
        self.results.retain(|_, (_, read)| !read.overlaps(&name));
    }

    pub fn forget_all(&mut self) {
        self.results = HashMap::new();
    }
}
