//! The limit on the memory that what is parsed from one cassette may take.

use std::cell::Cell;

use crate::formats::Unreadable;

const PARSE_BUDGET: usize = 640 << 20;
/// Heavy documents leave this much to the others, so that one bad file can't crowd out a sound one.
const RESERVE: usize = 128 << 20;
const HEAVY: usize = 4 << 20;

/// Counts estimates and not the heap, so that every machine reads the same documents.
#[derive(Default)]
pub(super) struct ParseBudget {
    used: Cell<usize>,
    /// With what was refused, or is free again.
    asked: Cell<usize>,
}

impl ParseBudget {
    pub fn used(&self) -> usize {
        self.used.get()
    }

    pub fn holds_much(&self) -> bool {
        self.used.get() > 16 * HEAVY
    }

    pub fn had_room_for_all(&self) -> bool {
        self.asked.get() <= PARSE_BUDGET - RESERVE
    }

    pub fn is_crowded(&self) -> bool {
        self.used.get() > PARSE_BUDGET / 3
    }

    pub fn give_back(&self, weight: usize) {
        self.used.update(|used| used - weight);
    }

    pub fn take(&self, weight: usize) -> Result<(), Unreadable> {
        self.asked.update(|asked| asked.saturating_add(weight));
        let used = self.used.get().saturating_add(weight);
        if used
            > if weight > HEAVY {
                PARSE_BUDGET - RESERVE
            } else {
                PARSE_BUDGET
            }
        {
            return Err(Unreadable::beyond_limits(format!(
                "it is beyond the {} MiB that a score may parse",
                PARSE_BUDGET >> 20
            )));
        }
        self.used.set(used);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavy_documents_leave_room_for_light_ones() {
        let budget = ParseBudget::default();
        assert!(budget.take(PARSE_BUDGET - RESERVE).is_ok());
        assert!(budget.take(HEAVY + 1).unwrap_err().is_beyond_limits);
        assert_eq!(
            std::iter::repeat_with(|| budget.take(HEAVY))
                .take_while(Result::is_ok)
                .count(),
            RESERVE / HEAVY
        );
    }
}
