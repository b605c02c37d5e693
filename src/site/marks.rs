//! A page's blocks without their text. A large site has millions, and a diff holds two sites.

use std::ops::{Index, Range};
use std::sync::Arc;

use super::reading::{Block, BlockKind, hash_of, squash};

/// A block without its text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mark {
    /// Of its squashed text, so its kind and its markup make no difference.
    pub hash: u64,
    /// The bytes of that text.
    pub size: u32,
    pub kind: BlockKind,
    pub has_price: bool,
    pub is_hidden: bool,
    pub is_placeholder: bool,
}

impl Mark {
    pub fn of(block: &Block) -> Self {
        let squashed = squash(&block.text);
        Self {
            hash: hash_of(&squashed),
            size: squashed.len().try_into().unwrap_or(u32::MAX),
            kind: block.kind,
            has_price: block.prices().next().is_some(),
            is_hidden: block.is_hidden,
            is_placeholder: block.is_placeholder(),
        }
    }
}

/// The marks of a page, in order. They may be kept as an edit of another version's.
#[derive(Clone, Default)]
pub(crate) struct Marks {
    base: Arc<[Mark]>,
    edit: Option<Box<Splice>>,
}

#[derive(Clone)]
struct Splice {
    replaced: Range<usize>,
    by: Box<[Mark]>,
}

impl Marks {
    pub fn iter(&self) -> impl Iterator<Item = &Mark> + Clone {
        self.pieces().into_iter().flatten()
    }

    pub fn len(&self) -> usize {
        self.pieces().iter().map(|piece| piece.len()).sum()
    }

    fn pieces(&self) -> [&[Mark]; 3] {
        match self.edit.as_deref() {
            None => [&self.base, &[], &[]],
            Some(Splice { replaced, by }) => {
                [&self.base[..replaced.start], by, &self.base[replaced.end..]]
            }
        }
    }

    /// Keeps only what lies between the start and the end that it has in common with the other.
    pub fn share_with(&mut self, other: &Self) {
        if self.edit.is_some() || Arc::ptr_eq(&self.base, &other.base) {
            return;
        }
        let (own, theirs) = (&*self.base, &*other.base);
        let is_same = |(one, other): &(&Mark, &Mark)| one == other;
        let start = own.iter().zip(theirs).take_while(is_same).count();
        let from_the_end = own[start..].iter().rev().zip(theirs[start..].iter().rev());
        let end = from_the_end.take_while(is_same).count();
        let splice = Splice {
            replaced: start..theirs.len() - end,
            by: own[start..own.len() - end].into(),
        };
        self.edit = Some(Box::new(splice));
        self.base = Arc::clone(&other.base);
    }
}

impl Index<usize> for Marks {
    type Output = Mark;

    fn index(&self, number: usize) -> &Mark {
        let [start, middle, end] = self.pieces();
        (start.get(number))
            .or_else(|| middle.get(number - start.len()))
            .unwrap_or_else(|| &end[number - start.len() - middle.len()])
    }
}

impl FromIterator<Mark> for Marks {
    fn from_iter<I: IntoIterator<Item = Mark>>(marks: I) -> Self {
        Self {
            base: marks.into_iter().collect(),
            edit: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn marks() -> impl Strategy<Value = Vec<Mark>> {
        let mark = (0..3u64, any::<bool>()).prop_map(|(hash, is_hidden)| Mark {
            hash,
            size: 1,
            kind: BlockKind::Paragraph,
            has_price: false,
            is_hidden,
            is_placeholder: false,
        });
        prop::collection::vec(mark, 0..5)
    }

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(512))]

        #[test]
        fn shared_marks_read_as_they_did(own in marks(), other in marks()) {
            let mut shared = Marks::from_iter(own.clone());
            shared.share_with(&Marks::from_iter(other));
            prop_assert_eq!(&Vec::from_iter(shared.iter().copied()), &own);
            prop_assert_eq!(Vec::from_iter((0..shared.len()).map(|number| shared[number])), own);
        }
    }
}
