//! Reading one address in several recordings, with one parse of the bytes that they have in common.

use crate::site::Parsed;

#[derive(Default)]
pub(super) struct SharedParse {
    parsed: Parsed,
    has_been_read: bool,
}

impl SharedParse {
    /// The same as `read` would give alone.
    pub fn read<T>(&mut self, read: impl Fn(&Parsed) -> T) -> T {
        let is_first = !std::mem::replace(&mut self.has_been_read, true);
        let result = read(&self.parsed);
        // A page must not be refused for what another has taken from the budget.
        if is_first || self.parsed.had_room_for_all() {
            return result;
        }
        read(&Parsed::default())
    }
}
