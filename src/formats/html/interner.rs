//! The names of tags and attributes, which a page repeats thousands of times.

use html5ever::LocalName;

const SLOTS: usize = 256;

/// Recent names. Making one anew hashes it, and for one such as `data-price` locks a table that all threads share.
pub(super) struct Interner([Option<LocalName>; SLOTS]);

impl Interner {
    pub fn new() -> Self {
        Self([const { None }; SLOTS])
    }

    pub fn get(&mut self, name: &[u8]) -> LocalName {
        let hash = name.iter().fold(0_usize, |hash, &byte| {
            hash.wrapping_mul(31).wrapping_add(byte.into())
        });
        match &mut self.0[hash % SLOTS] {
            Some(known) if known.as_bytes() == name => known.clone(),
            slot => slot.insert(String::from_utf8_lossy(name).into()).clone(),
        }
    }
}
