//! The names of tags and attributes, which a page repeats thousands of times.

use crate::formats::FastMap;

/// A name's number within its page.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct NameId(u32);

impl NameId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

type ShortKey = (u64, u64, usize);

const RECENT_SLOTS: usize = 128;

/// Numbers the names of one page, from 0.
pub(super) struct Interner {
    names: Vec<Box<str>>,
    short: FastMap<ShortKey, NameId>,
    long: FastMap<Box<[u8]>, NameId>,
    /// Short names that were met lately, by `recent_slot`. A few names make up most of a page.
    recent: Box<[Option<(ShortKey, NameId)>; RECENT_SLOTS]>,
}

/// A name of up to 16 bytes as numbers, which compare without a call: its start and its end, which may overlap,
/// and its length.
#[inline]
fn short_key(name: &[u8]) -> Option<ShortKey> {
    let four = |bytes: &[u8; 4]| u64::from(u32::from_le_bytes(*bytes));
    let eight = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    let (start, end) = match name.len() {
        1..4 => {
            let start = [name[0], name[name.len() / 2]];
            (
                u16::from_le_bytes(start).into(),
                name[name.len() - 1].into(),
            )
        }
        4..8 => (four(name.first_chunk()?), four(name.last_chunk()?)),
        8..=16 => (eight(name.first_chunk()?), eight(name.last_chunk()?)),
        _ => return None,
    };
    Some((start, end, name.len()))
}

#[inline]
fn recent_slot((start, end, _): ShortKey) -> usize {
    // Fibonacci hashing: the top bits of the product depend on all of the key.
    let mixed = (start ^ end.rotate_left(32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed >> (64 - RECENT_SLOTS.ilog2())) as usize
}

impl Default for Interner {
    fn default() -> Self {
        Self {
            names: Vec::new(),
            short: FastMap::default(),
            long: FastMap::default(),
            recent: Box::new([None; RECENT_SLOTS]),
        }
    }
}

impl Interner {
    #[inline(always)]
    pub fn intern(&mut self, name: &[u8]) -> NameId {
        if let Some(key) = short_key(name)
            && let Some((known, id)) = self.recent[recent_slot(key)]
            && known == key
        {
            return id;
        }
        self.intern_slowly(name)
    }

    #[inline(never)]
    fn intern_slowly(&mut self, name: &[u8]) -> NameId {
        let id = self.find(name).unwrap_or_else(|| self.add(name));
        if let Some(key) = short_key(name) {
            self.recent[recent_slot(key)] = Some((key, id));
        }
        id
    }

    #[cold]
    fn add(&mut self, name: &[u8]) -> NameId {
        let id = NameId(self.names.len() as u32);
        self.names.push(String::from_utf8_lossy(name).into());
        match short_key(name) {
            Some(key) => self.short.insert(key, id),
            None => self.long.insert(name.into(), id),
        };
        id
    }

    /// None if the page doesn't have that name.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<NameId> {
        match short_key(name) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(name).copied(),
        }
    }

    #[inline]
    pub fn name(&self, id: NameId) -> &str {
        &self.names[id.index()]
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_in_any_one_byte_or_in_length_are_kept_apart() {
        let with_b_at =
            |len: usize, at: usize| format!("{}b{}", "a".repeat(at), "a".repeat(len - at));
        let plain = (0..20).map(|len| "a".repeat(len));
        let marked = (0..20).flat_map(|len| (0..=len).map(move |at| with_b_at(len, at)));
        let mut names = Interner::default();
        for (count, name) in plain.chain(marked).enumerate() {
            let id = names.intern(name.as_bytes());
            assert_eq!((id.index(), names.name(id)), (count, &*name));
            assert!(names.find(name.as_bytes()) == Some(id));
        }
    }
}
