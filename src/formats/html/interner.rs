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
    ids: FastMap<Box<[u8]>, NameId>,
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, name: &[u8]) -> NameId {
        self.find(name).unwrap_or_else(|| self.add(name))
    }

    #[cold]
    fn add(&mut self, name: &[u8]) -> NameId {
        let id = NameId(self.names.len() as u32);
        self.names.push(String::from_utf8_lossy(name).into());
        self.ids.insert(name.into(), id);
        id
    }

    /// None if the page doesn't have that name.
    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<NameId> {
        self.ids.get(name).copied()
    }

    #[inline]
    pub fn name(&self, id: NameId) -> &str {
        &self.names[id.index()]
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }
}
