//! Why a document can't be read.

use std::fmt;

#[derive(Clone, Debug)]
pub(crate) struct Unreadable {
    pub cause: String,
    /// From 1, where the parser knows it.
    pub line: Option<usize>,
    /// One of our limits stopped the parser, so the document may well be sound.
    pub is_beyond_limits: bool,
}

impl Unreadable {
    pub fn because(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            line: None,
            is_beyond_limits: false,
        }
    }

    pub fn beyond_limits(cause: impl Into<String>) -> Self {
        Self {
            is_beyond_limits: true,
            ..Self::because(cause)
        }
    }

    #[must_use]
    pub fn on_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

/// So that `?` works on a stored result.
impl From<&Self> for Unreadable {
    fn from(stored: &Self) -> Self {
        stored.clone()
    }
}
