//! Handing flags to a builder.

pub(super) trait Apply: Sized {
    /// Calls `method` with each value: for a flag that is left out, not at all.
    #[must_use]
    fn apply<T>(
        self,
        values: impl IntoIterator<Item = T>,
        method: impl FnMut(Self, T) -> Self,
    ) -> Self {
        values.into_iter().fold(self, method)
    }
}

impl<Builder> Apply for Builder {}
