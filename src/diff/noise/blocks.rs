//! Blocks of products that show another choice on every visit.

use crate::diff::pair::Pair;
use crate::formats::Span;
use crate::site::ProductBlock;

/// The blocks that both pages have, and that show other products or another order. A block with the same products
/// is not among them, so a new price in it is a change.
pub(in crate::diff) fn rotated(blocks: Pair<&[ProductBlock]>) -> Vec<Pair<Span>> {
    let Pair { old, new } = blocks;
    let mut rotated = Vec::new();
    let mut next = 0;
    for old in old {
        let Some(offset) = new[next..].iter().position(|new| new.label == old.label) else {
            continue;
        };
        let new = &new[next + offset];
        next += offset + 1;
        if old.products != new.products {
            rotated.push(Pair {
                old: old.span.clone(),
                new: new.span.clone(),
            });
        }
    }
    rotated
}
