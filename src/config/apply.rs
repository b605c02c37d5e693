//! Handing options to a builder.

pub(crate) trait Apply: Sized {
    /// Calls `method` with each value: for an option that is left out, not at all.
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
