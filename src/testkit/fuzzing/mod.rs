//! Each parser as a function of bytes, for the fuzz targets. It is no part of the API.
//!
//! A function reads its input as a score would, and panics if the result breaks a rule that holds for any input.

mod documents;
mod files;
#[cfg(test)]
mod mangled;

pub use documents::*;
pub use files::*;

use crate::formats::Span;

/// Reports quote these places, so each must be a slice of the text.
fn assert_places(text: &str, places: impl IntoIterator<Item = Span>) {
    for place in places {
        assert!(
            text.get(place.clone()).is_some(),
            "{place:?} can't be cut out of {} bytes",
            text.len()
        );
    }
}
