//! A body as its differences from another.
//!
//! A site sends home 34 times, each with a fresh nonce. As differences, the 33 copies cost nothing
//! to load. The encoding is a series of runs: three little-endian `u32` (offset in the base, bytes
//! to copy from there, bytes to insert), each followed by the inserted bytes.

use std::collections::HashMap;

const BLOCK: usize = 32;
const RUN_HEADER: usize = 12;

pub(super) struct Delta {
    encoded: Vec<u8>,
    output_len: usize,
}

impl Delta {
    /// Accepts an encoding only if every run stays inside a base of that length.
    pub fn parse(encoded: Vec<u8>, base_len: usize) -> Option<Self> {
        let mut rest = encoded.as_slice();
        let mut output_len = 0_usize;
        while !rest.is_empty() {
            let (copy, insert) = next_run(&mut rest).filter(|(copy, _)| copy.end <= base_len)?;
            output_len = output_len
                .checked_add(copy.len())?
                .checked_add(insert.len())?;
        }
        Some(Self {
            encoded,
            output_len,
        })
    }

    pub fn output_len(&self) -> usize {
        self.output_len
    }

    #[cfg(test)]
    pub fn apply(&self, base: &[u8]) -> Vec<u8> {
        self.apply_up_to(base, self.output_len)
    }

    pub fn apply_up_to(&self, base: &[u8], len: usize) -> Vec<u8> {
        let mut output = Vec::with_capacity(len.min(self.output_len));
        for piece in self.pieces(base) {
            if output.len() == len {
                break;
            }
            output.extend_from_slice(&piece[..piece.len().min(len - output.len())]);
        }
        output
    }

    /// The output in order, as parts of the base and the bytes between them.
    pub fn pieces<'a>(&'a self, base: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let mut rest = self.encoded.as_slice();
        std::iter::from_fn(move || next_run(&mut rest))
            .flat_map(|(copy, insert)| [&base[copy], insert])
    }
}

fn next_run<'a>(rest: &mut &'a [u8]) -> Option<(std::ops::Range<usize>, &'a [u8])> {
    let mut number = || Some(u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?) as usize);
    let offset = number()?;
    let copy = number()?;
    let insert = number()?;
    Some((offset..offset.checked_add(copy)?, rest.split_off(..insert)?))
}

/// A body that others are compared with.
pub(super) struct Base<'a> {
    bytes: &'a [u8],
    blocks: HashMap<&'a [u8], usize>,
}

impl<'a> Base<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let blocks = bytes
            .chunks_exact(BLOCK)
            .enumerate()
            .rev()
            .map(|(index, block)| (block, index * BLOCK));
        Self {
            bytes,
            blocks: blocks.collect(),
        }
    }

    /// The encoding of `body`, unless it takes more than `budget` bytes.
    pub fn encode(&self, body: &[u8], budget: usize) -> Option<Vec<u8>> {
        let mut encoded = Vec::new();
        let mut offset = 0;
        let mut at = 0;
        while at < body.len() {
            let copy = self.bytes[offset..]
                .iter()
                .zip(&body[at..])
                .take_while(|(a, b)| a == b)
                .count();
            let insert_from = at + copy;
            let room = budget.checked_sub(encoded.len() + RUN_HEADER)?;
            let resumed = (insert_from..body.len().min(insert_from + room)).find_map(|at| {
                Some((
                    at,
                    self.locate(body.get(at..at + BLOCK)?, offset + copy + at - insert_from)?,
                ))
            });
            let (next_at, next_offset) = match resumed {
                Some(place) => place,
                None if body.len() - insert_from <= room => (body.len(), 0),
                None => return None,
            };
            for number in [offset, copy, next_at - insert_from] {
                encoded.extend(u32::try_from(number).ok()?.to_le_bytes());
            }
            encoded.extend(&body[insert_from..next_at]);
            (offset, at) = (next_offset, next_at);
        }
        Some(encoded)
    }

    /// A nonce keeps its length, so the place just past it is tried first.
    fn locate(&self, block: &[u8], expected: usize) -> Option<usize> {
        if self.bytes.get(expected..expected + BLOCK) == Some(block) {
            return Some(expected);
        }
        self.blocks.get(block).copied()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testkit::fixture::seeded(200))]

        #[test]
        fn a_delta_rebuilds_the_body(base in prop::collection::vec(0..4_u8, 0..600), insert: Vec<u8>, from in 0..600_usize, removed in 0..90_usize) {
            let mut body = base.clone();
            body.splice(from.min(base.len())..(from + removed).min(base.len()), insert);
            let encoded = Base::new(&base).encode(&body, 1 << 20).unwrap();
            let delta = Delta::parse(encoded, base.len()).unwrap();
            prop_assert_eq!(delta.apply_up_to(&base, 50), &body[..body.len().min(50)]);
            prop_assert_eq!(delta.apply(&base), body);
        }
    }

    #[test]
    fn a_run_beyond_the_base_is_refused() {
        let run = [8_u32, 3, 0].map(u32::to_le_bytes).concat();
        assert!(Delta::parse(run.clone(), 11).is_some());
        assert!(Delta::parse(run.clone(), 10).is_none());
        assert!(Delta::parse(run[..11].to_vec(), 11).is_none());
    }
}
