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

/// Numbers the names of one page, from 0.
#[derive(Default)]
pub(super) struct Interner {
    names: Vec<Box<str>>,
    short: FastMap<(u64, u64, usize), NameId>,
    long: FastMap<Box<[u8]>, NameId>,
}

/// A name of up to 16 bytes as numbers, which compare without a call: its start and its end, which may overlap,
/// and its length.
#[inline]
fn short_key(name: &[u8]) -> Option<(u64, u64, usize)> {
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

impl Interner {
    #[inline(always)]
    pub fn intern(&mut self, name: &[u8]) -> NameId {
        self.find(name).unwrap_or_else(|| self.add(name))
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
    #[inline(always)]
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
