//! A document's text, which its readers share.

use std::borrow::Cow;
use std::ops::Deref;

use std::sync::Arc;

use self_cell::self_cell;

use super::charset;

type Characters<'a> = Cow<'a, str>;

self_cell!(
    struct Decoded {
        owner: Arc<Vec<u8>>,
        #[covariant]
        dependent: Characters,
    }
);

/// Decoded text. A clone is no copy, and nor is the text of bytes that are UTF-8 already.
#[derive(Clone)]
pub(crate) struct Text(Arc<Decoded>);

impl Text {
    pub fn decode(bytes: Arc<Vec<u8>>, content_type: &str) -> Self {
        let decoded = Decoded::new(bytes, |bytes| charset::decode(bytes, content_type));
        match decoded.borrow_dependent() {
            Cow::Borrowed(_) => Self(Arc::new(decoded)),
            // Converted text has no more use for its bytes, nor for the spare room in the decoder's buffer.
            Cow::Owned(text) => text.as_str().into(),
        }
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(Arc::new(Decoded::new(Arc::default(), |_| text.into())))
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.borrow_dependent()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_holds_on_to_its_bytes_only_if_it_reads_from_them() {
        for (bytes, charset, holders) in
            [("café".as_bytes(), "utf-8", 2), (b"caf\xe9", "latin1", 1)]
        {
            let bytes = Arc::new(bytes.to_vec());
            let text = Text::decode(
                Arc::clone(&bytes),
                &format!("text/plain; charset={charset}"),
            );
            assert_eq!((&*text, Arc::strong_count(&bytes)), ("café", holders));
        }
    }
}
