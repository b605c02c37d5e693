//! The public corpus, through the real parsers.
