//! The names of tags and attributes, which a page repeats thousands of times.

use html5ever::LocalName;

const SLOTS: usize = 1024;

/// Recent names. Making one anew hashes it, and for one such as `data-price` locks a table that all threads share.
pub(super) struct Interner([Option<LocalName>; SLOTS]);

impl Interner {
    pub fn new() -> Self {
        Self([const { None }; SLOTS])
    }

    pub fn get(&mut self, name: &[u8]) -> LocalName {
        // Three bytes and the length tell nearly all of a page's names apart. Two that share a slot only take turns.
        let byte = |at: usize| usize::from(name.get(at).copied().unwrap_or_default());
        let (middle, last) = (name.len() / 2, name.len().saturating_sub(1));
        let hash = name.len() + 7 * byte(0) + 31 * byte(middle) + 113 * byte(last);
        match &mut self.0[hash % SLOTS] {
            Some(known) if known.as_bytes() == name => known.clone(),
            slot => slot.insert(String::from_utf8_lossy(name).into()).clone(),
        }
    }
}
