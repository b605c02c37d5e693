//! Structure and semantics: whether home's markup says what the page is.

pub(crate) mod body;
pub(crate) mod head;

#[cfg(test)]
pub(crate) mod cases;
