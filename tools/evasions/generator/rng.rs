//! SplitMix64, written out so that no update of a crate changes what a seed means.

pub struct Rng(u64);

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        usize::try_from((mixed ^ (mixed >> 31)) % bound as u64).expect("below a usize")
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Different words, each fit to name a variable, a function or a file.
    pub fn names<const N: usize>(&mut self) -> [&'static str; N] {
        let mut words = vec![
            "entry", "bundle", "summary", "notes", "layout", "preset", "digest", "sample",
            "outline", "batch", "palette", "record", "draft", "ledger", "glossary", "snippet",
        ];
        std::array::from_fn(|_| words.swap_remove(self.below(words.len())))
    }
}
