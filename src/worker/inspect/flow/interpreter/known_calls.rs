//! The results of calls, each good until something that the call read has changed.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};

use super::super::value::Value;

const WORDS: usize = 16;

/// A set of names, as one bit for each. Names that share a bit only make more be forgotten.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Names([u64; WORDS]);

impl Names {
    /// The word that has a name's bit, and that bit.
    fn place_of(name: &str) -> (usize, u64) {
        let [word, bit, ..] = FixedState::default().hash_one(name).to_le_bytes();
        (usize::from(word) % WORDS, 1 << (bit % 64))
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(mine, theirs)| *mine |= theirs);
    }
}

#[derive(Default)]
pub struct KnownCalls {
    /// By a call's signature: what it returned and printed, and the outer names that it read.
    results: HashMap<u64, ((Value, Value), Rc<Names>)>,
    /// Each set once, since the calls of one function mostly read the same.
    sets: HashSet<Rc<Names>>,
    /// By the call in hand, and by those that it has made.
    read: RefCell<Names>,
}

impl KnownCalls {
    pub fn len(&self) -> usize {
        self.results.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.results.values().flat_map(|((returned, printed), _)| [returned, printed])
    }

    pub fn note_read(&self, name: &str) {
        let (word, bit) = Names::place_of(name);
        self.read.borrow_mut().0[word] |= bit;
    }

    pub fn result(&self, signature: u64) -> Option<(Value, Value)> {
        let (result, read) = self.results.get(&signature)?;
        self.read.borrow_mut().add(read);
        Some(result.clone())
    }

    /// Gives what the caller has read so far, for `end`.
    pub fn begin(&mut self) -> Names {
        self.read.take()
    }

    pub fn end(&mut self, signature: u64, result: (Value, Value), read_by_caller: Names) {
        let read = self.read.get_mut();
        let set = self.sets.get(read).cloned().unwrap_or_else(|| {
            let set = Rc::new(*read);
            self.sets.insert(Rc::clone(&set));
            set
        });
        self.results.insert(signature, (result, set));
        read.add(&read_by_caller);
    }

    pub fn forget_readers_of(&mut self, name: &str) {
        let (word, bit) = Names::place_of(name);
        self.results.retain(|_, (_, read)| read.0[word] & bit == 0);
    }

    pub fn forget_all(&mut self) {
        (self.results, self.sets) = Default::default();
    }
}
