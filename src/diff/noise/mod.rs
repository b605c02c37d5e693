//! What differs between any two answers of an unchanged site.

pub(super) mod blocks;
mod custom;
mod headers;
mod mask;
mod rules;

pub use custom::Noise;
pub(super) use custom::without;
pub(super) use headers::is_cookie_rescoped;
pub(crate) use headers::is_transient_header;
pub(crate) use mask::{mask, mask_opaque};

/// Whether a text is hidden form fields and nothing else.
pub(super) fn is_hidden_fields(text: &str) -> bool {
    let is_field = |tag: &str| {
        tag.starts_with("input") && tag.contains("hidden") && tag.trim_end().ends_with('>')
    };
    text.strip_prefix('<')
        .is_some_and(|tags| tags.split('<').all(is_field))
}
