//! The tests of this crate run the examples of the manual.
